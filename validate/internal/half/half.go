// Package half converts to and from IEEE 754's 16-bit floats.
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
