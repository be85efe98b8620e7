package prepare

import (
	"fmt"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// MarkForDebugger edits what clang's parser produced, so that the lines and variables of the user's functions outlive
// the optimiser. Device comes next.
//
// Each line starts with a call that may read all memory, so every store stays on its own line. Each variable is
// passed to a call, so it stays in memory. The calls are convergent, which keeps LLVM from copying them: gdb stops at
// only one copy of a line.
func MarkForDebugger(text []byte, opts Options) []byte {
	m := llvm.Parse(text)
	e, positions := m.Edit(), llvm.NewLocator(m.File, opts.IsLibrary)
	shared := sharedVariables(m)
	for _, f := range m.Funcs {
		if f.Blocks == nil || positions.Find(f.Debug) == (parallel.Pos{}) {
			continue
		}
		k := marker{e, m, f}
		k.atEntry(mark(parallel.Enter, "", k.outside(), "!"+f.Debug))
		k.declareShared(shared)
		k.declareLocals()
		k.markLines()
	}
	const attributes = "nounwind convergent nomerge nofree nosync memory(read, inaccessiblemem: readwrite)"
	e.Append("declare void @%s%s() %s", markPrefix, parallel.Line, attributes)
	e.Append("declare void @%s%s() %s", markPrefix, parallel.Enter, attributes)
	e.Append("declare void @%s%s(ptr) %s", markPrefix, parallel.Declare, attributes)
	for hint := range m.MetadataStrings() {
		if strings.HasPrefix(hint.Name, "llvm.loop.unroll.") {
			e.Replace(hint.Span, llvm.Quote("ignored."+hint.Name))
		}
	}
	return e.Bytes()
}

// markPrefix, followed by a kind of debug op, names the function whose calls stand for that op.
const markPrefix = "__gpu2cpu_debug_"

func mark(kind parallel.Kind, operand, location string, nodes ...string) string {
	return fmt.Sprintf("call void @%s%s(%s), !dbg %s, !%s !{%s}", markPrefix, kind, operand, location, llvm.AnnotationKind, strings.Join(nodes, ", "))
}

type marker struct {
	*llvm.Editor
	module *llvm.Module
	f      *llvm.Func
}

// atEntry adds an instruction before all that the function has, its debug records too.
func (k marker) atEntry(instr string) {
	at := k.f.Entry().Span.Start
	if records := k.f.DebugRecords; len(records) > 0 {
		at = min(at, records[0].Start)
	}
	k.Insert(at, instr+"\n  ")
}

// outside returns a location in the function that is on no line.
func (k marker) outside() string { return fmt.Sprintf("!DILocation(line: 0, scope: !%s)", k.f.Debug) }

// markLines marks where a line starts, and where it goes on after a branch or a call.
func (k marker) markLines() {
	type line struct{ number, scope string }
	for _, block := range k.f.Blocks {
		var current line
		for _, in := range block.Instrs {
			at := line{k.module.Field(in.Debug, "line"), k.module.Field(in.Debug, "scope")}
			if at != current && at.number != "" && at.number != "0" && doesWork(in) {
				k.InsertBefore(in, "%s", mark(parallel.Line, "", "!"+in.Debug))
				current = at
			}
			if in.Op == "call" && !strings.HasPrefix(in.CalleeName(), "llvm.") {
				current = line{}
			}
		}
	}
}

// doesWork is false for the counts of coverage too, one of which comes before the parameters have their values.
func doesWork(in *llvm.Instr) bool {
	return in.Op != "phi" && in.Op != "unreachable" && !strings.HasPrefix(in.CalleeName(), "llvm.annotation.")
}

func (k marker) declareLocals() {
	declarations := k.module.Declarations(k.f)
	homes := k.shadow(declarations)
	for _, d := range declarations {
		location, variable := "!"+d.Location, "!"+d.Variable
		if home := homes[d.Address]; home != "" {
			k.Insert(d.Span.Start, "  "+declare(home, location, variable, d.Operations)+"\n")
		} else {
			slot := fmt.Sprint("%where.", d.Span.Start)
			k.Insert(d.Span.Start, "  "+k.declareBehind(slot, local(d.Address), location, variable, d.Operations)+"\n")
		}
	}
}

func local(name string) string {
	if strings.Trim(name, "0123456789") == "" {
		return "%" + name
	}
	return "%" + llvm.Quote(name)
}

func declare(home, location, variable, operations string) string {
	return mark(parallel.Declare, "ptr "+home, location, variable, "!DIExpression("+operations+")")
}

// declareBehind declares a variable that is not on the stack, through a new slot there that holds its address.
func (k marker) declareBehind(slot, address, location, variable, operations string) string {
	k.atEntry(fmt.Sprintf("%s = alloca ptr, align 8", slot))
	return fmt.Sprintf("store ptr %s, ptr %s, align 8\n  %s", address, slot,
		declare(slot, location, variable, strings.TrimSuffix("DW_OP_deref, "+operations, ", ")))
}
