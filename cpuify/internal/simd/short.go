package simd

import (
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// IsShort reports whether op stores, compares or makes a value of at most 16 bits.
func IsShort(op *parallel.Op) bool {
	switch {
	case facts.IsAccess(op):
		return op.AccessType().ElemSize() <= 2
	case op.Code == parallel.OpICmp || op.Code == parallel.OpFCmp:
		return op.Arg(0).Type.ElemSize() <= 2
	}
	return op.IsPure() && op.Result().Type.ElemSize() <= 2
}

// ShareOfVectorOps returns how much of the work that a thread loop does in vectors is in the ops that match.
func ShareOfVectorOps(a *parallel.Analysis, loop *parallel.Op, match func(*parallel.Op) bool) float64 {
	var matching, all float64
	for op := range loop.Body().Walk() {
		isData := func(v *parallel.Value) bool { return v.Type != parallel.I1 && a.Of(v).Layout.IsDynamic }
		if len(op.Regions()) > 0 || op.IsTerminator() || !slices.ContainsFunc(op.Results(), isData) && !slices.ContainsFunc(op.Args(), isData) {
			continue
		}
		trips := 1.0
		for outer := op.Outer(); outer != loop; outer = outer.Outer() {
			if outer.IsLoop() {
				trips *= assumedTrips
			}
		}
		if all += trips; match(op) {
			matching += trips
		}
	}
	return matching / max(all, 1)
}

// suitsLongVectors reports whether a loop works so much on short values that it should have twice the lanes.
func suitsLongVectors(whole *parallel.Analysis, loop *parallel.Op, lanes int) bool {
	const fewestOps, leastShare = 8, 0.75
	isArithmetic := func(op *parallel.Op) bool { return op.IsPure() && op.Result().Type != parallel.I1 && IsShort(op) }
	if lanes > parallel.WarpSize || len(loop.Body().Collect(isArithmetic)) < fewestOps {
		return false
	}
	a := whole.Refine(loop, parallel.View{Lanes: lanes, Together: true})
	return ShareOfVectorOps(a, loop, IsShort) >= leastShare && loop.Body().Find(func(op *parallel.Op) bool {
		return IsScattered(a, op) || isStrided(a, op) || op.Effects().Has(parallel.Reads) && op.Effects().Has(parallel.Writes)
	}) == nil
}
