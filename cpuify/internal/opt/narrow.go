package opt

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Narrow makes a thread loop skip the threads that its guard turns away:
//
//	parallel threads { if threadIdx.x < %s { A } }    =>    parallel threads 0, %s { if threadIdx.x < %s { A } }
//
// The guard stays, so the bounds need only cover the threads that pass it. A guard that picks one column of threads
// makes the loop scalar code.
func Narrow(u *pass.Unit) {
	for _, loop := range u.Func.ThreadLoops() {
		guard := soleGuard(loop)
		if guard == nil || len(loop.Args()) > 0 || loop.Body().Find(barrier.InvolvesOtherThreads) != nil {
			continue
		}
		n := narrower{loop: loop, b: parallel.Before(loop)}
		for _, c := range facts.Comparisons(guard.Cond(), guard.Else().IsEmpty()) {
			n.compare(c.Predicate, c.X, c.Y)
		}
		if n.lower == nil && n.upper == nil && n.only == nil {
			continue
		}
		lower, upper := n.bounds()
		loop.AddArg(lower)
		loop.AddArg(upper)
		u.Remark(guard.Pos, diag.Optimised, "the thread loop covers only the threads that can pass this guard")
	}
}

// soleGuard returns the if with one arm that holds all of a thread loop's effects, or nil.
func soleGuard(loop *parallel.Op) *parallel.Op {
	var guard *parallel.Op
	for op := range loop.Body().Ops() {
		switch {
		case op.Code == parallel.OpIf && guard == nil && op.Then().IsEmpty() != op.Else().IsEmpty():
			guard = op
		case len(op.Regions()) > 0 || op.LeavesTrace():
			return nil
		}
	}
	return guard
}

// narrower collects bounds on threadIdx.x, as i64 values from outside the loop.
type narrower struct {
	loop         *parallel.Op
	b            *parallel.Builder
	lower, upper *parallel.Value
	only         *parallel.Value // the one index that can pass
}

func (n *narrower) compare(predicate parallel.Kind, index, bound *parallel.Value) {
	if n.loop.Defines(bound) {
		return
	}
	if index.IsIndex(parallel.OpThreadIdx, parallel.X) {
		if predicate == parallel.EQ {
			n.only = bound
		}
		n.limit(predicate, n.extend(bound, predicate.IsSigned()))
		return
	}
	// A shifted index, as on the diagonal of a wavefront. In a loop that is not repeated it is more likely to be the
	// global index, whose guard nearly always holds.
	op := index.Def()
	if op == nil || !op.Flags.Has(parallel.NSW) || index.Type != parallel.I32 || n.loop.OutermostLoop(nil) == nil {
		return
	}
	if limit, _ := bound.Int(); predicate == parallel.ULT && limit > 0 {
		n.shifted(op, parallel.SGE, rewrite.Int32(0))
		predicate = parallel.SLT
	}
	if predicate.IsSigned() {
		n.shifted(op, predicate, bound)
	}
}

func (n *narrower) extend(v *parallel.Value, signed bool) *parallel.Value {
	if signed {
		return n.b.Convert(parallel.OpSExt, v, parallel.I64)
	}
	return n.b.Convert(parallel.OpZExt, v, parallel.I64)
}

// shifted solves a signed comparison of a sum or difference of threadIdx.x and a uniform value.
func (n *narrower) shifted(op *parallel.Op, predicate parallel.Kind, bound *parallel.Value) {
	slot := slices.IndexFunc(op.Args(), func(v *parallel.Value) bool { return v.IsIndex(parallel.OpThreadIdx, parallel.X) })
	if op.Code != parallel.OpAdd && op.Code != parallel.OpSub || slot < 0 || n.loop.Defines(op.Arg(1-slot)) {
		return
	}
	shift, at := n.extend(op.Arg(1-slot), true), n.extend(bound, true)
	switch {
	case op.Code == parallel.OpAdd:
		n.limit(predicate, n.b.Binary(parallel.OpSub, at, shift))
	case slot == 0:
		n.limit(predicate, n.b.Binary(parallel.OpAdd, at, shift))
	default:
		n.limit(predicate.Swapped(), n.b.Binary(parallel.OpSub, shift, at))
	}
}

// limit takes in that threadIdx.x compares so with an i64.
func (n *narrower) limit(predicate parallel.Kind, at *parallel.Value) {
	past := n.b.Binary(parallel.OpAdd, at, rewrite.Int64(1))
	tighten := func(code parallel.Opcode, old, v *parallel.Value) *parallel.Value {
		if old == nil {
			return v
		}
		return n.b.Binary(code, old, v)
	}
	switch predicate {
	case parallel.SLT, parallel.ULT:
		n.upper = tighten(parallel.OpSMin, n.upper, at)
	case parallel.SLE, parallel.ULE:
		n.upper = tighten(parallel.OpSMin, n.upper, past)
	case parallel.SGE, parallel.UGE:
		n.lower = tighten(parallel.OpSMax, n.lower, at)
	case parallel.SGT, parallel.UGT:
		n.lower = tighten(parallel.OpSMax, n.lower, past)
	}
}

func (n *narrower) bounds() (lower, upper *parallel.Value) {
	if n.only != nil {
		return n.only, n.b.Binary(parallel.OpAdd, n.only, rewrite.Int32(1))
	}
	clamp := func(v *parallel.Value, otherwise int) *parallel.Value {
		if v == nil {
			return rewrite.Int32(otherwise)
		}
		v = n.b.Binary(parallel.OpSMin, n.b.Binary(parallel.OpSMax, v, rewrite.Int64(0)), rewrite.Int64(parallel.MaxBlockThreads))
		return n.b.Convert(parallel.OpTrunc, v, parallel.I32)
	}
	return clamp(n.lower, 0), clamp(n.upper, parallel.MaxBlockThreads)
}
