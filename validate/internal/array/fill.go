package array

import "math/bits"

// Repeat sets every element to the one element of another array of the same type.
func (a *Array) Repeat(value *Array) {
	for i := range a.Len() {
		copy(a.element(i), value.Data)
	}
}

// Iota sets each element to its index, wrapped or rounded to fit.
func (a *Array) Iota() {
	for i := range a.Len() {
		switch a.Type.Class {
		case Float:
			a.setFloat(i, float64(i))
		case Bool:
			a.setBits(i, uint64(i%2))
		default:
			a.setBits(i, uint64(i))
		}
	}
}

// Randomise spreads the elements evenly between the two elements of bounds, both included. Stored references depend
// on these values, so they must never change.
func (a *Array) Randomise(seed uint64, bounds *Array) {
	for i := range a.Len() {
		r := splitMix64(seed, i)
		if a.Type.Class == Float {
			u := float64(r>>11) / (1 << 53)
			a.setFloat(i, float64((1-u)*bounds.float(0))+float64(u*bounds.float(1))) // the conversions forbid fusing
			continue
		}
		if choices := bounds.bits(1) - bounds.bits(0) + 1; choices != 0 {
			r, _ = bits.Mul64(r, choices)
		}
		a.setBits(i, bounds.bits(0)+r)
	}
}

// Ascends reports whether the first element is at most the second.
func (a *Array) Ascends() bool {
	switch a.Type.Class {
	case Float:
		return a.float(0) <= a.float(1)
	case Signed:
		return int64(a.bits(0)) <= int64(a.bits(1))
	}
	return a.bits(0) <= a.bits(1)
}

// splitMix64 returns one output of the generator of Steele, Lea and Flood.
func splitMix64(seed uint64, i int) uint64 {
	z := seed + uint64(i+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
