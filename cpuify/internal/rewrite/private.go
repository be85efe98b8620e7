package rewrite

import "gpu2cpu/parallel"

// Reach lists what is done with the memory at an allocation.
type Reach struct {
	Offsets  []*parallel.Op // each before those that use it
	Accesses []*parallel.Op
	// Escapes says that a pointer into it is used in some other way, so that the lists are not complete.
	Escapes bool
}

// Follow traces an allocation's pointer through offsets to the accesses that use it.
func Follow(pointer *parallel.Value) Reach {
	var reach Reach
	for queue := []*parallel.Value{pointer}; len(queue) > 0; queue = queue[1:] {
		for _, use := range queue[0].Uses() {
			switch op := use.Op; {
			case op.Code == parallel.OpOffset:
				reach.Offsets = append(reach.Offsets, op)
				queue = append(queue, op.Result())
			case op.Code == parallel.OpCopy, use.Slot == 0 && isAccess(op.Code):
				reach.Accesses = append(reach.Accesses, op)
			default:
				reach.Escapes = true
			}
		}
	}
	return reach
}

func isAccess(code parallel.Opcode) bool {
	return code == parallel.OpLoad || code == parallel.OpStore || code == parallel.OpFill ||
		code == parallel.OpReadTile || code == parallel.OpWriteTile || code == parallel.OpAtomic || code == parallel.OpCAS
}

// Interleave prepares a private array to be stored element by element for the given number of threads, so that
// neighbouring threads' copies of an element are neighbours in memory. It scales the offsets into the array and
// returns the distance between the threads' base addresses. If the array is not accessed in aligned pieces of one
// size, the copies stay whole and the distance is their size.
func Interleave(private *parallel.Op, threads int64) (laneStride int64) {
	reach := Follow(private.Result())
	unit := int64(0)
	for _, op := range reach.Accesses {
		if op.Code != parallel.OpLoad && op.Code != parallel.OpStore || op.Align != 0 ||
			unit != 0 && unit != op.AccessType().ElemSize() {
			return parallel.LaneStride(private)
		}
		unit = op.AccessType().ElemSize()
	}
	if reach.Escapes || unit == 0 || unit > private.Align {
		return parallel.LaneStride(private)
	}
	for _, op := range reach.Offsets {
		op.Number *= threads
	}
	return unit
}
