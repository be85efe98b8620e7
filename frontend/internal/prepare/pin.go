package prepare

import (
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// PinAccesses edits what Device returned, so that the optimiser leaves the user's accesses as they are written.
//
// The optimiser assumes that a program has no bugs: it drops a store past the end of a local array, merges two reads
// that race, and folds a read of memory that nothing wrote. So the accesses are all made volatile, and those that were
// volatile become atomic, to be told apart.
func PinAccesses(text []byte, opts Options) []byte {
	m := llvm.Parse(text)
	e, positions := m.Edit(), llvm.NewLocator(m.File, opts.IsLibrary)
	for _, f := range m.Funcs {
		markLoopEnds(e, f)
		p := pinner{e, m.File, map[string]bool{}}
		p.pinFunc(f, positions.Find(f.Debug) != parallel.Pos{})
	}
	e.Append("declare void @%s(ptr) nounwind", keep)
	e.Append("declare void @%s() nounwind willreturn memory(inaccessiblemem: readwrite)", afterLoop)
	return e.Bytes()
}

// The markers, which the sanitizer removes.
const (
	keep      = string(parallel.KeepAlive) // hides a local variable from the optimiser
	afterLoop = string(parallel.AfterLoop)
	keepCall  = "call void @" + keep + "(ptr %s)"
)

type pinner struct {
	*llvm.Editor
	file   *llvm.File
	locals map[string]bool // the variables that may become values, which the user's arrays may not
}

func (p pinner) pinFunc(f *llvm.Func, isUsers bool) {
	for in := range f.Instrs() {
		switch {
		case in.Op == "alloca" && isUsers && in.Elem.Kind == llvm.Array:
			p.InsertAfter(in, keepCall, p.file.Text(in.NameSpan))
		case in.Op == "alloca":
			p.locals[in.Name] = true
		case in.Op == "load" || in.Op == "store":
			if isUsers || in.Has("volatile") {
				p.pinAccess(in)
			}
		case isUsers && in.Op == "getelementptr":
			p.DeleteKeyword(llvm.Span{Start: in.OpSpan.End, End: in.Args[0].Span.Start}, "inbounds")
		case isUsers && strings.HasPrefix(in.CalleeName(), "llvm.mem"):
			p.pinBlockOperation(in)
		}
	}
}

func (p pinner) isLocal(address *llvm.Value) bool {
	return address.Kind == llvm.Local && p.locals[address.Name]
}

var atomicTypes = []string{"i8", "i16", "i32", "i64", "float", "double", "ptr"}

func (p pinner) pinAccess(in *llvm.Instr) {
	t, address := in.Type, in.Args[len(in.Args)-1]
	if in.Op == "store" {
		t = in.Args[0].Type
	}
	switch {
	case p.isLocal(address) || in.Has("atomic") || in.Align == 0: // only the copies of threadIdx have no alignment
	case !in.Has("volatile"):
		p.Insert(in.OpSpan.End, " volatile")
	case slices.Contains(atomicTypes, t.Name):
		p.Insert(in.OpSpan.End, " atomic")
		p.Insert(address.Span.End, " monotonic")
	}
}

// pinBlockOperation keeps a copy whole, with its alignment. Breaking up a local on either side would break it up too.
func (p pinner) pinBlockOperation(in *llvm.Instr) {
	addresses := slices.DeleteFunc(slices.Clone(in.Args), func(v *llvm.Value) bool { return v.Type.Kind != llvm.Pointer })
	if !slices.ContainsFunc(addresses, func(v *llvm.Value) bool { return !p.isLocal(v) }) {
		return
	}
	if at := slices.IndexFunc(addresses, p.isLocal); at >= 0 {
		p.InsertBefore(in, keepCall, p.file.Text(addresses[at].Span))
	}
	isVolatile := in.Args[len(in.Args)-1]
	p.Replace(isVolatile.Span, "true")
}

// markLoopEnds puts a call after each loop that is not inside another in its function. In a macro, where all has one
// position, only that tells the code after a loop from the code on the way to a return inside it.
func markLoopEnds(e *llvm.Editor, f *llvm.Func) {
	type mark struct {
		block int
		latch *llvm.Instr
	}
	var marks []mark
	var latch *llvm.Instr // the last that has a position
	blockIndex := map[string]int{}
	for i, block := range f.Blocks {
		if blockIndex[block.Name] = i; latch != nil && followsLoop(block) {
			marks = append(marks, mark{i, latch})
		}
		if end := block.Terminator(); end.Op == "br" && end.Latch && end.Debug != "" {
			latch = end
			marks = slices.DeleteFunc(marks, func(inner mark) bool { return inner.block > blockIndex[end.Labels[0]] })
		}
	}
	for _, m := range marks {
		e.InsertBefore(f.Blocks[m.block].Instrs[0], "call void @%s()%s", afterLoop, m.latch.DebugSuffix())
	}
}

// followsLoop goes by the names that clang gives to blocks.
func followsLoop(block *llvm.Block) bool {
	return slices.Contains([]string{"for.end", "while.end", "do.end"}, strings.TrimRight(block.Name, "0123456789"))
}
