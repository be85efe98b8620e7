package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// streamAhead is how many bytes a folded loop prefetches ahead of itself, in place of a later block's.
const streamAhead = 2048

// foldThreads gives all the trips of a block-stride loop to the threads of the first step, so that it walks memory in order:
//
//	for (i = threadIdx.x; i < n; i += 256) A(i)
//
// becomes, for the first 64 threads,
//
//	for (done = 0; done < n / 64 * 64; done += 64) A(done + threadIdx.x)
//	for (i = done + threadIdx.x; i < n; i += 64) A(i)
//
// The loop carries nothing else, and A cannot tell which thread runs it. Each thread's trips stay with one thread, in order.
// If the counter could wrap, all the threads run the second loop as it was.
func (v *vectoriser) foldThreads(whole *parallel.Analysis) {
	step, width := int64(v.lanes*v.across), int64(max(v.kernel.Block[0], v.kernel.XMultiple))
	s, ok := facts.StrideLoopOf(v.loop)
	if !ok || v.linear || width == 0 || width%step != 0 || !v.opts.enables(foldThreads) || !v.isBlockStride(whole, s) {
		return
	}
	v.remark(s.Loop(), diag.Optimised, "the first %d threads make all the trips of this loop, to walk memory in order", step)
	b, t := parallel.Before(v.loop), s.Step.Type
	zero, exact := parallel.Const(t, 0), parallel.Attrs{Flags: parallel.NSW | parallel.NUW}
	folds := b.ICmp(parallel.ULT, s.Bound, parallel.Const(t, 1<<(t.Bits-1)-parallel.MaxBlockThreads))
	stride, done := b.Select(folds, parallel.ConstInt(t, step), s.Step), b.Select(folds, rewrite.With(b, parallel.OpAnd, s.Bound, -step), zero)
	if threads := resize(b, stride, parallel.I32); len(v.loop.Args()) == 0 {
		v.loop.AddArg(rewrite.Int32(0))
		v.loop.AddArg(threads)
	} else {
		v.loop.SetArg(1, b.Binary(parallel.OpSMin, v.loop.Upper(), threads))
	}

	b, copies := parallel.After(s.Guard), parallel.Mapping{}
	first := b.Binary(parallel.OpAdd, b.Convert(parallel.OpZExt, b.Index(parallel.OpThreadIdx, parallel.X), t), done)
	inBounds := b.ICmp(s.Predicate, first, s.Bound)
	v.tail = b.Clone(s.Guard, copies)
	v.tail.SetArg(0, inBounds)
	facts.SoleEffect(v.tail.Then()).SetInit(0, first)
	copies[s.Add.Result()].Def().SetArg(1-slices.Index(s.Add.Args(), s.Counter), stride)

	loop := s.Loop()
	for _, op := range loop.Body().Collect(parallel.Is(parallel.OpPrefetch)) {
		if later := op.Addr().DefinedBy(parallel.OpOffset); later != nil && later.Scale == 1 {
			op.SetArg(0, parallel.Before(op).Offset(later.Arg(0), rewrite.Int64(streamAhead), 1))
		}
	}
	parallel.Before(loop).For(zero, done, parallel.ConstInt(t, step), nil, func(b *parallel.Builder, done *parallel.Value, _ []*parallel.Value) []*parallel.Value {
		b.Inline(loop.Body(), b.Value(parallel.OpAdd, exact, t, done, s.First))
		return nil
	})
	loop.Erase()
	parallel.Before(s.Guard).Inline(s.Guard.Then())
	s.Guard.Erase()
}

// isBlockStride reports whether a loop goes from threadIdx.x by the width of the block, and uses no other trace of that index.
func (v *vectoriser) isBlockStride(whole *parallel.Analysis, s facts.StrideLoop) bool {
	isWidth := facts.Unextended(s.Step).IsIndex(parallel.OpBlockDim, parallel.X) || s.Step.IsInt(int64(v.kernel.Block[0])) && v.kernel.Block[0] > 0
	if !isWidth || !facts.Unextended(s.First).IsIndex(parallel.OpThreadIdx, parallel.X) || v.loop.Defines(s.Step) || s.Step.Type.Bits < 32 ||
		s.Guard.IsUsed() || s.Loop().IsUsed() ||
		len(v.loop.Args()) > 0 && !v.loop.Lower().IsInt(0) || s.Loop().Body().Find(needsThread) != nil {
		return false
	}
	return s.Loop().Body().Find(func(op *parallel.Op) bool {
		return slices.ContainsFunc(op.Args(), func(x *parallel.Value) bool { return !s.Loop().Defines(x) && whole.Of(x).Varies&parallel.AlongX != 0 })
	}) == nil
}
