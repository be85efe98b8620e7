package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

const (
	tripsAhead = 4
	// The processor runs far enough ahead by itself in a loop of fewer ops.
	shortTrip = 16
)

// LookAhead prefetches the rows that a loop will pick from a table by a list of indices, which no hardware foresees:
//
//	for (%k) { load %table[%list[%k]][threadIdx.x] }
//
// gains
//
//	prefetch %table[%list[min(%k + 4, last)]][threadIdx.x]
//
// Where each thread walks a list of its own, it prefetches those of later threads.
func LookAhead(u *pass.Unit) {
	a := u.AnalyseVectors()
	for _, loop := range u.Func.Body.Collect((*parallel.Op).IsLoop) {
		if loop.IsPerBlock() || loop.Body().Find((*parallel.Op).IsLoop) != nil {
			continue
		}
		if prefetchLaterLists(u, a, loop); loop.Body().Size() < shortTrip {
			continue
		}
		counter, end := unitCount(loop)
		if counter == nil {
			continue
		}
		var bases []*parallel.Value
		for _, op := range slices.Collect(loop.Body().Ops()) {
			if op.Code != parallel.OpLoad || len(bases) == maxPrefetches {
				continue
			}
			addr := a.Of(op.Addr())
			base, _ := facts.BaseOf(op.Addr())
			if addr.Space != parallel.GlobalSpace || addr.Layout.IsDynamic || addr.Layout.Stride <= 0 || slices.Contains(bases, base) {
				continue
			}
			bases = append(bases, base)
			if !isListed(base, loop, counter) {
				continue
			}
			b := parallel.Before(op)
			left := b.Binary(parallel.OpSub, rewrite.With(b, parallel.OpAdd, end, -1), counter)
			copies := parallel.Mapping{counter: b.Binary(parallel.OpAdd, counter, rewrite.With(b, parallel.OpUMin, left, tripsAhead))}
			b.Op(parallel.OpPrefetch, parallel.Attrs{}, nil, b.Recompute(base, copies, parallel.Outside(loop)))
			u.Remark(op.Pos, diag.Optimised, "this load prefetches the row of a later trip")
		}
	}
}

// prefetchLaterLists takes a loop that starts where a table says, as along a row of a sparse matrix. Such lists lie end to end.
// The end of each is mispredicted, so the processor does not run ahead to the next by itself.
func prefetchLaterLists(u *pass.Unit, a *parallel.Analysis, loop *parallel.Op) {
	const bytesAhead, mostOps = 1024, 16
	c, counts := facts.SoleCount(loop)
	if !counts || !c.Step.IsInt(1) {
		return
	}
	start := facts.Unextended(c.First).DefinedBy(parallel.OpLoad)
	if start == nil || a.Of(start.Addr()).Layout.IsDynamic || a.Of(start.Addr()).Layout.Stride <= 0 {
		return
	}
	for _, op := range slices.Collect(loop.Body().Ops()) {
		if op.Code != parallel.OpLoad || a.Of(op.Addr()).Space != parallel.GlobalSpace {
			continue
		}
		step, linear := facts.CounterStepOf(op.Addr(), loop, c.Counter)
		_, computed := facts.SliceOf(op.Addr(), mostOps, func(v *parallel.Value) bool { return v == c.Counter || !loop.Defines(v) }, (*parallel.Op).IsPure)
		if linear && computed && step.Size == op.AccessType().ElemSize() {
			b := parallel.Before(loop)
			first := b.Recompute(op.Addr(), parallel.Mapping{c.Counter: c.First}, parallel.Outside(loop))
			b.Op(parallel.OpPrefetch, parallel.Attrs{}, nil, b.Offset(first, rewrite.Int64(bytesAhead), 1))
			u.Remark(op.Pos, diag.Optimised, "this load prefetches the lists of later threads")
		}
	}
}

// unitCount returns the counter of a loop that is sure to take every value up to end, or nil.
func unitCount(loop *parallel.Op) (counter, end *parallel.Value) {
	stops := func(op *parallel.Op) bool { return op.Effects().Has(parallel.Synchronises) }
	switch {
	case len(loop.Regions()) > 1 || loop.Body().Find(stops) != nil:
	case loop.Code == parallel.OpFor && loop.Step().IsInt(1):
		return loop.Counter(), loop.Upper()
	case loop.Code == parallel.OpWhile:
		if c, ok := facts.SoleCount(loop); ok && c.IsLikeFor() && c.Step.IsInt(1) {
			// A while makes its first trip whatever the bound is.
			b := parallel.Before(loop)
			return c.Counter, b.Binary(parallel.OpSMax, c.Bound, rewrite.With(b, parallel.OpAdd, c.First, 1))
		}
	}
	return nil, nil
}

// isListed reports whether one trip makes an address from the counter, through one level of loads.
func isListed(addr *parallel.Value, loop *parallel.Op, counter *parallel.Value) bool {
	const mostOps = 24
	given := func(v *parallel.Value) bool { return v == counter || !loop.Defines(v) }
	indirect := false
	_, ok := facts.SliceOf(addr, mostOps, given, func(op *parallel.Op) bool {
		if op.Code != parallel.OpLoad || op.Flags != 0 {
			return op.IsPure()
		}
		indirect = indirect || !facts.IsInvariant(op.Addr(), loop)
		_, direct := facts.SliceOf(op.Addr(), mostOps, given, (*parallel.Op).IsPure)
		return direct
	})
	return ok && indirect
}
