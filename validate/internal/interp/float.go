package interp

import (
	"math"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/half"
)

// Floats of both widths are computed as float64. For an f32 sum, product, quotient or square root, rounding twice
// gives the same as rounding once.

func toFloat(x uint64, width int) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func fromFloat(x float64, width int) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func binaryFloat(width int, f func(a, b float64) float64) laneFunc {
	return func(a, b, _ uint64) uint64 { return fromFloat(f(toFloat(a, width), toFloat(b, width)), width) }
}

func floatFunc(op *parallel.Op, from, to int) laneFunc {
	switch op.Code {
	case parallel.OpFAdd:
		return binaryFloat(to, func(a, b float64) float64 { return a + b })
	case parallel.OpFSub:
		return binaryFloat(to, func(a, b float64) float64 { return a - b })
	case parallel.OpFMul:
		return binaryFloat(to, func(a, b float64) float64 { return a * b })
	case parallel.OpFDiv:
		return binaryFloat(to, func(a, b float64) float64 { return a / b })
	case parallel.OpFNeg:
		return func(x, _, _ uint64) uint64 { return x ^ 1<<(to-1) }
	case parallel.OpFCmp:
		r, unordered := relationOf(op.Kind), op.Kind[0] == 'u'
		return func(a, b, _ uint64) uint64 {
			x, y := toFloat(a, from), toFloat(b, from)
			return bit(holds(r, x, y) || unordered && (math.IsNaN(x) || math.IsNaN(y)))
		}
	case parallel.OpFPTrunc, parallel.OpFPExt:
		return func(x, _, _ uint64) uint64 { return fromFloat(toFloat(x, from), to) }
	case parallel.OpFPToSI, parallel.OpFPToUI:
		return func(x, _, _ uint64) uint64 { return saturate(toFloat(x, from), from, to, op.Code == parallel.OpFPToSI) }
	case parallel.OpSIToFP:
		return func(x, _, _ uint64) uint64 { return nearestFloat(signed(x, from), to) }
	case parallel.OpUIToFP:
		return func(x, _, _ uint64) uint64 { return nearestFloat(x, to) }
	}
	return nil
}

func nearestFloat[T int64 | uint64](n T, width int) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(n)))
	}
	return math.Float64bits(float64(n))
}

func saturate(x float64, from, to int, isSigned bool) uint64 {
	top := uint64(1) << (to - 1)
	switch {
	case math.IsNaN(x) && from == 32 && to <= 32:
		return 0
	case math.IsNaN(x), isSigned && x <= -float64(top):
		return top
	case isSigned && x >= float64(top):
		return top - 1
	case isSigned:
		return uint64(int64(x))
	case x <= 0:
		return 0
	case x >= 2*float64(top):
		return ones(to)
	}
	return uint64(x)
}

var unaryMath = map[parallel.Kind]func(float64) float64{
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "rsqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
	"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "rint": math.RoundToEven, "round": math.Round,
	"exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "exp10": func(x float64) float64 { return math.Pow(10, x) },
	"log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"sinpi": sinPi, "cospi": func(x float64) float64 { return sinPi(0.5 - math.Abs(math.Remainder(x, 2))) },
	"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
	"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma,
	"lgamma": func(x float64) float64 { y, _ := math.Lgamma(x); return y },
	"j0":     math.J0, "j1": math.J1, "y0": math.Y0, "y1": math.Y1,
}

var binaryMath = map[parallel.Kind]func(a, b float64) float64{
	parallel.FMin: ignoringNaN(math.Min), parallel.FMax: ignoringNaN(math.Max),
	"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot, "fmod": math.Mod, "remainder": math.Remainder,
}

func sinPi(x float64) float64 {
	turn := math.Remainder(x, 2)
	return math.Copysign(math.Sin(math.Pi*min(math.Abs(turn), 1-math.Abs(turn))), turn)
}

func ignoringNaN(f func(a, b float64) float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		switch {
		case math.IsNaN(a):
			return b
		case math.IsNaN(b):
			return a
		}
		return f(a, b)
	}
}

func mathFunc(kind parallel.Kind, width int, fuse bool) laneFunc {
	sign := uint64(1) << (width - 1)
	switch {
	case kind == "fabs":
		return func(x, _, _ uint64) uint64 { return x &^ sign }
	case kind == "copysign":
		return func(x, y, _ uint64) uint64 { return x&^sign | y&sign }
	case kind == parallel.HalfToFloat:
		return func(x, _, _ uint64) uint64 { return fromFloat(half.ToFloat(uint16(x)), 32) }
	case kind == parallel.FloatToHalf:
		return func(x, _, _ uint64) uint64 { return uint64(half.FromFloat(toFloat(x, 32))) }
	case kind == parallel.FMA, kind == parallel.MulAdd && fuse:
		return func(a, b, c uint64) uint64 {
			return fma(toFloat(a, width), toFloat(b, width), toFloat(c, width), width)
		}
	case kind == parallel.MulAdd:
		return func(a, b, c uint64) uint64 {
			return combine(parallel.FAdd, width, combine(parallel.FMul, width, a, b), c)
		}
	case unaryMath[kind] != nil:
		f := unaryMath[kind]
		return func(x, _, _ uint64) uint64 { return fromFloat(f(toFloat(x, width)), width) }
	case binaryMath[kind] != nil:
		return binaryFloat(width, binaryMath[kind])
	}
	return nil
}

func fma(a, b, c float64, width int) uint64 {
	sum := math.FMA(a, b, c)
	if width == 32 {
		// The product is exact. Rounding the sum to odd keeps the second rounding from being swayed by the first.
		product := float64(a * b)
		part := sum - product
		lost := (product - (sum - part)) + (c - part)
		if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
			sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
		}
	}
	return fromFloat(sum, width)
}
