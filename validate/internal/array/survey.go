package array

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Index returns where a number is in the array's own shape, such as "[2, 5].x".
func (s Source) Index(number int) string {
	text := spellRanges(s.coordinates(number/len(s.Fields)), nil)
	switch field := number % len(s.Fields); {
	case s.Complex:
		return text + []string{".real", ".imag"}[field]
	case s.IsRecord():
		return text + "." + s.Fields[field].Name
	}
	return text
}

func (s Source) coordinates(element int) []int {
	at := make([]int, max(len(s.Shape), 1))
	for axis, size := range slices.Backward(s.Shape) {
		at[axis], element = element%size, element/size
	}
	return at
}

func spellRanges(least, greatest []int) string {
	var axes []string
	for axis, from := range least {
		if axes = append(axes, fmt.Sprint(from)); greatest != nil && greatest[axis] > from {
			axes[axis] += fmt.Sprint("..", greatest[axis])
		}
	}
	return "[" + strings.Join(axes, ", ") + "]"
}

// Survey says where the wrong numbers of an array lie.
type Survey struct {
	Shape []int `json:"shape"`
	// Within holds the least and the greatest index along each axis, such as "[0..63, 32]".
	Within string `json:"within"`
	// Unchanged counts those that are as they were before the launch.
	Unchanged int  `json:"unchanged"`
	Map       *Map `json:"-"`
}

// Map is a small picture of an array whose elements are in rows. Each cell has the greatest error of some of them.
type Map struct {
	Rows, Columns         int // of elements
	CellHeight, CellWidth int
	Height, Width         int     // in cells
	Cells                 []uint8 // one of the constants, or a level between them
	Least, Greatest       float64 // the errors at the lowest and highest levels, between which the scale is logarithmic
}

// What a cell of a Map shows.
const (
	Right        = 0
	LowestLevel  = 1
	HighestLevel = 253
	NotFinite    = 254 // a NaN or an infinity, on one side alone
	PastTheEnd   = 255
)

// Examine looks at an array that Compare has found wrong. An array with one axis is drawn in rows of the given length.
func Examine(got Array, initial, want Source, tolerance Tolerance, rowLength int) (Survey, error) {
	layout := LayoutOf(initial, want)
	if len(layout.Shape) > 1 {
		rowLength = layout.Shape[len(layout.Shape)-1]
	}
	picture := newMap(layout.Count(), rowLength)
	errors, wrong := make([]float64, picture.Height*picture.Width), make([]uint64, got.Len()/64+1)
	var least, greatest []int
	err := eachMismatch(got, want, tolerance, func(index int, _ Number, distance float64) {
		element := index / len(layout.Fields)
		cell := picture.cellOf(element)
		errors[cell] = max(errors[cell], distance, math.SmallestNonzeroFloat64)
		wrong[index/64] |= 1 << (index % 64)
		at := layout.coordinates(element)
		if least == nil {
			least, greatest = at, slices.Clone(at)
		}
		for axis, i := range at {
			least[axis], greatest[axis] = min(least[axis], i), max(greatest[axis], i)
		}
	})
	if err != nil {
		return Survey{}, err
	}
	picture.fill(errors, layout.Count())
	s := Survey{Shape: layout.Shape, Within: spellRanges(least, greatest), Map: picture}
	_, _, err = initial.Find(func(index int, before Number) bool {
		if wrong[index/64]>>(index%64)&1 != 0 && got.At(index).bits == before.bits {
			s.Unchanged++
		}
		return false
	})
	return s, err
}

// LayoutOf returns the array whose shape says more: a buffer, or its reference.
func LayoutOf(buffer, reference Source) Source {
	if len(reference.Shape) > len(buffer.Shape) {
		return reference
	}
	return buffer
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func newMap(count, rowLength int) *Map {
	const maxCells = 256 // along each side
	m := &Map{Columns: min(rowLength, count)}
	m.Rows = ceilDiv(count, m.Columns)
	m.CellHeight, m.CellWidth = ceilDiv(m.Rows, maxCells), ceilDiv(m.Columns, maxCells)
	m.Height, m.Width = ceilDiv(m.Rows, m.CellHeight), ceilDiv(m.Columns, m.CellWidth)
	return m
}

func (m *Map) cellOf(element int) int {
	return element/m.Columns/m.CellHeight*m.Width + element%m.Columns/m.CellWidth
}

func (m *Map) fill(errors []float64, count int) {
	if finite := slices.DeleteFunc(slices.Clone(errors), func(e float64) bool { return e == 0 || math.IsInf(e, 0) }); len(finite) > 0 {
		m.Least, m.Greatest = slices.Min(finite), slices.Max(finite)
	}
	span := math.Log(m.Greatest) - math.Log(m.Least)
	m.Cells = make([]uint8, len(errors))
	for cell, e := range errors {
		switch first := cell/m.Width*m.CellHeight*m.Columns + cell%m.Width*m.CellWidth; {
		case first >= count:
			m.Cells[cell] = PastTheEnd
		case e == 0:
		case math.IsInf(e, 0):
			m.Cells[cell] = NotFinite
		case span == 0:
			m.Cells[cell] = HighestLevel
		default:
			m.Cells[cell] = LowestLevel + uint8((math.Log(e)-math.Log(m.Least))/span*(HighestLevel-LowestLevel))
		}
	}
}
