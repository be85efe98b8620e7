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
	Index int    `json:"index"` // among the numbers
	At    string `json:"at"`    // in the array's own shape
	Got   string `json:"got"`
	Want  string `json:"want"`
	Error string `json:"error,omitempty"` // how far apart they are, if both are finite
}

func (d Difference) String() string {
	text := fmt.Sprintf("%s: got %s, want %s", d.At, d.Got, d.Want)
	if d.Error != "" {
		text += "; off by " + d.Error
	}
	return text
}

func describe(index int, layout Source, got, want Number) Difference {
	const fewSteps = 1 << 16
	d := Difference{Index: index, At: layout.Index(index), Got: got.String(), Want: want.String()}
	distance, _ := Tolerance{}.judge(got, want)
	switch {
	case math.IsInf(distance, 0):
	case !got.Type.IsFloat() && !want.Type.IsFloat():
		d.Error = fmt.Sprint(integerDistance(got, want))
	case want.float() == 0:
		d.Error = fmt.Sprintf("%.3g", distance)
	case got.Type.IsFloat() && got.stepsTo(want) < fewSteps:
		d.Error = fmt.Sprintf("%.3g (relative %.2g, %d ulp)", distance, distance/math.Abs(want.float()), got.stepsTo(want))
	default:
		d.Error = fmt.Sprintf("%.3g (relative %.2g)", distance, distance/math.Abs(want.float()))
	}
	return d
}

// stepsTo counts the values of a float's type between it and another number, rounded to that type.
func (n Number) stepsTo(other Number) uint64 {
	a, b := n.rank(), n.Type.round(other.float()).rank()
	return max(a, b) - min(a, b)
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

// Compare returns nil if an array agrees with a Comparable reference. The layout gives indices their shape.
func Compare(got Array, layout, want Source, tolerance Tolerance) (*Mismatch, error) {
	m, worstDistance := &Mismatch{Of: got.Len()}, -1.0
	var first, worst struct {
		index int
		want  Number
	}
	err := eachMismatch(got, want, tolerance, func(index int, reference Number, distance float64) {
		if m.Count++; m.Count == 1 || index < first.index {
			first.index, first.want = index, reference
		}
		if distance > worstDistance || distance == worstDistance && index < worst.index {
			worst.index, worst.want, worstDistance = index, reference, distance
		}
	})
	if err != nil || m.Count == 0 {
		return nil, err
	}
	m.First = describe(first.index, layout, got.At(first.index), first.want)
	m.Worst = describe(worst.index, layout, got.At(worst.index), worst.want)
	return m, nil
}

// eachMismatch visits the numbers that are out of tolerance, in any order.
func eachMismatch(got Array, want Source, tolerance Tolerance, visit func(index int, reference Number, distance float64)) error {
	alike := got.Equal(want.Element)
	return want.Runs(func(element int, run []byte) {
		if alike && bytes.Equal(got.Data[element*got.Size:][:len(run)], run) {
			return
		}
		part := Array{want.Element, run}
		for i := range part.Len() {
			index, reference := element*len(want.Fields)+i, part.At(i)
			if distance, ok := tolerance.judge(got.At(index), reference); !ok {
				visit(index, reference, distance)
			}
		}
	})
}

func (t Tolerance) judge(got, want Number) (distance float64, ok bool) {
	x, y := got.float(), want.float()
	if math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.Inf(1), x == y || math.IsNaN(x) && math.IsNaN(y)
	}
	switch distance = math.Abs(x - y); {
	case got.Type.IsFloat():
		ok = got.stepsTo(want) <= t.ULP
	case want.Type.IsFloat():
		ok = distance <= float64(t.ULP)
	default:
		steps := integerDistance(got, want)
		distance, ok = float64(steps), steps <= t.ULP
	}
	return distance, ok || distance <= t.Absolute+t.Relative*math.Abs(y)
}
