package cpuify

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/warps"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// markInStep flags the thread loops that vector code must run a warp at a time. It comes before the passes that add
// accesses of their own, which no lane counts on.
func markInStep(u *unit) {
	a := u.analyse()
	for _, loop := range u.f.ThreadLoops() {
		if exchanges := warps.Exchanges(a, u.f.Kernel, slices.Collect(loop.Body().Ops())); len(exchanges) > 0 {
			loop.Flags |= parallel.InStep
			u.remark(exchanges[0].Pos, diag.Optimised, "lanes may exchange data here with no sync, so a warp runs in step")
		}
	}
}

// keepInStep makes per-thread code gather its warp before each access by which lanes may exchange data with no sync:
//
//	store %mine, %v; %w = load %theirs    =>    warp active; store %mine, %v; warp active; %w = load %theirs
//
// The warp also gathers where accesses are followed by a branch that may skip a barrier or go back over one.
func keepInStep(u *unit) {
	u.requireRotated()
	a, done := u.analyse(), map[*parallel.Op]bool{}
	for _, op := range append(u.exchanges(a), u.forksAfterAccesses(a)...) {
		if !done[op] {
			done[op] = true
			warpOp(parallel.Before(op), parallel.Active)
		}
	}
}

// forksAfterAccesses returns the ends, other than barriers and the kernel's own, of the segments that touch memory
// which lanes share.
func (u *unit) forksAfterAccesses(a *parallel.Analysis) []*parallel.Op {
	var forks []*parallel.Op
	nest := barrier.Find(u.f)
	for _, loop := range u.f.ThreadLoops() {
		for _, segment := range nest.Segments(loop).All {
			if end := segment.End; end.Code != parallel.OpBarrier && end != loop.Body().Terminator() && warps.Share(a, segment.Ops) {
				forks = append(forks, end)
			}
		}
	}
	return forks
}

// exchanges returns warps.Exchanges for all of a kernel. The segments that no barrier separates in the text count as one.
func (u *unit) exchanges(a *parallel.Analysis) []*parallel.Op {
	var found, joined []*parallel.Op
	nest := barrier.Find(u.f)
	for _, loop := range u.f.ThreadLoops() {
		for _, segment := range nest.Segments(loop).All {
			joined = append(joined, segment.Ops...)
			if segment.End.Code == parallel.OpBarrier {
				found, joined = append(found, warps.Exchanges(a, u.f.Kernel, joined)...), nil
			}
		}
	}
	return append(found, warps.Exchanges(a, u.f.Kernel, joined)...)
}
