// Package array holds the typed contents of buffers: it reads and writes .npy files, generates values and compares
// them within tolerances.
package array

import (
	"fmt"
	"math"
	"strconv"

	"gpu2cpu/validate/internal/half"
)

// MaxBytes is the size of the largest array.
const MaxBytes = 1 << 30

// Class is the kind of an element, as NumPy's letter for it.
type Class byte

// The classes.
const (
	Signed   Class = 'i'
	Unsigned Class = 'u'
	Float    Class = 'f'
	Bool     Class = 'b'
)

// Type is the type of an element.
type Type struct {
	Class Class
	Size  int // in bytes
}

// Types lists every type.
var Types = []Type{
	{Signed, 1}, {Signed, 2}, {Signed, 4}, {Signed, 8}, {Unsigned, 1}, {Unsigned, 2}, {Unsigned, 4}, {Unsigned, 8},
	{Float, 2}, {Float, 4}, {Float, 8}, {Bool, 1},
}

func (t Type) String() string {
	if t.Class == Bool {
		return "bool"
	}
	return fmt.Sprintf("%c%d", t.Class, 8*t.Size)
}

// Range returns the least and the greatest value of a type that is not a float.
func (t Type) Range() (least int64, greatest uint64) {
	switch t.Class {
	case Bool:
		return 0, 1
	case Signed:
		return -1 << (8*t.Size - 1), 1<<(8*t.Size-1) - 1
	}
	return 0, 1<<(8*t.Size) - 1
}

// Array is little-endian elements in C order.
type Array struct {
	Type  Type
	Shape []int
	Data  []byte
}

// New returns a one-dimensional array of zeros.
func New(t Type, count int) *Array { return &Array{t, []int{count}, make([]byte, count*t.Size)} }

// With returns an array like a that holds other data.
func (a *Array) With(data []byte) *Array { return &Array{a.Type, a.Shape, data} }

// Len returns the number of elements.
func (a *Array) Len() int { return len(a.Data) / a.Type.Size }

func (a *Array) element(i int) []byte { return a.Data[i*a.Type.Size:][:a.Type.Size] }

// bits returns an element, sign-extended if it is a signed integer.
func (a *Array) bits(i int) uint64 {
	var x uint64
	for at, b := range a.element(i) {
		x |= uint64(b) << (8 * at)
	}
	if unused := 64 - 8*a.Type.Size; a.Type.Class == Signed {
		return uint64(int64(x<<unused) >> unused)
	}
	return x
}

func (a *Array) setBits(i int, x uint64) {
	for at := range a.Type.Size {
		a.element(i)[at] = byte(x >> (8 * at))
	}
}

func (a *Array) float(i int) float64 {
	switch x := a.bits(i); {
	case a.Type.Class == Signed:
		return float64(int64(x))
	case a.Type.Class != Float:
		return float64(x)
	case a.Type.Size == 2:
		return half.ToFloat(uint16(x))
	case a.Type.Size == 4:
		return float64(math.Float32frombits(uint32(x)))
	default:
		return math.Float64frombits(x)
	}
}

func (a *Array) setFloat(i int, x float64) {
	switch a.Type.Size {
	case 2:
		a.setBits(i, uint64(half.FromFloat(x)))
	case 4:
		a.setBits(i, uint64(math.Float32bits(float32(x))))
	default:
		a.setBits(i, math.Float64bits(x))
	}
}

// Format spells an element with enough digits to tell it from its neighbours.
func (a *Array) Format(i int) string {
	switch a.Type.Class {
	case Float:
		return strconv.FormatFloat(a.float(i), 'g', -1, max(8*a.Type.Size, 32))
	case Signed:
		return strconv.FormatInt(int64(a.bits(i)), 10)
	}
	return strconv.FormatUint(a.bits(i), 10)
}

// Set stores an int64, a float64 or a bool, unless the type cannot hold it. Floats are rounded.
func (a *Array) Set(i int, value any) error {
	least, greatest := a.Type.Range()
	switch x := value.(type) {
	case bool:
		if a.Type.Class == Float || a.Type.Size > 1 {
			return fmt.Errorf("want a number of type %s, not %v", a.Type, x)
		}
		if a.setBits(i, 0); x {
			a.setBits(i, 1)
		}
	case int64:
		if a.Type.Class == Float {
			return a.Set(i, float64(x))
		}
		if x < least || x > 0 && uint64(x) > greatest {
			return fmt.Errorf("%d does not fit in %s", x, a.Type)
		}
		a.setBits(i, uint64(x))
	case float64:
		if a.Type.Class != Float {
			return fmt.Errorf("want an integer of type %s, not the float %v", a.Type, x)
		}
		if a.setFloat(i, x); math.IsInf(a.float(i), 0) && !math.IsInf(x, 0) {
			return fmt.Errorf("%v does not fit in %s", x, a.Type)
		}
	default:
		return fmt.Errorf("want a number of type %s", a.Type)
	}
	return nil
}
