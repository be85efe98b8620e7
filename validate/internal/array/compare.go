package array

import (
	"bytes"
	"fmt"
	"math"
)

// Tolerance says how far a number may be from its reference. It passes if it is within ULP steps of the reference,
// rounded to its own type, or within Absolute + Relative × |reference|. A NaN matches only a NaN, and an infinity
// only itself.
type Tolerance struct {
	ULP                uint64
	Relative, Absolute float64
}

// Mismatch describes the numbers that are out of tolerance.
type Mismatch struct {
	Count int        `json:"count"`
	Of    int        `json:"of"`
	First Difference `json:"first"`
	Worst Difference `json:"worst"` // by absolute difference
}

// Difference is one number and its reference.
type Difference struct {
	Index int    `json:"index"`
	Got   string `json:"got"`
	Want  string `json:"want"`
}

func (d Difference) String() string {
	return fmt.Sprintf("[%d]: got %s, want %s", d.Index, d.Got, d.Want)
}

// Comparable reports whether want can be the reference of got: it has as many numbers, and each has the same type, or
// differs only in sign, or is wider.
func Comparable(got, want Source) bool {
	for i := range min(len(got.Fields)*len(want.Fields), max(got.Len(), 1)) {
		g, w := got.Fields[i%len(got.Fields)].Type, want.Fields[i%len(want.Fields)].Type
		if g != w && w.Size <= g.Size && (w.Size < g.Size || g.IsFloat() || w.IsFloat()) {
			return false
		}
	}
	return got.Len() == want.Len()
}

// Compare returns nil if an array agrees with a Comparable reference.
func Compare(got Array, want Source, tolerance Tolerance) (*Mismatch, error) {
	m, worstDistance, alike := &Mismatch{Of: got.Len()}, -1.0, got.Equal(want.Element)
	var first, worst struct {
		index int
		want  Number
	}
	err := want.Runs(func(element int, run []byte) {
		if alike && bytes.Equal(got.Data[element*got.Size:][:len(run)], run) {
			return
		}
		part := Array{want.Element, run}
		for i := range part.Len() {
			index, reference := element*len(want.Fields)+i, part.At(i)
			distance, ok := tolerance.judge(got.At(index), reference)
			if ok {
				continue
			}
			if m.Count++; m.Count == 1 || index < first.index {
				first.index, first.want = index, reference
			}
			if distance > worstDistance || distance == worstDistance && index < worst.index {
				worst.index, worst.want, worstDistance = index, reference, distance
			}
		}
	})
	if err != nil || m.Count == 0 {
		return nil, err
	}
	m.First = Difference{first.index, got.At(first.index).String(), first.want.String()}
	m.Worst = Difference{worst.index, got.At(worst.index).String(), worst.want.String()}
	return m, nil
}

func (t Tolerance) judge(got, want Number) (distance float64, ok bool) {
	x, y := got.float(), want.float()
	if math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.Inf(1), x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	switch distance = math.Abs(x - y); {
	case got.Type.IsFloat():
		a, b := got.rank(), got.Type.round(y).rank()
		ok = max(a, b)-min(a, b) <= t.ULP
	case want.Type.IsFloat():
		ok = distance <= float64(t.ULP)
	default:
		steps := integerDistance(got, want)
		distance, ok = float64(steps), steps <= t.ULP
	}
	return distance, ok || distance <= t.Absolute+t.Relative*math.Abs(y)
}
