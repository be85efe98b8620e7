package barrier

import (
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// ownRecords reports whether each lane keeps to its own element of an array.
func ownRecords(a *parallel.Analysis, k *parallel.Kernel, accesses []laneAccess) bool {
	base, size, ok := oneElement(accesses)
	if !ok || slices.ContainsFunc(accesses, func(x laneAccess) bool {
		return slices.ContainsFunc(x.loops, func(loop *parallel.Op) bool { return !leavesWarp(a, loop, base) })
	}) {
		return false
	}
	layout := a.Of(base).Layout
	rowsShare := k.Block[1] > 1 && !StayInRows(k, parallel.WarpSize) && a.Of(base).Varies&parallel.AlongY == 0
	if steps := facts.AffineOf(base).Thread; steps[1] != 0 && !StayInRows(k, parallel.WarpSize) && rowsOverlap(k, steps, size) {
		return false
	}
	return !layout.IsDynamic && size <= max(layout.Stride, -layout.Stride) && !rowsShare
}

// rowsOverlap reports whether elements that lie some steps apart along each axis may meet in different rows of a warp.
func rowsOverlap(k *parallel.Kernel, steps [3]int64, size int64) bool {
	if k.Block[2] != 1 || steps[0] == 0 {
		return max(steps[1], -steps[1]) < size
	}
	return overlapsInTile(int64(k.Block[0]), warpRows(k), steps, 0, size, size)
}

// leavesWarp reports whether an address is the same on each trip of a loop, or moves by whole rows of the block, as
// in a grid-stride loop. No lane then comes to where another was.
func leavesWarp(a *parallel.Analysis, loop *parallel.Op, addr *parallel.Value) bool {
	if !loop.Defines(addr) {
		return true
	}
	return slices.ContainsFunc(loop.Carried(), func(counter *parallel.Value) bool {
		i, counts := facts.InductionOf(counter)
		step, linear := facts.CounterStepOf(addr, loop, counter)
		return counts && i.Add.Code == parallel.OpAdd && linear && step.Size == a.Of(addr).Layout.Stride && isWholeRows(i.Step, 4)
	})
}

// isWholeRows reports whether v is a multiple of the lanes that a warp has in one row of the block.
func isWholeRows(v *parallel.Value, depth int) bool {
	op := v.Def()
	switch {
	case op == nil || depth == 0:
		return v.IsConst() && v.Bits()%parallel.WarpSize == 0
	case op.Code == parallel.OpMul:
		return isWholeRows(op.Arg(0), depth-1) || isWholeRows(op.Arg(1), depth-1)
	case op.Code == parallel.OpShl || op.Code == parallel.OpZExt || op.Code == parallel.OpSExt:
		return isWholeRows(op.Arg(0), depth-1)
	}
	return op.Code == parallel.OpBlockDim && op.Kind == parallel.X
}

// maxCompared bounds the accesses that are compared in pairs.
const maxCompared = 32

// neverMeet reports whether the accesses, which run once each, are all too near or too far apart for one lane to
// touch what another writes.
func neverMeet(a *parallel.Analysis, k *parallel.Kernel, accesses []laneAccess) bool {
	if len(accesses) > maxCompared {
		return false
	}
	forms := make([]facts.Affine, len(accesses))
	for i, x := range accesses {
		if forms[i] = facts.AffineOf(x.addr); x.size == 0 || len(x.loops) > 0 || forms[i].Thread != forms[0].Thread {
			return false
		}
		for v := range forms[i].Terms {
			if !a.Uniform(v) {
				return false
			}
		}
	}
	for i, x := range accesses {
		for j, y := range accesses {
			if x.writes && mayMeet(k, x, y, forms[i].Thread, forms[j].Minus(forms[i])) {
				return false
			}
		}
	}
	return true
}

// mayMeet reports whether x in one lane may overlap y in another. In one lane, y is a distance beyond x.
func mayMeet(k *parallel.Kernel, x, y laneAccess, strides [3]int64, distance facts.Affine) bool {
	width, rows := int64(parallel.WarpSize), int64(1)
	switch {
	case StayInRows(k, parallel.WarpSize) || k.Block[0] == 0 && strides[1] == 0 && strides[2] == 0:
	case k.Block[2] == 1:
		width, rows = int64(k.Block[0]), warpRows(k)
	default:
		return true
	}
	theirs := limits(y.op)
	for _, limit := range limits(x.op) {
		if !slices.ContainsFunc(theirs, limit.Same) {
			continue
		}
		if n, constant := limit.Int(); constant {
			width = min(width, n)
		} else if rows == 1 && isMultiple(distance, limit, strides[0]) && max(x.size, y.size) <= max(strides[0], -strides[0]) {
			return false // as in a reduction, the lower half reads the upper
		}
	}
	return len(distance.Terms) > 0 || overlapsInTile(width, rows, strides, distance.Constant, x.size, y.size)
}

// warpRows returns how many rows of a block of known shape a warp may reach into.
func warpRows(k *parallel.Kernel) int64 { return int64((parallel.WarpSize-2)/k.Block[0] + 2) }

// overlapsInTile reports whether some bytes of one thread in a tile overlap those that another has a distance beyond its own.
func overlapsInTile(width, rows int64, strides [3]int64, distance, size, otherSize int64) bool {
	for down := 1 - rows; down < rows; down++ {
		for across := 1 - width; across < width; across++ {
			gap := distance + across*strides[0] + down*strides[1]
			if (across != 0 || down != 0) && -otherSize < gap && gap < size {
				return true
			}
		}
	}
	return false
}

// limits returns values that threadIdx.x is below wherever op runs.
func limits(op *parallel.Op) []*parallel.Value {
	var found []*parallel.Value
	for _, c := range facts.Guards(op) {
		if c.X.IsIndex(parallel.OpThreadIdx, parallel.X) &&
			(c.Predicate == parallel.SLT || c.Predicate == parallel.ULT) && (!c.Y.IsConst() || c.Y.Bits() <= parallel.MaxBlockThreads) {
			found = append(found, c.Y)
		}
	}
	return found
}

// isMultiple reports whether a sum is v times a factor.
func isMultiple(sum facts.Affine, v *parallel.Value, factor int64) bool {
	unit := facts.AffineOf(v)
	for term, n := range unit.Terms {
		if sum.Terms[term] != factor*n {
			return false
		}
	}
	return len(sum.Terms) == len(unit.Terms) && sum.Constant == factor*unit.Constant && unit.Thread == [3]int64{}
}
