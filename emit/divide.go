package emit

import (
	"math/bits"

	"github.com/llir/llvm/ir/enum"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// No target divides vectors of integers, and scalar division is slow, so most divisions become multiplications.
// Where the divisor stays the same, LLVM moves the making of its reciprocal out of the loops.

func (f *function) divide(op *parallel.Op) ll.Value {
	t, x, y := op.Result().Type, f.arg(op, 0), f.arg(op, 1)
	signed := op.Code == parallel.OpSDiv || op.Code == parallel.OpSRem
	remainder := op.Code == parallel.OpSRem || op.Code == parallel.OpURem
	constant, known := f.knownInt(op.Arg(1))
	common := scalarOf(op.Arg(1))
	var quotient ll.Value
	switch {
	case t.Bits == 1 && remainder:
		return ll.Int(t, 0)
	case t.Bits == 1:
		return x
	case t.Bits == 64 && t.Lanes >= 4 && common != nil && f.e.Machine.Level >= 3 && bits.OnesCount64(uint64(constant)) != 1:
		y = f.nonzero(f.value(common))
		quotient, y = f.divideWide(x, y, signed), f.Splat(y, t.Lanes)
	case known && constant != 0 && (constant != -1 || !signed):
		return f.binary(op.Code, x, y)
	case t.Bits <= 32 && common != nil && f.distributed() && (t.IsVector() || facts.IsLaunchConstant(common)):
		y = f.nonzero(f.value(common))
		quotient, y = f.timesReciprocal(x, y, signed), f.spread(y, t)
	case t.Bits <= 32 && t.Lanes >= 2:
		y = f.safeDivisor(x, y, signed)
		quotient = f.divideAsFloats(x, y, signed)
	default:
		return f.binary(op.Code, x, f.safeDivisor(x, y, signed))
	}
	if remainder {
		return f.NewSub(x, f.NewMul(quotient, y))
	}
	return quotient
}

func (f *function) spread(scalar ll.Value, like parallel.Type) ll.Value {
	if like.IsVector() {
		return f.Splat(scalar, like.Lanes)
	}
	return scalar
}

func (f *function) nonzero(y ll.Value) ll.Value {
	t := ll.TypeOf(y)
	return f.NewSelect(f.ICmp(enum.IPredEQ, y, ll.Int(t, 0)), ll.Int(t, 1), y)
}

// safeDivisor puts 1 in place of a divisor that would trap.
func (f *function) safeDivisor(x, y ll.Value, signed bool) ll.Value {
	if !signed {
		return f.nonzero(y)
	}
	t := ll.TypeOf(x)
	overflows := f.NewAnd(f.ICmp(enum.IPredEQ, x, ll.SignedMin(t)), f.ICmp(enum.IPredEQ, y, ll.Int(t, -1)))
	return f.NewSelect(overflows, ll.Int(t, 1), f.nonzero(y))
}

func (f *function) toFloat(x ll.Value, to parallel.Type, signed bool) ll.Value {
	if signed {
		return f.NewSIToFP(x, ll.Type(to))
	}
	return f.NewUIToFP(x, ll.Type(to))
}

func (f *function) toInteger(x ll.Value, to parallel.Type, signed bool) ll.Value {
	if signed {
		return f.NewFPToSI(x, ll.Type(to))
	}
	return f.NewFPToUI(x, ll.Type(to))
}

// divideAsFloats relies on the significand being wider than the integers, so that a quotient that is not whole
// cannot round up to one that is.
func (f *function) divideAsFloats(x, y ll.Value, signed bool) ll.Value {
	t := ll.TypeOf(x)
	float := parallel.F64.Vector(t.Lanes)
	if t.Bits <= 16 {
		float = parallel.F32.Vector(t.Lanes)
	}
	return f.toInteger(f.NewFDiv(f.toFloat(x, float, signed), f.toFloat(y, float, signed)), t, signed)
}

// timesReciprocal divides by a scalar of at most 32 bits. The reciprocal is a little too large: enough to lift a whole
// quotient clear of rounding, and too little to lift any other to the next whole number. It takes the divisor's
// magnitude, since a quotient that overflows must wrap.
func (f *function) timesReciprocal(x, y ll.Value, signed bool) ll.Value {
	t := ll.TypeOf(x)
	float := parallel.F64.Vector(t.Lanes)
	reciprocal := f.NewFDiv(ll.Float(parallel.F64, 1+0x1p-40), f.Intrinsic("fabs", f.toFloat(y, parallel.F64, signed)))
	quotient := f.toInteger(f.NewFMul(f.toFloat(x, float, signed), f.spread(reciprocal, t)), t, signed)
	if signed {
		return f.negatedWhere(f.spread(f.signOf(y), t), quotient)
	}
	return quotient
}

// signOf returns -1 where x is negative, and otherwise 0.
func (f *function) signOf(x ll.Value) ll.Value {
	t := ll.TypeOf(x)
	return f.NewAShr(x, ll.Int(t, int64(t.Bits-1)))
}

func (f *function) negatedWhere(sign, x ll.Value) ll.Value { return f.NewSub(f.NewXor(x, sign), sign) }

// divideWide divides 64-bit lanes by a scalar, as Barrett does: the estimate is right, or one too small.
func (f *function) divideWide(x, y ll.Value, signed bool) ll.Value {
	t := ll.TypeOf(x)
	if signed {
		xSign, ySign := f.signOf(x), f.signOf(y)
		quotient := f.divideWide(f.negatedWhere(xSign, x), f.negatedWhere(ySign, y), false)
		return f.negatedWhere(f.NewXor(xSign, f.Splat(ySign, t.Lanes)), quotient)
	}
	divisor := f.Splat(y, t.Lanes)
	estimate := f.highProduct(x, f.Splat(f.NewUDiv(ll.I64(-1), y), t.Lanes))
	short := f.ICmp(enum.IPredUGE, f.NewSub(x, f.NewMul(estimate, divisor)), divisor)
	return f.NewAdd(estimate, f.Unsigned(short, 64))
}

// highProduct returns the upper half of a product of 64-bit lanes, from products of their 32-bit halves.
func (f *function) highProduct(x, y ll.Value) ll.Value {
	t := ll.TypeOf(x)
	low := func(v ll.Value) ll.Value { return f.NewAnd(v, ll.Int(t, 1<<32-1)) }
	high := func(v ll.Value) ll.Value { return f.NewLShr(v, ll.Int(t, 32)) }
	first := f.NewAdd(f.NewMul(high(x), low(y)), high(f.NewMul(low(x), low(y))))
	second := f.NewAdd(f.NewMul(low(x), high(y)), low(first))
	return f.NewAdd(f.NewMul(high(x), high(y)), f.NewAdd(high(first), high(second)))
}
