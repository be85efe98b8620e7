package emit

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/abi"
	"gpu2cpu/parallel"
)

// debugVariables are the fields of gpu2cpu_context that a debugger can name.
var debugVariables = []struct {
	name   string
	offset int64
}{
	{"threadIdx", abi.ContextThreadIdx}, {"blockIdx", abi.ContextBlockIdx},
	{"blockDim", abi.ContextBlockDim}, {"gridDim", abi.ContextGridDim},
}

// declareBuiltIns lets a debugger read the built-in variables in the frames of a function.
func (f *function) declareBuiltIns(subprogram metadata.Definition) {
	for _, v := range debugVariables {
		if v.offset == abi.ContextThreadIdx && f.distributed() { // vector code is at many threads at once
			continue
		}
		variable := f.e.out.Node("!DILocalVariable(name: %q, scope: %s, type: %s)", v.name, subprogram, f.scope.indexType())
		f.declareInContext(variable, fmt.Sprint("DW_OP_plus_uconst, ", v.offset))
	}
}

// declareParameters shows a kernel's parameters as the launch gave them, if their types are known.
func (f *function) declareParameters() {
	nodes := f.scope.symbols[f.in.Kernel.Symbol]
	if len(nodes) != 1+len(f.in.Params) {
		return
	}
	for i, param := range f.in.Params {
		variable := ll.Define(f.e.out, &metadata.DILocalVariable{
			Name: param.Name, Arg: uint64(i + 1), Scope: f.scope.subprogram, Type: f.scope.nodes[nodes[1+i]],
		})
		f.declareInContext(variable, fmt.Sprintf("DW_OP_plus_uconst, %d, DW_OP_deref, DW_OP_plus_uconst, %d, DW_OP_deref", abi.ContextArgs, 8*i))
	}
}

// declareInContext declares a variable whose address some operations find from that of the context. The slot that
// holds the context escapes, or LLVM would drop it, or take it for a piece of the variable.
func (f *function) declareInContext(variable metadata.Definition, operations string) {
	if f.scope.context == nil {
		f.scope.context = f.AtEntry(func() ll.Value {
			slot := f.Alloca(8, 8)
			f.Store(slot, f.context(), 8)
			f.Call(types.Void, &ir.InlineAsm{Constraint: "r,~{memory}", SideEffect: true}, slot)
			return slot
		})
	}
	f.declare(f.scope.context, variable, f.e.out.Node("!DIExpression(DW_OP_deref, %s)", operations))
}

func (f *function) declare(slot ll.Value, variable, expression metadata.Definition) {
	f.CallNamed(types.Void, "llvm.dbg.declare", &metadata.Value{Value: slot}, &metadata.Value{Value: variable}, &metadata.Value{Value: expression})
}

// indexType returns the type uint3.
func (d *debugInfo) indexType() metadata.Definition {
	if d.uint3 == nil {
		const bits = 32
		unsigned := d.out.Node(`!DIBasicType(name: "unsigned int", size: %d, encoding: DW_ATE_unsigned)`, bits)
		var members []metadata.Field
		for i, axis := range parallel.Axes {
			members = append(members, d.out.Node("!DIDerivedType(tag: DW_TAG_member, name: %q, baseType: %s, size: %d, offset: %d)", axis, unsigned, bits, bits*i))
		}
		d.uint3 = d.out.Node(`!DICompositeType(tag: DW_TAG_structure_type, name: "uint3", size: %d, elements: %s)`, 3*bits, d.out.Tuple(members...))
	}
	return d.uint3
}

// declareGlobal lets a debugger read a variable that is in out or, if that is a cell, where out points.
func (e *emitter) declareGlobal(g *parallel.Global, out *ir.Global, isCell bool) {
	if e.debug == nil || e.debug.symbols[g.Name] == nil {
		return
	}
	operations := ""
	if isCell {
		operations = "DW_OP_deref"
	}
	node := e.out.Node("!DIGlobalVariableExpression(var: !%d, expr: !DIExpression(%s))", e.debug.symbols[g.Name][0], operations)
	ll.Attach(out, "dbg", node)
	e.debug.globals.Fields = append(e.debug.globals.Fields, node)
}
