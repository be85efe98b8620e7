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
	if !a.Uniform(g.Bound) || u.Func.Body.Find(isShared) != nil {
		return
	}
	u.Remark(g.Loop().Pos, diag.Optimised, "this grid-stride loop makes each trip for many blocks in turn, to walk memory in order")
	blocks, t := u.Func.BlockLoop(), g.Step.Type
	b := parallel.Before(blocks)
	stride, ran := b.Recompute(g.Step, parallel.Mapping{}, parallel.Outside(blocks)), b.Private(1, 1)
	b.DoWhile([]*parallel.Value{parallel.Const(t, 0)}, func(b *parallel.Builder, done []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		b.Store(ran, parallel.Const(parallel.I8, 0))
		b.Move(blocks)
		g.resume(done[0], stride, ran)
		return b.ICmp(parallel.NE, b.Load(parallel.I8, ran), parallel.Const(parallel.I8, 0)), []*parallel.Value{b.Binary(parallel.OpAdd, done[0], stride)}
	})
}

// gridStride is a stride loop that is all of a kernel, and whose step comes from the size of the grid.
type gridStride struct{ facts.StrideLoop }

func findGridStride(f *parallel.Func) (g gridStride, ok bool) {
	blocks := f.BlockLoop()
	threads := facts.SoleEffect(blocks.Body())
	if blocks.Outer() != nil || threads == nil || !threads.IsThreadLoop() || len(threads.Args()) > 0 {
		return g, false
	}
	if g.StrideLoop, ok = facts.StrideLoopOf(threads); !ok {
		return g, false
	}
	ops, constant := facts.LaunchConstant(g.Step)
	return g, constant && slices.ContainsFunc(ops, parallel.Is(parallel.OpGridDim))
}

// resume makes the loop run the one trip that comes after those which are done, and note that it ran.
func (g gridStride) resume(done, stride, ran *parallel.Value) {
	b, t := parallel.Before(g.Threads), stride.Type
	zero, least := parallel.Const(t, 0), parallel.Const(t, 0)
	if g.Predicate.IsSigned() {
		least = parallel.Const(t, 1<<(t.Bits-1))
	}
	// Counted from the least value, both kinds of comparison are unsigned.
	room := b.Binary(parallel.OpSub, g.Bound, least)
	oneTrip := rewrite.And(b, b.ICmp(parallel.NE, stride, zero), b.ICmp(parallel.ULE, stride, b.Not(room)))
	left := b.Binary(parallel.OpSub, room, b.Binary(parallel.OpUMin, room, done))
	left = b.Select(b.Binary(parallel.OpOr, oneTrip, b.ICmp(parallel.EQ, done, zero)), left, zero)
	limit, again := b.Binary(parallel.OpAdd, left, least), b.Select(oneTrip, least, g.Bound)

	loop, first := g.Loop(), g.First
	g.Guard.SetArg(0, parallel.Before(g.Guard).ICmp(g.Predicate, first, limit))
	b = parallel.Before(loop)
	b.When(oneTrip, func(b *parallel.Builder) { b.Store(ran, parallel.Const(parallel.I8, 1)) })
	loop.SetInit(0, b.Binary(parallel.OpAdd, first, done))
	end := loop.Body().Terminator()
	end.SetArg(0, parallel.Before(end).ICmp(g.Predicate, loop.Body().Yielded()[0], again))
}
