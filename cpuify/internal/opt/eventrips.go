package opt

import (
	"math"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// EvenTrips finds the loops that share a fixed amount of work out evenly over a block of known shape:
//
//	for (i = threadIdx.x; i < 1024; i += 256) A(i)    =>    for (trip = 0; trip < 4; trip++) A(threadIdx.x + 256 * trip)
//
// Every thread makes the same number of trips, so they need no masks.
func EvenTrips(u *pass.Unit) {
	u.RequireRotated()
	for _, loop := range u.Func.Body.Collect(parallel.Is(parallel.OpWhile)) {
		trips := commonTrips(loop, u.Func.Kernel.Block)
		if trips == 0 {
			continue
		}
		trip, end := loop.AddCarried(rewrite.Int32(0)), loop.Body().Terminator()
		b := parallel.Before(end)
		next := b.NSW(parallel.OpAdd, trip, rewrite.Int32(1))
		loop.Body().SetYielded(trip.Index(), next)
		end.SetArg(0, b.ICmp(parallel.SLT, next, rewrite.Int32(int(trips))))
	}
}

// commonTrips returns how many trips a loop makes, if it starts from the thread's index and all threads agree; else 0.
func commonTrips(loop *parallel.Op, block [3]int) int64 {
	c, counts := facts.SoleCount(loop)
	if !counts || c.Predicate != parallel.SLT && c.Predicate != parallel.ULT || c.Counter.Type.Bits < 32 {
		return 0
	}
	step, _ := c.Step.Int()
	bound, _ := c.Bound.Int()
	first := facts.RangeOf(c.First, block)
	if first.Least == first.Most || first.Most > smallIndex || step <= 0 || step > smallIndex || bound <= 0 || bound > smallIndex {
		return 0
	}
	if c.AfterStep {
		bound -= step
	}
	trips := func(first uint64) int64 { return 1 + max(bound-int64(first)+step-1, 0)/step }
	if trips(first.Least) != trips(first.Most) {
		return 0
	}
	return trips(first.Least)
}

// smallIndex is so far from the limit of 32 bits that sums of a few such numbers do not wrap.
const smallIndex = math.MaxInt32 / 4
