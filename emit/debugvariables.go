package emit

import (
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/abi"
)

// debugVariables are the fields of gpu2cpu_context that a debugger can name.
var debugVariables = []struct {
	name   string
	offset int64
}{
	{"threadIdx", abi.ContextThreadIdx}, {"blockIdx", abi.ContextBlockIdx},
	{"blockDim", abi.ContextBlockDim}, {"gridDim", abi.ContextGridDim},
}

// declareBuiltIns lets a debugger read a kernel's built-in variables. Each is a reference into the context, in a slot
// that is volatile so that it outlives optimisation.
func (f *function) declareBuiltIns() {
	for _, v := range debugVariables {
		if v.offset == abi.ContextThreadIdx && f.distributed() { // vector code is at many threads at once
			continue
		}
		slot := f.AtEntry(func() ll.Value {
			slot := f.Alloca(8, 8)
			f.Store(slot, f.Field(f.context(), v.offset), 8).Volatile = true
			return slot
		})
		variable := ll.Define(f.e.out, &metadata.DILocalVariable{Name: v.name, Scope: f.scope.subprogram, Type: f.scope.builtInType()})
		f.CallNamed(types.Void, "llvm.dbg.declare", &metadata.Value{Value: slot}, &metadata.Value{Value: variable},
			&metadata.Value{Value: &metadata.DIExpression{MetadataID: -1}})
	}
}

// builtInType returns the type uint3&.
func (d *debugInfo) builtInType() *metadata.DIDerivedType {
	if d.uint3Ref != nil {
		return d.uint3Ref
	}
	const bits = 32
	unsigned := ll.Define(d.out, &metadata.DIBasicType{
		Tag: enum.DwarfTagBaseType, Name: "unsigned int", Size: bits, Encoding: enum.DwarfAttEncodingUnsigned,
	})
	var members []metadata.Field
	for i, axis := range []string{"x", "y", "z"} {
		members = append(members, ll.Define(d.out, &metadata.DIDerivedType{
			Tag: enum.DwarfTagMember, Name: axis, BaseType: unsigned, Size: bits, Offset: uint64(bits * i),
		}))
	}
	uint3 := ll.Define(d.out, &metadata.DICompositeType{
		Tag: enum.DwarfTagStructureType, Name: "uint3", Size: 3 * bits, Elements: d.out.Tuple(members...),
	})
	d.uint3Ref = ll.Define(d.out, &metadata.DIDerivedType{Tag: enum.DwarfTagReferenceType, BaseType: uint3, Size: 64})
	return d.uint3Ref
}
