package prepare

import (
	"fmt"
	"slices"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
)

// Clang returns a struct of any size as one value. LLVM takes that apart member by member, in quadratic time, and every
// later stage would have a load and a store for each. So a large struct is returned through a pointer instead:
//
//	%s = call %S @f()                        call void @f(ptr %large.1)
//	%a = extractvalue %S %s, 0         →     call void @llvm.memcpy(ptr %to, ptr %large.1, i64 4000)
//	store [999 x i32] %a, ptr %to
//	... and likewise the other fields
//
// The type alone decides, so indirect calls agree with their callees.

// maxScalarsByValue is the most members that a struct may have and still be a value.
const maxScalarsByValue = 128

func isLarge(t *llvm.Type) bool { return t.Kind != llvm.Vector && t.Scalars > maxScalarsByValue }

const (
	resultAddress = "%large.result"
	// writesMemory is an attribute group that overrides __attribute__((const)) and ((pure)).
	writesMemory = "#1000000000"
)

// returnLargeValuesInMemory returns the edits that a module needs, which are seldom any.
func returnLargeValuesInMemory(m *llvm.Module, positions *llvm.Locator) *llvm.Editor {
	e := m.Edit()
	for _, f := range m.Funcs {
		if hasLargeValue(f) {
			s := spiller{Editor: e, file: m.File, source: f, positions: positions, slots: map[string]slot{}}
			s.rewriteFunc()
		}
	}
	if e.Changed() {
		e.Append("attributes %s = { memory(readwrite) }", writesMemory)
	}
	return e
}

func hasLargeValue(f *llvm.Func) bool {
	for in := range f.Instrs() {
		if isLarge(in.Type) || isLarge(f.Result) {
			return true
		}
	}
	return false
}

// spiller moves the large values of one function to memory.
type spiller struct {
	*llvm.Editor
	file      *llvm.File
	source    *llvm.Func
	positions *llvm.Locator
	slots     map[string]slot // by the name of the value
}

// slot is the memory that holds a value.
type slot struct {
	address string
	align   int64
}

func (s *spiller) rewriteFunc() {
	if isLarge(s.source.Result) {
		s.passResultAddress(s.source.Signature, resultAddress)
	}
	for _, block := range s.source.Blocks {
		for rest := block.Instrs; len(rest) > 0; {
			rest = rest[s.rewrite(rest):]
		}
	}
}

// rewrite edits the first of some instructions, with any that belong to it, and returns how many it has dealt with.
func (s *spiller) rewrite(instrs []*llvm.Instr) int {
	in := instrs[0]
	var operand slot
	for i, arg := range in.Args {
		if at, spilled := s.slots[arg.Name]; spilled && arg.Kind == llvm.Local {
			if operand = at; i > 0 || in.Op != "extractvalue" && in.Op != "store" && in.Op != "ret" {
				s.refuse(in)
			}
		}
	}
	switch {
	case in.Op == "call" && isLarge(in.Type) && in.Callee.Kind != llvm.Asm:
		// It is no longer a tail call, since it is given the caller's memory.
		s.Replace(llvm.Span{Start: in.Span.Start, End: in.Signature.Result.Start}, "call ")
		s.passResultAddress(in.Signature, s.allocate(in).address)
	case in.Op == "load" && isLarge(in.Type):
		s.replaceWithCopy(in, in.Type.Size, s.allocate(in), s.accessed(in))
	case in.Op == "ret" && isLarge(s.source.Result):
		s.storeResult(in, operand)
		s.InsertAfter(in, "ret void%s", in.DebugSuffix())
	case operand == slot{}:
	case in.Op == "store":
		s.replaceWithCopy(in, in.Args[0].Type.Size, s.accessed(in), operand)
	default:
		return s.storeFields(instrs, operand)
	}
	return 1
}

// accessed returns the memory that a load or store touches.
func (s *spiller) accessed(in *llvm.Instr) slot {
	return slot{s.file.Text(in.Args[len(in.Args)-1].Span), in.Align}
}

// storeFields makes one copy of the way that clang stores a result: an extractvalue and a store for each field in turn,
// with the addresses computed in between. It returns how many instructions those are.
func (s *spiller) storeFields(instrs []*llvm.Instr, from slot) (count int) {
	whole := instrs[0].Args[0]
	if whole.Type.Kind != llvm.Struct {
		s.refuse(instrs[0])
	}
	for field := range whole.Type.Fields {
		if instrs[count].Op == "getelementptr" {
			count++
		}
		extract, store := instrs[count], instrs[min(count+1, len(instrs)-1)]
		if extract.Op != "extractvalue" || extract.Args[0].Name != whole.Name ||
			!slices.Equal(extract.Indices, []int64{int64(field)}) || store.Op != "store" || store.Args[0].Name != extract.Name {
			s.refuse(extract)
		}
		if s.Delete(extract.Span); field > 0 {
			s.Delete(store.Span)
		}
		count += 2
	}
	// The padding at the end may belong to another object.
	last, offset := whole.Type.Member(int64(len(whole.Type.Fields) - 1))
	s.replaceWithCopy(instrs[1], offset+last.Size, s.accessed(instrs[1]), from)
	return count
}

// allocate gives the result of an instruction a slot. It is no array, so that the sanitizer takes it for a temporary.
func (s *spiller) allocate(in *llvm.Instr) slot {
	at := slot{temporary("large", in), in.Type.Align}
	s.InsertBefore(s.source.Entry(), "%s = alloca { [%d x i8] }, align %d", at.address, in.Type.Size, at.align)
	s.slots[in.Name] = at
	return at
}

// storeResult turns a ret into what puts its operand where the caller wants it.
func (s *spiller) storeResult(ret *llvm.Instr, operand slot) {
	result := slot{resultAddress, s.source.Result.Align}
	if operand != (slot{}) {
		s.replaceWithCopy(ret, s.source.Result.Size, result, operand)
		return
	}
	s.Replace(ret.OpSpan, "store")
	s.Insert(ret.Args[0].Span.End, fmt.Sprintf(", ptr %s, align %d", result.address, result.align))
}

// passResultAddress makes a definition or a call return nothing, and take an address before its arguments.
func (s *spiller) passResultAddress(signature llvm.Signature, address string) {
	s.Replace(signature.Result, "void")
	s.Insert(signature.Params.Start, "ptr "+address)
	if !signature.Params.Empty() {
		s.Insert(signature.Params.Start, ", ")
	}
	if !signature.Group.Empty() {
		s.Insert(signature.Group.End, " "+writesMemory)
	}
}

func (s *spiller) replaceWithCopy(in *llvm.Instr, size int64, to, from slot) {
	s.Replace(in.Span, fmt.Sprintf("call void @llvm.memcpy.p0.p0.i64(ptr align %d %s, ptr align %d %s, i64 %d, i1 %t)%s",
		to.align, to.address, from.align, from.address, size, in.Has("volatile"), in.DebugSuffix()))
}

func (s *spiller) refuse(in *llvm.Instr) {
	panic(diag.Errorf(s.positions.OfInstr(s.source, in),
		"this use of a struct with more than %d members is not supported; pass a pointer to it", maxScalarsByValue))
}
