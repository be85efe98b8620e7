package prepare

import (
	"fmt"
	"slices"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// The headers declare threadIdx, blockIdx, blockDim and gridDim as plain variables, so that they have CUDA's types and
// may be copied or bound to references. A load of one member becomes a read of its register. For any other use, the
// function gets a local copy of the variable.

var registerOfVariable = map[string]string{"threadIdx": "tid", "blockIdx": "ctaid", "blockDim": "ntid", "gridDim": "nctaid"}

const indexSize = 4

// index is a member of one of those variables.
type index struct {
	variable string
	axis     parallel.Kind
}

func readIndexRegisters(e *llvm.Editor, f *llvm.Func, clangMajor int) {
	var copied []string
	for in := range f.Instrs() {
		for _, arg := range in.Args {
			member, ok := indexAt(arg)
			switch {
			case !ok:
			case in.Op == "load" && in.Type.Name == "i32" && len(in.Words) == 0:
				e.Replace(llvm.Span{Start: in.OpSpan.Start, End: in.Span.End}, member.read()+in.DebugSuffix())
			default:
				if !slices.Contains(copied, member.variable) {
					copied = append(copied, member.variable)
					copyIndices(e, f.Entry(), member.variable, clangMajor)
				}
				e.Replace(arg.Span, member.copy())
			}
		}
	}
}

// indexAt returns the member that a constant points to.
func indexAt(v *llvm.Value) (index, bool) {
	if v.Kind != llvm.Expr || v.Type.Kind != llvm.Pointer {
		return index{}, false
	}
	variable, offset, ok := v.Address()
	if !ok || registerOfVariable[variable] == "" || offset%indexSize != 0 || offset < 0 || offset >= 3*indexSize {
		return index{}, false
	}
	return index{variable, parallel.Axes[offset/indexSize]}, true
}

func (i index) read() string {
	return fmt.Sprintf("call i32 @llvm.nvvm.read.ptx.sreg.%s.%s()", registerOfVariable[i.variable], i.axis)
}

// copy returns the address of the member in the local copy.
func (i index) copy() string { return fmt.Sprintf("%%%s.copy.%s", i.variable, i.axis) }

// copyIndices makes a local copy. Its lifetime has a start and no end, which keeps the inliner from ending it under a
// reference that the function returns.
func copyIndices(e *llvm.Editor, entry *llvm.Instr, variable string, clangMajor int) {
	local, size := "%"+variable+".copy", "i64 12, "
	if clangMajor >= 22 {
		size = ""
	}
	e.InsertBefore(entry, "%s = alloca { i32, i32, i32 }, align 4", local)
	e.InsertBefore(entry, "call void @llvm.lifetime.start.p0(%sptr %s)", size, local)
	for i, axis := range parallel.Axes {
		member := index{variable, axis}
		e.InsertBefore(entry, "%s = getelementptr i32, ptr %s, i64 %d", member.copy(), local, i)
		e.InsertBefore(entry, "%s.value = %s", member.copy(), member.read())
		e.InsertBefore(entry, "store i32 %s.value, ptr %[1]s", member.copy())
	}
}
