package opt

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// rowChecker computes whether the accesses of one loop are apart. It errs by saying that they meet.
type rowChecker struct {
	*pass.Unit
	loop     *parallel.Op
	atLaunch *parallel.Builder
	// The conditions so far, or nil: one for the whole launch, and one for each thread.
	inLaunch, inThread *parallel.Value
}

// require adds the condition that a row shares no byte with the other accesses, and reports whether it could. Within
// one array that is not worth testing.
func (c *rowChecker) require(row barrier.Access, others []barrier.Access) bool {
	if slices.ContainsFunc(others, func(other barrier.Access) bool { return row.Pointer.SameObject(other.Pointer) }) {
		return false
	}
	inLaunch, inThread, beforeLoop := c.inLaunch, c.inThread, parallel.Before(c.loop)
	for _, other := range others {
		if apart := bothApart(c.atLaunch, row.Op, other.Op, c.launchFootprint); apart != nil {
			inLaunch = rewrite.And(c.atLaunch, inLaunch, apart)
		} else if apart := bothApart(beforeLoop, row.Op, other.Op, c.threadFootprint); apart != nil {
			inThread = rewrite.And(beforeLoop, inThread, apart)
		} else {
			return false
		}
	}
	c.inLaunch, c.inThread = inLaunch, inThread
	return true
}

// bothApart compares the footprints of two accesses, or returns nil if one has none.
func bothApart(b *parallel.Builder, x, y *parallel.Op, footprint func(*parallel.Builder, *parallel.Op) (facts.Footprint, bool)) *parallel.Value {
	if ofX, known := footprint(b, x); known {
		if ofY, known := footprint(b, y); known {
			return facts.Apart(b, ofX, ofY)
		}
	}
	return nil
}

func (c *rowChecker) launchFootprint(b *parallel.Builder, access *parallel.Op) (facts.Footprint, bool) {
	return facts.FootprintOf(b, c.Module, c.Func, access)
}

// threadFootprint covers what one thread touches in the loop, wherever data has made it start.
func (c *rowChecker) threadFootprint(b *parallel.Builder, access *parallel.Op) (facts.Footprint, bool) {
	if !facts.IsAccess(access) {
		return facts.Footprint{}, false
	}
	loop, step := c.loop, int64(0)
	// Only an access that every trip makes is sure not to wrap in any.
	if loop.Defines(access.Addr()) {
		if step = exactStep(access.Addr(), loop); step <= 0 || access.Outer() != loop {
			return facts.Footprint{}, false
		}
	}
	first := b.Recompute(access.Addr(), parallel.Mapping{loop.Counter(): loop.Lower()}, parallel.Outside(loop))
	start := b.Convert(parallel.OpPtrToInt, first, parallel.I64)
	trips := b.Convert(parallel.OpZExt, b.Binary(parallel.OpSub, loop.Upper(), loop.Lower()), parallel.I64)
	bytes := rewrite.With(b, parallel.OpAdd, rewrite.With(b, parallel.OpMul, trips, step), access.AccessType().ElemSize()-step)
	return facts.Footprint{Start: start, End: b.Binary(parallel.OpAdd, start, bytes)}, true
}

// allowed returns whether all the conditions hold, or nil if there are none.
//
// The lanes of a vector must agree on that. So a thread whose own condition fails raises a flag of the worker's, and
// all read the flag. Each then sees its own failure, and perhaps those of others, which only costs time.
func (c *rowChecker) allowed() *parallel.Value {
	if c.inThread == nil {
		return c.inLaunch
	}
	met, lowered := c.atLaunch.Private(1, 1), parallel.Const(parallel.I8, 0)
	c.atLaunch.Store(met, lowered)
	b := parallel.Before(c.loop)
	b.When(b.Not(c.inThread), func(b *parallel.Builder) { b.Store(met, parallel.Const(parallel.I8, 1)) }).Flags |= parallel.Unlikely
	return rewrite.And(b, c.inLaunch, b.ICmp(parallel.EQ, b.Load(parallel.I8, met), lowered))
}
