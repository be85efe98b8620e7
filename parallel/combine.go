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

// Splat puts a scalar in each of the lanes.
func (b *Builder) Splat(v *Value, lanes int) *Value {
	if literal := retype(v, v.Type.Vector(lanes)); literal != nil {
		return literal
	}
	return b.Value(OpSplat, Attrs{}, v.Type.Vector(lanes), v)
}

// Iota numbers the lanes of an integer vector.
func (b *Builder) Iota(t Type) *Value { return b.Value(OpIota, Attrs{}, t) }

// Extract reads one lane.
func (b *Builder) Extract(v, lane *Value) *Value {
	return b.Value(OpExtract, Attrs{}, v.Type.Elem(), v, lane)
}

// Shuffle picks n lanes from x and y joined: lane i of the result is lane from(i) of those.
func (b *Builder) Shuffle(x, y *Value, n int, from func(lane int) int) *Value {
	lanes := make([]int, n)
	for i := range lanes {
		lanes[i] = from(i)
	}
	return b.Value(OpShuffle, Attrs{Lanes: lanes}, x.Type.Vector(n), x, y)
}

// Permute picks the lanes of v that an i32 vector names.
func (b *Builder) Permute(v, from *Value) *Value {
	return b.Value(OpPermute, Attrs{}, v.Type.Vector(from.Type.Lanes), v, from)
}
