package emit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/parallel"
)

// In a function with debug ops, code stands at the line that was marked last, whatever line it came from. So neither
// what our headers do nor what LLVM has moved makes a debugger jump about.

// beginSteps has LLVM leave the function in the order that it is in.
func (f *function) beginSteps() {
	f.out.FuncAttrs = append(f.out.FuncAttrs, enum.FuncAttrNoInline, enum.FuncAttrOptNone)
	f.scope.line = f.e.out.Node("!DILocation(line: 0, scope: %s)", f.scope.subprogram)
}

func (f *function) isStepped() bool { return f.scope != nil && f.scope.line != nil }

func (f *function) debugOp(op *parallel.Op) {
	if !f.isStepped() {
		return
	}
	nodes, before := f.scope.nodes, f.Location()
	f.Locate(nodes[op.Nodes[0]])
	switch op.Kind {
	case parallel.Line:
		f.scope.line = nodes[op.Nodes[0]]
		f.Call(types.Void, &ir.InlineAsm{Asm: "nop", Constraint: "~{memory}", SideEffect: true}) // a place to stop
		return
	case parallel.Enter:
		f.declareBuiltIns(nodes[op.Nodes[1]])
	case parallel.Declare:
		f.declare(f.arg(op, 0), nodes[op.Nodes[1]], nodes[op.Nodes[2]])
	}
	f.Locate(before)
}

// leaveLine puts the code up to the next mark on no line, since threads come there from several.
func (f *function) leaveLine() {
	if f.isStepped() {
		f.Locate(nil)
	}
}

// locateCall gives a call the location that LLVM demands of it.
func (f *function) locateCall() {
	if f.isStepped() {
		f.Locate(f.scope.line)
	}
}
