package parallel

import "math"

var combiningOpcodes = map[Kind]Opcode{
	Add: OpAdd, Mul: OpMul, SMin: OpSMin, SMax: OpSMax, UMin: OpUMin, UMax: OpUMax, And: OpAnd, Or: OpOr, Xor: OpXor,
	FAdd: OpFAdd, FMul: OpFMul,
}

// Combiner returns the kind of reduction that op is one step of, or "".
func (op *Op) Combiner() Kind {
	if op.Code == OpMath && (op.Kind == FMin || op.Kind == FMax) {
		return op.Kind
	}
	for _, kind := range reductionKinds {
		if combiningOpcodes[kind] == op.Code {
			return kind
		}
	}
	return ""
}

// Identity returns the constant that changes nothing when combined by kind, or nil if the kind is no reduction.
// The type has at most 64 bits.
func Identity(kind Kind, t Type) *Value {
	top := uint64(1) << (t.Bits - 1)
	switch kind {
	case Add, Or, Xor, UMax:
		return Const(t, 0)
	case Mul:
		return Const(t, 1)
	case And, UMin:
		return ConstInt(t, -1)
	case SMin:
		return Const(t, top-1)
	case SMax, FAdd: // the lowest integer, and -0
		return Const(t, top)
	case FMul:
		return ConstFloat(t, 1)
	case FMin, FMax:
		return ConstFloat(t, math.NaN())
	}
	return nil
}

// Combine applies a kind of reduction to two values.
func (b *Builder) Combine(kind Kind, x, y *Value) *Value {
	if code, ok := combiningOpcodes[kind]; ok {
		return b.Binary(code, x, y)
	}
	return b.Math(kind, x, y)
}

// Reduce combines the lanes of a vector.
func (b *Builder) Reduce(kind Kind, v *Value) *Value {
	return b.Value(OpReduce, Attrs{Kind: kind}, v.Type.Elem(), v)
}
