// Package ll adapts llir to current LLVM and to the IR's types: opaque pointers, exact constants, intrinsics that
// are declared on first use, and vectors of any length.
package ll

import (
	"fmt"

	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"gpu2cpu/parallel"
)

// Value is any LLVM operand.
type Value = value.Value

// Ptr is LLVM's opaque pointer type, which llir predates.
var Ptr types.Type = pointer{}

type pointer struct{}

func (pointer) String() string          { return "ptr" }
func (pointer) LLString() string        { return "ptr" }
func (pointer) Name() string            { return "" }
func (pointer) SetName(string)          {}
func (pointer) Equal(t types.Type) bool { return t == Ptr }

// Type returns the LLVM type of an IR type.
func Type(t parallel.Type) types.Type {
	switch {
	case t.IsVector():
		return Shaped(Type(t.Elem()), t.Lanes)
	case t.Class == parallel.Pointer:
		return Ptr
	case t.Class == parallel.Integer:
		return types.NewInt(uint64(t.Bits))
	case t.Bits == 32:
		return types.Float
	}
	return types.Double
}

// Shaped returns a vector of elem, or elem itself for 0 lanes.
func Shaped(elem types.Type, lanes int) types.Type {
	if lanes == 0 {
		return elem
	}
	return types.NewVector(uint64(lanes), elem)
}

// Bytes returns the type of n bytes.
func Bytes(n int64) types.Type { return types.NewArray(uint64(n), types.I8) }

// Results returns the return type of a function with the given results: void, the one type, or a struct.
func Results(results []parallel.Type) types.Type {
	switch len(results) {
	case 0:
		return types.Void
	case 1:
		return Type(results[0])
	}
	fields := make([]types.Type, len(results))
	for i, t := range results {
		fields[i] = Type(t)
	}
	return types.NewStruct(fields...)
}

// TypeOf returns the IR type of a value that has one.
func TypeOf(v Value) parallel.Type { return irType(v.Type()) }

func irType(t types.Type) parallel.Type {
	switch t := t.(type) {
	case *types.VectorType:
		return irType(t.ElemType).Vector(int(t.Len))
	case *types.IntType:
		return parallel.Int(int(t.BitSize))
	case *types.FloatType:
		if t.Kind == types.FloatKindFloat {
			return parallel.F32
		}
		return parallel.F64
	}
	return parallel.Ptr
}

// Overload returns the name of an intrinsic's instance for the given types, such as llvm.sqrt.v8f32.
func Overload(name string, instance ...parallel.Type) string {
	for _, t := range instance {
		name += "."
		if t.IsVector() {
			name += fmt.Sprint("v", t.Lanes)
		}
		if t.Class == parallel.Pointer {
			name += "p0"
		} else {
			name += t.Elem().String()
		}
	}
	return name
}
