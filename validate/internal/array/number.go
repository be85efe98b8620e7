package array

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"gpu2cpu/validate/internal/half"
)

// Class is the kind of a number, as NumPy's letter for it.
type Class byte

// The classes. NumPy has no bfloat16 of its own, and saves that of ml_dtypes as two void bytes.
const (
	Signed   Class = 'i'
	Unsigned Class = 'u'
	Float    Class = 'f'
	BFloat   Class = 'V'
	Bool     Class = 'b'
)

// Type is the type of a number.
type Type struct {
	Class Class
	Size  int // in bytes
}

// Types lists every type.
var Types = []Type{
	{Signed, 1}, {Signed, 2}, {Signed, 4}, {Signed, 8}, {Unsigned, 1}, {Unsigned, 2}, {Unsigned, 4}, {Unsigned, 8},
	{Float, 2}, {BFloat, 2}, {Float, 4}, {Float, 8}, {Bool, 1},
}

// TypeNamed returns the type whose String is name.
func TypeNamed(name string) (Type, bool) {
	for _, t := range Types {
		if t.String() == name {
			return t, true
		}
	}
	return Type{}, false
}

func (t Type) String() string {
	switch t.Class {
	case Bool:
		return "bool"
	case BFloat:
		return "bf16"
	}
	return fmt.Sprintf("%c%d", t.Class, 8*t.Size)
}

// IsFloat reports whether the type is one of the floating-point ones.
func (t Type) IsFloat() bool { return t.Class == Float || t.Class == BFloat }

// Number is a value of a type.
type Number struct {
	Type Type
	bits uint64 // sign-extended if it is a signed integer
}

// Load reads a number from the start of data.
func (t Type) Load(data []byte) Number {
	var word [8]byte
	copy(word[:], data[:t.Size])
	return t.wrap(binary.LittleEndian.Uint64(word[:]))
}

// Store writes the number to the start of data.
func (n Number) Store(data []byte) {
	for at := range data[:n.Type.Size] {
		data[at] = byte(n.bits >> (8 * at))
	}
}

// wrap returns the number that has the low bits of x.
func (t Type) wrap(x uint64) Number {
	unused := 64 - 8*t.Size
	if t.Class == Signed {
		return Number{t, uint64(int64(x<<unused) >> unused)}
	}
	return Number{t, x << unused >> unused}
}

// round returns the float of this type that is nearest to x.
func (t Type) round(x float64) Number {
	switch {
	case t.Class == BFloat:
		return Number{t, uint64(half.BFloatFromFloat(x))}
	case t.Size == 2:
		return Number{t, uint64(half.FromFloat(x))}
	case t.Size == 4:
		return Number{t, uint64(math.Float32bits(float32(x)))}
	}
	return Number{t, math.Float64bits(x)}
}

func (n Number) float() float64 {
	switch t := n.Type; {
	case t.Class == Signed:
		return float64(int64(n.bits))
	case t.Class == BFloat:
		return half.BFloatToFloat(uint16(n.bits))
	case t.Class != Float:
		return float64(n.bits)
	case t.Size == 2:
		return half.ToFloat(uint16(n.bits))
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(n.bits)))
	}
	return math.Float64frombits(n.bits)
}

func (n Number) isNegativeInteger() bool { return n.Type.Class == Signed && int64(n.bits) < 0 }

// MeansTheSameAs reports whether the bytes of n, read as another type of their size, have the same value.
func (n Number) MeansTheSameAs(t Type) bool {
	switch other := t.wrap(n.bits); {
	case t.Size != n.Type.Size:
		return false
	case t == n.Type || n.bits == 0:
		return true
	case t.IsFloat() || n.Type.IsFloat():
		return false
	case t.Class == Bool:
		return n.bits == 1
	default:
		return !n.isNegativeInteger() && !other.isNegativeInteger()
	}
}

// AtMost compares two numbers of one type.
func (n Number) AtMost(other Number) bool {
	if n.Type.IsFloat() {
		return n.float() <= other.float()
	}
	return n.rank() <= other.rank()
}

// rank numbers the values of a type in order. The two zeros of a float have one rank.
func (n Number) rank() uint64 {
	const middle = 1 << 63
	switch sign := uint64(1) << (8*n.Type.Size - 1); {
	case n.Type.IsFloat() && n.bits&sign != 0:
		return middle - n.bits&^sign
	case n.Type.IsFloat(), n.Type.Class == Signed:
		return middle + n.bits
	}
	return n.bits
}

// String has enough digits to tell the number from its neighbours.
func (n Number) String() string {
	switch {
	case n.Type.IsFloat():
		return strconv.FormatFloat(n.float(), 'g', -1, max(8*n.Type.Size, 32))
	case n.Type.Class == Signed:
		return strconv.FormatInt(int64(n.bits), 10)
	}
	return strconv.FormatUint(n.bits, 10)
}

// Number converts an int64, a uint64, a float64 or a bool, unless the type cannot hold it. Floats are rounded.
func (t Type) Number(value any) (Number, error) {
	switch x := value.(type) {
	case bool:
		if t.IsFloat() || t.Size > 1 {
			return Number{Type: t}, fmt.Errorf("want a number of type %s, not %v", t, x)
		}
		if x {
			return Number{t, 1}, nil
		}
		return Number{t, 0}, nil
	case int64:
		return t.fromInteger(Number{Type{Signed, 8}, uint64(x)})
	case uint64:
		return t.fromInteger(Number{Type{Unsigned, 8}, x})
	case float64:
		if !t.IsFloat() {
			return Number{Type: t}, fmt.Errorf("want an integer of type %s, not the float %v", t, x)
		}
		if n := t.round(x); math.IsInf(x, 0) || !math.IsInf(n.float(), 0) {
			return n, nil
		}
		return Number{Type: t}, fmt.Errorf("%v does not fit in %s", x, t)
	}
	return Number{Type: t}, fmt.Errorf("want a number of type %s", t)
}

func (t Type) fromInteger(x Number) (Number, error) {
	if t.IsFloat() {
		return t.Number(x.float())
	}
	if n := t.wrap(x.bits); integerDistance(n, x) == 0 && (t.Class != Bool || x.bits <= 1) {
		return n, nil
	}
	return Number{Type: t}, fmt.Errorf("%s does not fit in %s", x, t)
}

// integerDistance returns how far apart two integers of any types are, or the greatest uint64 if that is less.
func integerDistance(a, b Number) uint64 {
	if a.isNegativeInteger() == b.isNegativeInteger() {
		return max(a.bits, b.bits) - min(a.bits, b.bits)
	}
	if a.isNegativeInteger() {
		a, b = b, a
	}
	if distance := a.bits - b.bits; distance > a.bits {
		return distance
	}
	return math.MaxUint64
}
