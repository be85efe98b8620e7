package array

import "math/bits"

// Generate returns count elements of one type of number. pattern gives the number at each index.
func Generate(e Element, count int, pattern func(index int) Number) Source {
	size := e.Fields[0].Type.Size
	return Source{e, []int{count}, func(visit func(int, []byte)) error {
		return e.inRuns(count, func(first int, run []byte) error {
			for index := first * len(e.Fields); len(run) > 0; index, run = index+1, run[size:] {
				pattern(index).Store(run)
			}
			return nil
		}, visit)
	}}
}

// Repeat returns count copies of an array of one element.
func Repeat(value Array, count int) Source {
	return Source{value.Element, []int{count}, func(visit func(int, []byte)) error {
		return value.inRuns(count, func(first int, run []byte) error {
			for at := 0; first == 0 && at < len(run); { // later runs reuse the memory
				at += copy(run[at:], value.Data)
			}
			return nil
		}, visit)
	}}
}

// Iota is the pattern in which each element is its index, wrapped or rounded to fit. Imaginary parts are 0.
func Iota(e Element) func(int) Number {
	t := e.Fields[0].Type
	return func(i int) Number {
		switch {
		case e.Complex:
			return t.round(float64(i / 2 * (1 - i%2)))
		case t.IsFloat():
			return t.round(float64(i))
		case t.Class == Bool:
			return Number{t, uint64(i % 2)}
		}
		return t.wrap(uint64(i))
	}
}

// Random is the pattern that spreads numbers evenly between two bounds, both included. Stored references depend on
// these values, so they must never change.
func Random(seed uint64, least, greatest Number) func(int) Number {
	t := least.Type
	return func(i int) Number {
		r := splitMix64(seed, i)
		if t.IsFloat() {
			u := float64(r>>11) / (1 << 53)
			return t.round(float64((1-u)*least.float()) + float64(u*greatest.float())) // the conversions forbid fusing
		}
		if choices := greatest.bits - least.bits + 1; choices != 0 {
			r, _ = bits.Mul64(r, choices)
		}
		return t.wrap(least.bits + r)
	}
}

// splitMix64 returns one output of the generator of Steele, Lea and Flood.
func splitMix64(seed uint64, i int) uint64 {
	z := seed + uint64(i+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
