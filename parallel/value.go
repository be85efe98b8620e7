package parallel

import "math"

// Value is an op's result, a region's argument, a constant or undef.
// Constants and undef belong to no function and keep no list of uses.
type Value struct {
	Type Type

	def    *Op
	region *Region
	index  int
	undef  bool
	bits   uint64
	uses   []Use
}

// Use is one operand slot of one op.
type Use struct {
	Op   *Op
	Slot int
}

// Const returns the constant with the given bits, in every lane if t is a vector.
// The bits are truncated to a narrower type and sign-extended to a wider one.
func Const(t Type, bits uint64) *Value {
	if t.Bits < 64 {
		bits &= 1<<t.Bits - 1
	}
	return &Value{Type: t, bits: bits}
}

// ConstInt returns an integer or pointer constant.
func ConstInt(t Type, n int64) *Value { return Const(t, uint64(n)) }

// ConstFloat returns the constant of a floating-point type that is nearest to x.
func ConstFloat(t Type, x float64) *Value {
	if t.Bits == 32 {
		return Const(t, uint64(math.Float32bits(float32(x))))
	}
	return Const(t, math.Float64bits(x))
}

// Bool returns an i1 constant.
func Bool(truth bool) *Value {
	if truth {
		return Const(I1, 1)
	}
	return Const(I1, 0)
}

// Undef returns a value whose bits are unspecified. It is harmless to compute with.
func Undef(t Type) *Value { return &Value{Type: t, undef: true} }

// Def returns the op that v is a result of, or nil.
func (v *Value) Def() *Op { return v.def }

// DefinedBy returns the op that v is a result of if it has the given opcode, else nil.
func (v *Value) DefinedBy(code Opcode) *Op {
	if v.def != nil && v.def.Code == code {
		return v.def
	}
	return nil
}

// Region returns the region that declares v or holds its op. It is nil for constants and undef.
func (v *Value) Region() *Region {
	if v.def != nil {
		return v.def.parent
	}
	return v.region
}

// Index returns v's position among its op's results or its region's arguments.
func (v *Value) Index() int { return v.index }

// IsLiteral reports whether v is a constant or undef.
func (v *Value) IsLiteral() bool { return v.def == nil && v.region == nil }

// IsUndef reports whether v is undef.
func (v *Value) IsUndef() bool { return v.undef }

// IsConst reports whether v is a constant.
func (v *Value) IsConst() bool { return v.IsLiteral() && !v.undef }

// Bits returns the low 64 bits of a constant, zero-extended.
func (v *Value) Bits() uint64 { return v.bits }

// Int returns the sign-extended value of an integer or pointer constant.
func (v *Value) Int() (n int64, ok bool) {
	if !v.IsConst() || v.Type.Class == Float {
		return 0, false
	}
	unused := max(64-v.Type.Bits, 0)
	return int64(v.bits<<unused) >> unused, true
}

// IsInt reports whether v is the integer constant n. True as an i1 is -1.
func (v *Value) IsInt(n int64) bool {
	got, ok := v.Int()
	return ok && got == n
}

// Same reports whether v and w are one value, or equal literals.
func (v *Value) Same(w *Value) bool {
	return v == w || v.IsLiteral() && w.IsLiteral() && v.Type == w.Type && v.undef == w.undef && v.bits == w.bits
}

// Uses returns the operand slots that hold v. The slice is v's own, and changes as the IR is edited.
func (v *Value) Uses() []Use { return v.uses }

// ReplaceWith makes every user of v use w.
func (v *Value) ReplaceWith(w *Value) {
	for v != w && len(v.uses) > 0 {
		use := v.uses[len(v.uses)-1]
		use.Op.SetArg(use.Slot, w)
	}
}

// TypesOf returns the type of each value.
func TypesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}
