package facts

import (
	"math"
	"math/bits"

	"gpu2cpu/parallel"
)

// Range bounds an integer, read as unsigned. Both ends are included. For a type of more than 64 bits, the greatest
// Most stands for no bound.
type Range struct{ Least, Most uint64 }

// RangeOf bounds v by how it is made, in blocks of a shape that is known unless it is all zeros. It errs by a range
// that is too wide.
func RangeOf(v *parallel.Value, block [3]int) Range {
	const depth = 6
	return rangeOf(v, block, depth)
}

func rangeOf(v *parallel.Value, block [3]int, depth int) Range {
	whole := Range{0, math.MaxUint64 >> (64 - min(v.Type.Bits, 64))}
	op := v.Def()
	switch {
	case v.Type.Bits > 64:
		return whole
	case v.IsConst():
		return Range{v.Bits(), v.Bits()}
	case op != nil && op.Code == parallel.OpThreadIdx && block[0] > 0:
		return Range{0, uint64(block[op.Kind.Axis()] - 1)}
	case depth > 0 && IsCounter(v):
		loop := v.Region().Owner()
		if lower, upper := rangeOf(loop.Lower(), block, depth-1), rangeOf(loop.Upper(), block, depth-1); max(lower.Most, upper.Most) <= whole.Most/2 {
			return Range{lower.Least, max(upper.Most, lower.Least+1) - 1}
		}
		return whole
	case op == nil || depth == 0 || !op.IsPure() || len(op.Args()) == 0 || op.Arg(0).Type.Class != parallel.Integer || op.Arg(0).Type.Bits > 64:
		return whole
	}
	if r, known := rangeOfResult(op, func(slot int) Range { return rangeOf(op.Arg(slot), block, depth-1) }); known && r.Most <= whole.Most {
		return r
	}
	return whole
}

// rangeOfResult bounds what op would give if its type had 64 bits.
func rangeOfResult(op *parallel.Op, arg func(slot int) Range) (r Range, known bool) {
	switch op.Code {
	case parallel.OpZExt, parallel.OpTrunc:
		return arg(0), true
	case parallel.OpSExt:
		x := arg(0)
		return x, x.Most>>(op.Arg(0).Type.Bits-1) == 0
	case parallel.OpAnd, parallel.OpUMin, parallel.OpURem:
		return Range{0, min(arg(0).Most, arg(1).Most)}, true
	case parallel.OpOr, parallel.OpXor:
		return Range{0, 1<<bits.Len64(arg(0).Most|arg(1).Most) - 1}, true
	case parallel.OpSelect:
		x, y := arg(1), arg(2)
		return Range{min(x.Least, y.Least), max(x.Most, y.Most)}, true
	case parallel.OpSMax:
		x, y := arg(0), arg(1)
		return Range{max(x.Least, y.Least), max(x.Most, y.Most)}, (x.Most|y.Most)>>(op.Arg(0).Type.Bits-1) == 0
	case parallel.OpAdd:
		x, y := arg(0), arg(1)
		most, carry := bits.Add64(x.Most, y.Most, 0)
		return Range{x.Least + y.Least, most}, carry == 0
	case parallel.OpMul:
		x, y := arg(0), arg(1)
		high, most := bits.Mul64(x.Most, y.Most)
		return Range{x.Least * y.Least, most}, high == 0
	case parallel.OpShl:
		x, by := arg(0), arg(1)
		return Range{x.Least << by.Least, x.Most << by.Most}, by.Most < uint64(bits.LeadingZeros64(x.Most))
	case parallel.OpLShr:
		x, by := arg(0), arg(1)
		return Range{x.Least >> by.Most, x.Most >> by.Least}, true
	}
	return Range{}, false
}
