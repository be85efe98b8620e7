// Package half converts to and from 16-bit floats: IEEE 754's, and bfloat16.
package half

import "math"

// ToFloat returns the value of an IEEE half.
func ToFloat(half uint16) float64 {
	exponent, fraction := int(half>>10&31), float64(half&1023)
	var x float64
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent < 31:
		x = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	if half>>15 != 0 {
		return -x
	}
	return x
}

// FromFloat returns the nearest IEEE half, with ties to even.
func FromFloat(x float64) uint16 {
	const infinity, quietNaN, firstToOverflow = 0x7c00, 0x7e00, 65520
	sign := uint16(math.Float64bits(x)>>63) << 15
	switch x = math.Abs(x); {
	case math.IsNaN(x):
		return sign | quietNaN
	case x >= firstToOverflow:
		return sign | infinity
	}
	exponent := -14
	if x != 0 {
		exponent = max(math.Ilogb(x), exponent)
	}
	// The leading bit of the significand, and any carry out of it, count toward the exponent field.
	return sign | (uint16(exponent+14)<<10 + uint16(math.RoundToEven(math.Ldexp(x, 10-exponent))))
}

// BFloatToFloat returns the value of a bfloat16, which is the upper half of a float.
func BFloatToFloat(bfloat uint16) float64 { return float64(math.Float32frombits(uint32(bfloat) << 16)) }

// BFloatFromFloat returns the nearest bfloat16, with ties to even.
func BFloatFromFloat(x float64) uint16 {
	const quietNaN, fractionBits, leastExponent = 0x7fc0, 7, -126
	if math.IsNaN(x) {
		return quietNaN
	}
	if x != 0 && !math.IsInf(x, 0) {
		step := max(math.Ilogb(x), leastExponent) - fractionBits
		x = math.Ldexp(math.RoundToEven(math.Ldexp(x, -step)), step)
	}
	return uint16(math.Float32bits(float32(x)) >> 16)
}
