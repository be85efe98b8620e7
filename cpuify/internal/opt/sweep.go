package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Sweep turns a kernel that is one grid-stride loop inside out, so that it walks memory in order:
//
//	parallel blocks { parallel threads { for (i = first; i < n; i += stride) A(i) } }
//
// becomes
//
//	for (done = 0; any ran; done += stride) parallel blocks { parallel threads { if first < n - done { A(first + done) } } }
//
// A worker thus makes one trip for all its neighbouring blocks before the next, and each thread's trips stay in
// order. The inner loop remains for a stride that could wrap: the first sweep then makes all the trips.
func Sweep(u *pass.Unit) {
	g, ok := findGridStride(u.Func)
	if !ok {
		return
	}
	// Blocks take turns in one worker's shared memory, so it would not last from one trip to the next.
	a := u.Analyse()
	isShared := func(op *parallel.Op) bool {
		return op.Code == parallel.OpAddr && a.Of(op.Result()).Space == parallel.SharedSpace
	}
	if !a.Uniform(g.bound) || u.Func.Body.Find(isShared) != nil {
		return
	}
	u.Remark(g.loop.Pos, diag.Optimised, "this grid-stride loop makes each trip for many blocks in turn, to walk memory in order")
	blocks, t := u.Func.BlockLoop(), g.stride.Type
	b := parallel.Before(blocks)
	stride, ran := b.Recompute(g.stride, parallel.Mapping{}, parallel.Outside(blocks)), b.Private(1, 1)
	b.DoWhile([]*parallel.Value{parallel.Const(t, 0)}, func(b *parallel.Builder, done []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		b.Store(ran, parallel.Const(parallel.I8, 0))
		b.Move(blocks)
		g.resume(done[0], stride, ran)
		return b.ICmp(parallel.NE, b.Load(parallel.I8, ran), parallel.Const(parallel.I8, 0)), []*parallel.Value{b.Binary(parallel.OpAdd, done[0], stride)}
	})
}

// gridStride is `if first < bound { while first (i) { A; condition i + stride < bound } }`.
type gridStride struct {
	threads, guard, loop *parallel.Op
	stride, bound        *parallel.Value
	less                 parallel.Kind
}

func findGridStride(f *parallel.Func) (g gridStride, ok bool) {
	blocks := f.BlockLoop()
	if g.threads = soleEffect(blocks.Body()); blocks.Outer() != nil || g.threads == nil || !g.threads.IsThreadLoop() || len(g.threads.Args()) > 0 {
		return g, false
	}
	if g.guard = soleEffect(g.threads.Body()); g.guard == nil || g.guard.Code != parallel.OpIf || !g.guard.Else().IsEmpty() {
		return g, false
	}
	if g.loop = soleEffect(g.guard.Then()); g.loop == nil || g.loop.Code != parallel.OpWhile || len(g.loop.Carried()) != 1 {
		return g, false
	}
	c, counts := facts.SoleCount(g.loop)
	if !counts || !c.AfterStep || c.Predicate != parallel.SLT && c.Predicate != parallel.ULT || c.Step.Type.Bits > 64 {
		return g, false
	}
	g.stride, g.less, g.bound = c.Step, c.Predicate, c.Bound
	entry := g.guard.Cond().DefinedBy(parallel.OpICmp)
	testsFirst := entry != nil && entry.Kind == g.less && entry.Arg(0) == c.First && entry.Arg(1).Same(g.bound)
	ops, constant := facts.LaunchConstant(g.stride)
	isGridSized := constant && slices.ContainsFunc(ops, parallel.Is(parallel.OpGridDim))
	involvesOthers := func(op *parallel.Op) bool {
		return op.Effects().Has(parallel.Synchronises) || op.Flags.Has(parallel.Volatile|parallel.Polls)
	}
	return g, testsFirst && isGridSized && !g.threads.Defines(g.bound) && g.threads.Body().Find(involvesOthers) == nil
}

// soleEffect returns the one op in r that is not pure, or nil.
func soleEffect(r *parallel.Region) (sole *parallel.Op) {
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

// resume makes the loop run the one trip that comes after those which are done, and note that it ran.
func (g gridStride) resume(done, stride, ran *parallel.Value) {
	b, t := parallel.Before(g.threads), stride.Type
	zero, least := parallel.Const(t, 0), parallel.Const(t, 0)
	if g.less.IsSigned() {
		least = parallel.Const(t, 1<<(t.Bits-1))
	}
	// Counted from the least value, both kinds of comparison are unsigned.
	room := b.Binary(parallel.OpSub, g.bound, least)
	oneTrip := rewrite.And(b, b.ICmp(parallel.NE, stride, zero), b.ICmp(parallel.ULE, stride, b.Not(room)))
	left := b.Binary(parallel.OpSub, room, b.Binary(parallel.OpUMin, room, done))
	left = b.Select(b.Binary(parallel.OpOr, oneTrip, b.ICmp(parallel.EQ, done, zero)), left, zero)
	limit, again := b.Binary(parallel.OpAdd, left, least), b.Select(oneTrip, least, g.bound)

	first := g.loop.Inits()[0]
	g.guard.SetArg(0, parallel.Before(g.guard).ICmp(g.less, first, limit))
	b = parallel.Before(g.loop)
	b.When(oneTrip, func(b *parallel.Builder) { b.Store(ran, parallel.Const(parallel.I8, 1)) })
	g.loop.SetInit(0, b.Binary(parallel.OpAdd, first, done))
	end := g.loop.Body().Terminator()
	end.SetArg(0, parallel.Before(end).ICmp(g.less, g.loop.Body().Yielded()[0], again))
}
