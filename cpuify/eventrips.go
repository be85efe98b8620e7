package cpuify

import (
	"math"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// evenTrips finds the loops that share a fixed amount of work out evenly over a block of known shape:
//
//	for (i = threadIdx.x; i < 1024; i += 256) A(i)    =>    for (trip = 0; trip < 4; trip++) A(threadIdx.x + 256 * trip)
//
// Every thread makes the same number of trips, so they need no masks.
func evenTrips(u *unit) {
	u.requireRotated()
	for _, loop := range rewrite.Collect(u.f.Body, rewrite.Is(parallel.OpWhile)) {
		trips := commonTrips(loop, u.f.Kernel.Block)
		if trips == 0 {
			continue
		}
		trip, end := loop.AddCarried(rewrite.Int32(0)), loop.Body().Terminator()
		b := parallel.Before(end)
		next := noWrap(b, parallel.OpAdd, trip, rewrite.Int32(1))
		loop.Body().SetYielded(trip.Index(), next)
		end.SetArg(0, b.ICmp(parallel.SLT, next, rewrite.Int32(int(trips))))
	}
}

// commonTrips returns how many trips a loop makes, if it starts from the thread's index and all threads agree; else 0.
func commonTrips(loop *parallel.Op, block [3]int) int64 {
	test := loop.Body().Terminator().Cond().DefinedBy(parallel.OpICmp)
	if test == nil || test.Kind != parallel.SLT && test.Kind != parallel.ULT || test.Arg(0).Type.Bits < 32 {
		return 0
	}
	// The test may be of the count before the step or after it.
	index, tested := slices.Index(loop.Carried(), test.Arg(0)), int64(0)
	if index < 0 {
		index, tested = slices.Index(loop.Body().Yielded(), test.Arg(0)), 1
	}
	if index < 0 {
		return 0
	}
	add := loop.Body().Yielded()[index].DefinedBy(parallel.OpAdd)
	if add == nil || add.Arg(0) != loop.Carried()[index] {
		return 0
	}
	step, _ := add.Arg(1).Int()
	bound, _ := test.Arg(1).Int()
	least, most, known := indexRange(loop.Inits()[index], block, 6)
	if !known || least == most || step <= 0 || step > smallIndex || bound <= 0 || bound > smallIndex {
		return 0
	}
	trips := func(first int64) int64 { return 1 + max(bound-first-tested*step+step-1, 0)/step }
	if trips(least) != trips(most) {
		return 0
	}
	return trips(least)
}

// smallIndex is so far from the limit of 32 bits that sums of a few such numbers do not wrap.
const smallIndex = math.MaxInt32 / 4

// indexRange returns the bounds of a value that is made from thread indices and constants, if they are small.
func indexRange(v *parallel.Value, block [3]int, depth int) (least, most int64, known bool) {
	op := v.Def()
	switch n, constant := v.Int(); {
	case v.Type.Bits < 32 || v.Type.Bits > 64:
		return 0, 0, false
	case constant:
		return n, n, 0 <= n && n <= smallIndex
	case op == nil || depth == 0 || len(op.Regions()) > 0:
		return 0, 0, false
	case op.Code == parallel.OpThreadIdx:
		return 0, int64(block[op.Kind.Axis()] - 1), block[0] > 0
	}
	for slot, arg := range op.Args() {
		factor, linear := op.LinearFactor(slot)
		if scales := op.Code == parallel.OpMul || op.Code == parallel.OpShl; scales && slot == 1 && linear {
			continue
		}
		low, high, ok := indexRange(arg, block, depth-1)
		if !ok || !linear || factor < 0 || factor > smallIndex {
			return 0, 0, false
		}
		least, most = least+factor*low, most+factor*high
	}
	return least, most, len(op.Args()) > 0 && most <= smallIndex
}
