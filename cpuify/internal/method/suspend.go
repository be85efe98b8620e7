package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// SuspendWaits lets the threads of a block take turns where one may wait for another: in a loop that polls, or at a
// warp op whose lanes are not proved to arrive together. The segment becomes a coroutine:
//
//	A; while polls { B }; C; barrier
//
// becomes
//
//	A; while polls { run B, then C, from where this thread stopped; condition (barrier any stopped) }; barrier
//
// That is vector code like any other, with no stack for a thread, and the kernel's other segments stay as they were.
// Only if a thread could wait for something beyond its segment does the rest of the kernel join the coroutine.
func SuspendWaits(u *pass.Unit) {
	u.RequireRotated()
	s := barrier.FindStops(u.Module, u.Func)
	if len(s.Ops) == 0 {
		return
	}
	for _, why := range s.Reasons {
		u.Remark(why.Pos, diag.Turns, "threads take turns here: %s", why.Message)
	}
	nest := barrier.Find(u.Func)
	segments := nest.Segments(u.Func.ThreadLoops()[0])
	var waiting []*barrier.Segment
	for _, op := range s.Ops {
		waiting = append(waiting, segments.Of[op])
	}
	waiting = slices.Compact(waiting)
	if barrier.OutOfStep(u.Module, u.Func) != nil || slices.ContainsFunc(s.Ops, func(op *parallel.Op) bool { return nest[op] }) ||
		slices.ContainsFunc(waiting, func(segment *barrier.Segment) bool { return !nest.IsClosed(segment) }) {
		flattenAround(u, s)
		return
	}
	for _, segment := range waiting {
		first := slices.IndexFunc(segment.Ops, s.Holds)
		makeCoroutine(u, segment.Ops[first], segment.End, s)
	}
}
