package facts

import "gpu2cpu/parallel"

// StrideLoop is a thread loop that does nothing but `if first < bound { while first (i) { A; condition i + step < bound } }`,
// with no regard to other threads. Its bound comes from outside.
type StrideLoop struct {
	Count
	Threads, Guard *parallel.Op
}

// StrideLoopOf errs by saying that a thread loop is none.
func StrideLoopOf(threads *parallel.Op) (s StrideLoop, ok bool) {
	if s.Threads, s.Guard = threads, SoleEffect(threads.Body()); s.Guard == nil || s.Guard.Code != parallel.OpIf || !s.Guard.Else().IsEmpty() {
		return s, false
	}
	loop := SoleEffect(s.Guard.Then())
	if loop == nil || loop.Code != parallel.OpWhile || len(loop.Carried()) != 1 {
		return s, false
	}
	s.Count, ok = SoleCount(loop)
	if !ok || !s.AfterStep || s.Predicate != parallel.SLT && s.Predicate != parallel.ULT || s.Step.Type.Bits > 64 {
		return s, false
	}
	entry := s.Guard.Cond().DefinedBy(parallel.OpICmp)
	testsFirst := entry != nil && entry.Kind == s.Predicate && entry.Arg(0) == s.First && entry.Arg(1).Same(s.Bound)
	involvesOthers := func(op *parallel.Op) bool {
		return op.Effects().Has(parallel.Synchronises) || op.Flags.Has(parallel.Volatile|parallel.Polls)
	}
	return s, testsFirst && !threads.Defines(s.Bound) && threads.Body().Find(involvesOthers) == nil
}

// SoleEffect returns the one op in r that is not pure, or nil.
func SoleEffect(r *parallel.Region) (sole *parallel.Op) {
	for op := range r.Ops() {
		if op.IsPure() || op.IsTerminator() {
			continue
		}
		if sole != nil {
			return nil
		}
		sole = op
	}
	return sole
}
