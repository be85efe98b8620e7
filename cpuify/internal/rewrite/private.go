package rewrite

import (
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Interleave prepares a private array to be stored element by element for the given number of threads, so that
// neighbouring threads' copies of an element are neighbours in memory. It scales the offsets into the array and
// returns the distance between the threads' base addresses. If the array is not accessed in aligned pieces of one
// size, the copies stay whole and the distance is their size.
func Interleave(private *parallel.Op, threads int64) (laneStride int64) {
	uses := facts.UsesOf(private.Result())
	unit := int64(0)
	for _, op := range uses.Accesses {
		if op.Code != parallel.OpLoad && op.Code != parallel.OpStore || op.Align != 0 ||
			unit != 0 && unit != op.AccessType().ElemSize() {
			return parallel.LaneStride(private)
		}
		unit = op.AccessType().ElemSize()
	}
	if uses.Escapes || unit == 0 || unit > private.Align {
		return parallel.LaneStride(private)
	}
	for _, op := range uses.Offsets {
		op.Scale *= threads
	}
	return unit
}
