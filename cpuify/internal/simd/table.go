package simd

import (
	"math"
	"math/bits"

	"gpu2cpu/parallel"
)

// table is a stretch of memory that is small enough to look up in registers, and that holds all of an access's lanes.
type table struct {
	bytes    int64
	variable *parallel.Global // if nil, the table starts where the index is zero
}

func maxTableBytes(opts Options) int {
	const mostPermutes = 4
	return mostPermutes * opts.Machine.PermutedBytes()
}

// table finds the table of an access of the given size.
func (x indexed) table(a *parallel.Analysis, m *parallel.Module, size int64, opts Options) (table, bool) {
	limit := int64(maxTableBytes(opts))
	t := table{bytes: math.MaxInt64}
	if most := upperBound(x.index, 6); most < uint64(limit) && x.scale <= limit && (x.extend == parallel.OpZExt || most>>(x.index.Type.Bits-1) == 0) {
		t.bytes = int64(most)*x.scale + size
	}
	if origin := a.Of(x.root).Origin; origin != nil && origin.DefinedBy(parallel.OpAddr) != nil {
		if g := m.Global(origin.Def().Symbol); g != nil && !g.Dynamic && g.Size < t.bytes && g.Align >= min(x.scale&-x.scale, 4) {
			t = table{g.Size, g}
		}
	}
	return t, t.bytes <= limit && opts.enables(lookups)
}

// upperBound returns a number that x, taken as unsigned, cannot exceed.
func upperBound(x *parallel.Value, depth int) uint64 {
	all := uint64(math.MaxUint64) >> (64 - min(x.Type.Bits, 64))
	op := x.Def()
	switch {
	case x.Type.Bits > 64:
		return all
	case x.IsConst():
		return x.Bits()
	case op == nil || depth == 0 || !op.IsPure() || len(op.Args()) == 0 || op.Arg(0).Type.Class != parallel.Integer:
		return all
	}
	bound := func(slot int) uint64 { return upperBound(op.Arg(slot), depth-1) }
	switch op.Code {
	case parallel.OpZExt, parallel.OpTrunc:
		return min(bound(0), all)
	case parallel.OpAnd, parallel.OpUMin:
		return min(bound(0), bound(1))
	case parallel.OpOr, parallel.OpXor:
		return 1<<bits.Len64(bound(0)|bound(1)) - 1
	case parallel.OpSelect:
		return max(bound(1), bound(2))
	case parallel.OpAdd:
		if sum, carry := bits.Add64(bound(0), bound(1), 0); carry == 0 {
			return min(sum, all)
		}
	case parallel.OpMul:
		if high, product := bits.Mul64(bound(0), bound(1)); high == 0 {
			return min(product, all)
		}
	case parallel.OpShl:
		if n := op.Arg(1); n.IsConst() && n.Bits() < uint64(bits.LeadingZeros64(bound(0))) {
			return min(bound(0)<<n.Bits(), all)
		}
	case parallel.OpLShr:
		if op.Arg(1).IsConst() && op.Arg(0).Type.Bits <= 64 {
			return bound(0) >> op.Arg(1).Bits()
		}
	case parallel.OpURem:
		return min(bound(0), bound(1))
	}
	return all
}
