package parallel

import "math/bits"

// The ops in this file keep a stride only while the lanes stay on one side of some boundary: of wrapping, of a power
// of two, of a multiple of a divisor. An aligned base proves that. Otherwise it is assumed where it is likely.

// maxWindowStride keeps the span of a vector's lanes from overflowing.
const maxWindowStride = 1 << 40

// window describes the lanes of a strided operand.
type window struct {
	Layout
	bits     int  // how many low bits the lanes can differ in, if confined
	confined bool // whether the lanes agree on all the bits above those
	fits     bool // whether the lanes span less than half of the type's range
}

func (a *Analysis) window(v *Value) window {
	w := window{Layout: a.Of(v).Layout}
	if w.Stride < -maxWindowStride || w.Stride > maxWindowStride {
		return w
	}
	w.bits = bits.Len64(uint64(max(w.Stride, -w.Stride)) * uint64(a.Lanes-1))
	w.fits = w.bits < v.Type.Bits
	w.confined = w.fits && w.Stride > 0 && w.Align >= w.bits
	return w
}

func (a *Analysis) windowLayout(op *Op) Layout {
	if len(op.args) > 2 {
		return dynamic
	}
	strided, other := op.args[0], op.args[len(op.args)-1]
	swapped := a.Of(strided).Layout.Stride == 0
	if swapped {
		strided, other = other, strided
	}
	w := a.window(strided)
	if !w.fits || len(op.args) == 2 && a.Of(other).Layout.Stride != 0 ||
		swapped && !op.Code.Commutes() && op.Code != OpICmp {
		return dynamic
	}
	switch op.Code {
	case OpSExt, OpZExt:
		isIndex := strided.DefinedBy(OpThreadID) != nil
		return Layout{Stride: w.Stride, Align: w.Align, Assumed: !w.confined && !isIndex}
	case OpAnd:
		return maskedLayout(w, other)
	case OpXor:
		if w.confined && w.Stride == 1 {
			return Layout{Stride: 1, Align: w.bits, Swizzled: true}
		}
	case OpLShr, OpAShr:
		return shiftedLayout(w, other)
	case OpSDiv, OpUDiv, OpSRem, OpURem:
		return a.dividedLayout(op.Code, w, other)
	case OpSMin, OpSMax, OpUMin, OpUMax:
		return Layout{Stride: w.Stride, Assumed: true}
	case OpICmp:
		if swapped {
			return a.comparedLayout(op.Kind.Swapped(), w, other)
		}
		return a.comparedLayout(op.Kind, w, other)
	}
	return dynamic
}

func maskedLayout(w window, mask *Value) Layout {
	low := uint64(1)<<w.bits - 1
	switch {
	case !mask.IsConst():
		// Expect x & -n, which rounds down to a power of two, or else x & (n-1), the remainder.
		if def := mask.def; def != nil && (def.Code == OpSub && def.args[0].IsInt(0) || def.Code == OpShl) {
			return Layout{Assumed: true}
		}
		return Layout{Stride: w.Stride, Assumed: true}
	case mask.bits&low == 0:
		return Layout{Align: bits.TrailingZeros64(mask.bits), Assumed: !w.confined}
	case (mask.bits|uint64(w.Stride&-w.Stride-1))&low == low:
		return Layout{Stride: w.Stride, Align: w.Align, Assumed: !w.confined}
	}
	return dynamic
}

func shiftedLayout(w window, amount *Value) Layout {
	switch n := amount.bits; {
	case !amount.IsConst() || n >= 64:
	case int(n) >= w.bits:
		return Layout{Assumed: !w.confined}
	case w.Stride%(1<<n) == 0:
		return Layout{Stride: w.Stride >> n, Align: max(w.Align-int(n), 0), Assumed: !w.confined}
	}
	return dynamic
}

func (a *Analysis) dividedLayout(code Opcode, w window, divisor *Value) Layout {
	n, constant := divisor.Int()
	if w.Stride != 1 || constant && n < int64(a.Lanes) {
		return dynamic
	}
	if code == OpSRem || code == OpURem {
		return Layout{Stride: 1, Assumed: true}
	}
	return Layout{Assumed: code != OpUDiv || !w.confined || !constant || n%int64(a.Lanes) != 0}
}

// comparedLayout finds comparisons with a bound that cannot fall between two lanes.
func (a *Analysis) comparedLayout(predicate Kind, w window, bound *Value) Layout {
	align := 0
	switch predicate {
	case SLT, ULT, SGE, UGE:
		align = a.Of(bound).Layout.Align
	case SLE, ULE, SGT, UGT:
		if bound.IsConst() {
			align = bits.TrailingZeros64(bound.bits + 1)
		}
	}
	if w.confined && align >= w.bits {
		return Layout{}
	}
	return dynamic
}
