package cpuify

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/flow"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// suspendWaits lets the threads of a block take turns where one may wait for another: in a loop that polls, or at a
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
func suspendWaits(u *unit) {
	u.requireRotated()
	s := u.findStops()
	if len(s.ops) == 0 {
		return
	}
	for _, why := range s.reasons {
		u.remark(why.Pos, diag.Turns, "threads take turns here: %s", why.Message)
	}
	nest := barrier.Find(u.f)
	segments := nest.Segments(u.f.ThreadLoops()[0])
	var waiting []*barrier.Segment
	for _, op := range s.ops {
		waiting = append(waiting, segments.Of[op])
	}
	waiting = slices.Compact(waiting)
	if barrier.OutOfStep(u.m, u.f) != nil || slices.ContainsFunc(s.ops, func(op *parallel.Op) bool { return nest[op] }) ||
		slices.ContainsFunc(waiting, func(segment *barrier.Segment) bool { return !isClosed(nest, segment) }) {
		u.flattenAround(s)
		return
	}
	for _, segment := range waiting {
		first := slices.IndexFunc(segment.Ops, s.holds)
		u.makeCoroutine(segment.Ops[first], segment.End, s)
	}
}

// isClosed reports whether all that a thread can wait for in a segment happens there: the others are in it too, and
// do nothing more before their next barrier.
func isClosed(nest barrier.Nest, segment *barrier.Segment) bool {
	r := segment.End.Parent()
	return (nest.In(r) || r.Owner().IsThreadLoop()) && flow.From(segment.End, func(op *parallel.Op) flow.Verdict {
		switch {
		case op.Code == parallel.OpBarrier:
			return flow.Block
		case op.Effects().Has(parallel.Writes | parallel.Synchronises):
			return flow.Found
		}
		return flow.Pass
	}) == nil
}
