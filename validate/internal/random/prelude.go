package random

import (
	_ "embed"
	"math"
	"math/bits"
	"slices"

	"gpu2cpu/validate/internal/half"
)

// Prelude goes once before the Source of any number of cases.
//
//go:embed prelude.cuh
var Prelude string

// call gives the meaning of CUDA's functions and the prelude's. The first argument is a.
func (e *evaluator) call(x *expr, a uint64, t int) uint64 {
	switch x.name {
	case "__popc":
		return uint64(bits.OnesCount32(uint32(a)))
	case "__clz":
		return uint64(bits.LeadingZeros32(uint32(a)))
	case "__brev":
		return uint64(bits.Reverse32(uint32(a)))
	case "__umulhi":
		return a * e.value(x.args[1], t) >> 32
	case "__umul64hi":
		high, _ := bits.Mul64(a, e.value(x.args[1], t))
		return high
	case "fabs":
		return rounded(math.Abs(float(a)), x.typ)
	case "floor":
		return rounded(math.Floor(float(a)), x.typ)
	case "sqrt":
		e.exactMath = false
		return rounded(math.Sqrt(float(a)), x.typ)
	case "branch_out":
		return uint64(e.branchOut(uint32(a), e.value(x.args[1], t), t))
	case "via_record":
		return uint64(viaRecord(uint32(a), uint32(e.value(x.args[1], t))))
	case "via_pointer", "via_virtual":
		if e.value(x.args[1], t)&1 != 0 {
			return wrap(a+uint64(e.builtin(threadIdx, t)), u32)
		}
		return wrap(3*a+uint64(e.builtin(blockIdx, t)), u32)
	case "from_half_bits":
		return rounded(half.ToFloat(uint16(a)&0xbfff), f32)
	case "half_bits":
		return uint64(half.FromFloat(float(a)))
	}
	return rounded(e.inSixteenBits(x.name, float(a), float(e.value(x.args[1], t))), f32)
}

// inSixteenBits relies on a float64 having so many more digits that rounding twice does no harm.
func (e *evaluator) inSixteenBits(name string, x, y float64) float64 {
	h := func(x float64) float64 { return half.ToFloat(half.FromFloat(x)) }
	b := func(x float64) float64 {
		const digits = 8
		fraction, exponent := math.Frexp(x)
		if exponent < -100 {
			e.object("a bfloat16 is nearly subnormal")
		}
		return math.Ldexp(math.RoundToEven(math.Ldexp(fraction, digits)), exponent-digits)
	}
	switch name {
	case "half_add":
		return h(h(x) + h(y))
	case "half_mul":
		return h(h(x) * h(y))
	case "half_fma":
		return h(h(x)*h(y) + h(x))
	case "half2_mix":
		return h(h(h(x)-h(y)) + h(h(y)-1))
	case "bfloat_add":
		return b(b(x) + b(y))
	}
	return b(b(x) * b(y))
}

func viaRecord(x, y uint32) uint32 {
	tag, parts, whole := uint8(x), [3]uint16{1, 2, uint16(y)}, x
	var middles []uint16
	for range y % 3 {
		parts[tag%3] += uint16(x)
		tag, middles = tag+1, append(middles, parts[1])
	}
	for _, middle := range slices.Backward(middles) {
		whole = 3*whole + uint32(middle)
	}
	return whole + uint32(tag) + uint32(parts[0]) + uint32(parts[2])
}

func (e *evaluator) branchOut(x uint32, depth uint64, t int) uint32 {
	const deepest = 3
	if depth > deepest {
		e.object("calls nest too deep")
	}
	if depth == 0 {
		return x + uint32(e.builtin(threadIdx, t)+3*e.builtin(threadIdx+1, t)+5*e.builtin(threadIdx+2, t)+7*e.builtin(blockIdx, t))
	}
	return 3*e.branchOut(x+1, depth-1, t) ^ e.branchOut(x>>1, depth/2, t)>>1
}

// drain halves n elements, which start some way beyond an element, and returns a hash of what they were.
func (e *evaluator) drain(element *expr, t, beyond, n int) uint64 {
	if n > 1 {
		return wrap(3*e.drain(element, t, beyond, n/2)^e.drain(element, t, beyond+n/2, n-n/2)>>1, u32)
	}
	p := e.locateAfter(element, t, beyond)
	x := e.load(p, t)
	halved, _ := arithmetic(">>", x, 1, p.typ.promoted())
	e.store(p, t, halved)
	return wrap(x, u32)
}
