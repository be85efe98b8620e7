package facts

import "gpu2cpu/parallel"

// Footprint holds all the bytes that an access touches in a launch, in any thread of any block, provided that Valid
// is nil or true. Start and End are i64 addresses, and End is past the last byte.
type Footprint struct {
	Start, End, Valid *parallel.Value
}

// IsAccess reports whether op touches one element of memory, at its Addr.
func IsAccess(op *parallel.Op) bool {
	return op.Code == parallel.OpLoad || op.Code == parallel.OpStore || op.Code == parallel.OpAtomic || op.Code == parallel.OpCAS
}

// FootprintOf computes the footprint of such an access with b, which must be outside the kernel's block
// loop. It fails if the address depends on memory in a way that nothing bounds. It errs by covering too much, and by
// not being valid. What it computes in vain is pure.
func FootprintOf(b *parallel.Builder, m *parallel.Module, kernel *parallel.Func, access *parallel.Op) (Footprint, bool) {
	if !IsAccess(access) {
		return Footprint{}, false
	}
	e := newEvaluator(b, m, kernel, access)
	first := e.rangeOf(access.Addr())
	if !first.bounded() {
		return Footprint{}, false
	}
	past := e.corners(parallel.OpAdd, first, exactly(parallel.ConstInt(parallel.I64, access.AccessType().ElemSize())))
	return Footprint{first.lo, past.hi, past.valid}, true
}

// Apart computes whether two footprints are valid and share no byte.
func Apart(b *parallel.Builder, x, y Footprint) *parallel.Value {
	disjoint := b.Binary(parallel.OpOr, b.ICmp(parallel.SLE, x.End, y.Start), b.ICmp(parallel.SLE, y.End, x.Start))
	return all(b, x.Valid, y.Valid, disjoint)
}

// all returns the conjunction of some conditions, of which a nil one is true.
func all(b *parallel.Builder, conditions ...*parallel.Value) (result *parallel.Value) {
	for _, c := range conditions {
		switch {
		case result == nil:
			result = c
		case c != nil && c != result:
			result = b.Binary(parallel.OpAnd, result, c)
		}
	}
	return result
}
