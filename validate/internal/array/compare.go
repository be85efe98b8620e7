package array

import (
	"bytes"
	"fmt"
	"math"
)

// Tolerance says how far an element may be from its reference. It passes if it is within ULP steps, or within
// Absolute + Relative × |reference|. A NaN matches only a NaN, and an infinity only itself.
type Tolerance struct {
	ULP                uint64
	Relative, Absolute float64
}

// Mismatch describes the elements that are out of tolerance.
type Mismatch struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	First Element `json:"first"`
	Worst Element `json:"worst"` // by absolute difference
}

// Element is one value and its reference.
type Element struct {
	Index int    `json:"index"`
	Got   string `json:"got"`
	Want  string `json:"want"`
}

func (e Element) String() string { return fmt.Sprintf("[%d]: got %s, want %s", e.Index, e.Got, e.Want) }

// Compare returns nil if two arrays of one type and length agree.
func Compare(got, want *Array, tolerance Tolerance) *Mismatch {
	if bytes.Equal(got.Data, want.Data) {
		return nil
	}
	count, first, worst, worstDistance := 0, 0, 0, -1.0
	for i := range want.Len() {
		distance, ok := tolerance.judge(got, want, i)
		if ok {
			continue
		}
		if count++; count == 1 {
			first = i
		}
		if distance > worstDistance {
			worst, worstDistance = i, distance
		}
	}
	if count == 0 {
		return nil
	}
	element := func(i int) Element { return Element{i, got.Format(i), want.Format(i)} }
	return &Mismatch{count, want.Len(), element(first), element(worst)}
}

func (t Tolerance) judge(got, want *Array, i int) (distance float64, ok bool) {
	x, y := got.float(i), want.float(i)
	if math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.Inf(1), x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	steps := max(got.rank(i), want.rank(i)) - min(got.rank(i), want.rank(i))
	if distance = float64(steps); want.Type.Class == Float {
		distance = math.Abs(x - y)
	}
	return distance, steps <= t.ULP || distance <= t.Absolute+t.Relative*math.Abs(y)
}

// rank numbers the values of a type in order. The two zeros of a float have one rank.
func (a *Array) rank(i int) uint64 {
	const middle = 1 << 63
	x, sign := a.bits(i), uint64(1)<<(8*a.Type.Size-1)
	switch {
	case a.Type.Class == Float && x&sign != 0:
		return middle - x&^sign
	case a.Type.Class == Float, a.Type.Class == Signed:
		return middle + x
	}
	return x
}
