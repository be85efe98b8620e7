package random

import (
	"cmp"
	"math"
)

func float(x uint64) float64 { return math.Float64frombits(x) }

func isWholeBelow(x uint64, limit float64) bool {
	return float(x) == math.Trunc(float(x)) && math.Abs(float(x)) < limit
}

func rounded(x float64, typ scalar) uint64 {
	if typ == f32 {
		x = float64(float32(x))
	}
	return math.Float64bits(x)
}

// wrap cuts an integer down to a type.
func wrap(x uint64, typ scalar) uint64 {
	unused := 64 - 8*typ.size()
	if typ.isSigned() {
		return uint64(int64(x<<unused) >> unused)
	}
	return x << unused >> unused
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// fitsInt is the range in which a float is converted to an integer. Outside it the result is 0.
func fitsInt(x float64) bool { return math.Abs(x) < 1<<30 }

func convert(x uint64, from, to scalar) uint64 {
	switch {
	case from.isFloat() && to.isFloat():
		return rounded(float(x), to)
	case from.isFloat() && fitsInt(float(x)):
		return wrap(uint64(int64(float(x))), to)
	case from.isFloat():
		return 0
	case to.isFloat() && from == u64:
		return nearest(x, to)
	case to.isFloat():
		return nearest(int64(x), to)
	}
	return wrap(x, to)
}

func nearest[T int64 | uint64](n T, typ scalar) uint64 {
	if typ == f32 {
		return math.Float64bits(float64(float32(n)))
	}
	return math.Float64bits(float64(n))
}

func order(a, b uint64, typ scalar) int {
	switch {
	case typ.isFloat():
		return cmp.Compare(float(a), float(b))
	case typ.isSigned():
		return cmp.Compare(int64(a), int64(b))
	}
	return cmp.Compare(a, b)
}

func compare(name string, a, b uint64, typ scalar) bool {
	sign := order(a, b, typ)
	switch name {
	case "<":
		return sign < 0
	case "<=":
		return sign <= 0
	case ">":
		return sign > 0
	case ">=":
		return sign >= 0
	case "==":
		return sign == 0
	}
	return sign != 0
}

// arithmetic returns a op b, and whether the plain C operator is sure to give that.
func arithmetic(name string, a, b uint64, typ scalar) (result uint64, plain bool) {
	if typ.isFloat() {
		return floatArithmetic(name, float(a), float(b), typ)
	}
	width := uint64(8 * typ.size())
	switch name {
	case "+":
		return unlessOverflowing(a+b, float64(int64(a))+float64(int64(b)), typ)
	case "-":
		return unlessOverflowing(a-b, float64(int64(a))-float64(int64(b)), typ)
	case "*":
		return unlessOverflowing(a*b, float64(int64(a))*float64(int64(b)), typ)
	case "/", "%":
		return divide(name, a, b, typ)
	case "<<":
		result, plain = unlessOverflowing(a<<(b%width), math.Ldexp(float64(a), int(b%width)), typ)
		return result, plain && b < width
	case ">>":
		if typ.isSigned() {
			return uint64(int64(a) >> (b % width)), b < width
		}
		return a >> (b % width), b < width
	case "&":
		return a & b, true
	case "|":
		return a | b, true
	case "^":
		return a ^ b, true
	}
	if (order(a, b, typ) < 0) == (name == "min") {
		return a, true
	}
	return b, true
}

// unlessOverflowing wraps a result, and says from its rough true value that it is well clear of signed overflow.
func unlessOverflowing(x uint64, roughly float64, typ scalar) (uint64, bool) {
	return wrap(x, typ), !typ.isSigned() || math.Abs(roughly) < 0.99*float64(uint64(1)<<(8*typ.size()-1))
}

// divide treats a divisor of 0 as 1.
func divide(name string, a, b uint64, typ scalar) (uint64, bool) {
	plain := b != 0 && (!typ.isSigned() || int64(b) != -1)
	b = max(b, 1)
	quotient := a / b
	if typ.isSigned() {
		quotient = uint64(int64(a) / int64(b))
	}
	if name == "%" {
		return wrap(a-quotient*b, typ), plain
	}
	return wrap(quotient, typ), plain
}

// floatArithmetic calls a product plain only if it is exact, since the compiler may fuse it with a sum.
func floatArithmetic(name string, a, b float64, typ scalar) (uint64, bool) {
	switch name {
	case "+":
		return rounded(a+b, typ), true
	case "-":
		return rounded(a-b, typ), true
	case "/":
		return rounded(a/b, typ), true
	}
	product := rounded(a*b, typ)
	return product, math.FMA(a, b, -float(product)) == 0
}
