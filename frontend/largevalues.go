package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/lazy"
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
	nameSyntax   = `(?:"[^"]*"|[-\w$.]+)`
	// signatureSyntax matches from the result type of a definition or call to its arguments, and captures the function.
	signatureSyntax = `%` + nameSyntax + ` (?:\([^@]*\.\.\.\) )?([@%]` + nameSyntax + `)\(`
)

var (
	structSignature  = lazy.Regexp(signatureSyntax)
	structCall       = lazy.Regexp(` call .*?(` + signatureSyntax + `.*)`)
	structDefinition = lazy.Regexp(`^(define .*` + signatureSyntax + `.*)`)
	lastGroup        = lazy.Regexp(`^(.* #\d+)\b`)
	storedTo         = lazy.Regexp(`.* %` + nameSyntax + `, ptr (.*?), align `)
	loadedFrom       = lazy.Regexp(` = load .*?, ptr (.*?), align `)
)

// keepLargeValuesInMemory returns the edited text of a module, or nil if it has no large value.
func keepLargeValuesInMemory(text []byte, source *llvm.Module, positions *locator) []byte {
	var lines []string
	for _, f := range source.Funcs {
		if !hasLargeValue(f) {
			continue
		}
		if lines == nil {
			lines = strings.Split("\n"+string(text), "\n") // lines count from 1
		}
		s := spiller{lines: lines, source: f, positions: positions, homes: map[string]home{}}
		s.rewriteFunc()
	}
	if lines == nil {
		return nil
	}
	return fmt.Appendf(nil, "%s\nattributes %s = { memory(readwrite) }\n", strings.Join(lines[1:], "\n"), writesMemory)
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
	lines     []string
	source    *llvm.Func
	positions *locator
	homes     map[string]home // by the name of the value
	allocas   strings.Builder
}

// home is the memory that holds a value.
type home struct {
	address string
	align   int64
}

func (s *spiller) rewriteFunc() {
	if f := s.source; isLarge(f.Result) {
		s.lines[f.Line] = withResultAddress(s.find(&llvm.Instr{}, structDefinition, s.lines[f.Line]), resultAddress)
	}
	for _, block := range s.source.Blocks {
		for rest := block.Instrs; len(rest) > 0; {
			rest = rest[s.rewrite(rest):]
		}
	}
	first := s.source.Blocks[0].Instrs[0].Line
	s.lines[first] = s.allocas.String() + s.lines[first]
}

// rewrite edits the first of some instructions, with any that belong to it, and returns how many it has dealt with.
func (s *spiller) rewrite(instrs []*llvm.Instr) int {
	in := instrs[0]
	var operand home
	for slot, arg := range in.Args {
		if at, spilled := s.homes[arg.Name]; spilled && arg.Kind == llvm.Local {
			if operand = at; slot > 0 || in.Op != "extractvalue" && in.Op != "store" && in.Op != "ret" {
				s.refuse(in)
			}
		}
	}
	switch line := &s.lines[in.Line]; {
	case in.Op == "call" && isLarge(in.Type) && in.Callee.Kind != llvm.Asm:
		// It is no longer a tail call, since it is given the caller's memory.
		*line = "  call " + withResultAddress(s.find(in, structCall, *line), s.allocate(in).address)
	case in.Op == "load" && isLarge(in.Type):
		*line = copyLine(in, in.Type.Size, s.allocate(in), home{s.find(in, loadedFrom, *line), in.Align})
	case in.Op == "ret" && isLarge(s.source.Result):
		*line = s.returned(in, operand, *line) + "\n  ret void" + debugSuffix(in)
	case operand == home{}:
	case in.Op == "store":
		s.store(in, operand, in.Args[0].Type.Size)
	default:
		return s.storeFields(instrs, operand)
	}
	return 1
}

func (s *spiller) store(in *llvm.Instr, from home, size int64) {
	s.lines[in.Line] = copyLine(in, size, home{s.find(in, storedTo, s.lines[in.Line]), in.Align}, from)
}

// storeFields makes one copy of the way that clang stores a result: an extractvalue and a store for each field in turn,
// with the addresses computed in between. It returns how many instructions those are.
func (s *spiller) storeFields(instrs []*llvm.Instr, from home) (count int) {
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
		if s.lines[extract.Line] = ""; field > 0 {
			s.lines[store.Line] = ""
		}
		count += 2
	}
	// The padding at the end may belong to another object.
	last, offset := whole.Type.Member(int64(len(whole.Type.Fields) - 1))
	s.store(instrs[1], from, offset+last.Size)
	return count
}

// allocate gives the result of an instruction a home. It is no array, so that the sanitizer takes it for a temporary.
func (s *spiller) allocate(in *llvm.Instr) home {
	at := home{fmt.Sprint("%large.", in.Line), in.Type.Align}
	fmt.Fprintf(&s.allocas, "  %s = alloca { [%d x i8] }, align %d\n", at.address, in.Type.Size, at.align)
	s.homes[in.Name] = at
	return at
}

// returned puts the operand of a ret where the caller wants it.
func (s *spiller) returned(in *llvm.Instr, operand home, line string) string {
	result := home{resultAddress, s.source.Result.Align}
	if operand != (home{}) {
		return copyLine(in, s.source.Result.Size, result, operand)
	}
	value, _, _ := strings.Cut(strings.TrimPrefix(line, "  ret "), ", !")
	return fmt.Sprintf("  store %s, ptr %s, align %d%s", value, result.address, result.align, debugSuffix(in))
}

// find returns the part of an instruction's line that a pattern captures.
func (s *spiller) find(in *llvm.Instr, pattern lazy.Pattern, line string) string {
	match := pattern().FindStringSubmatch(line)
	if match == nil {
		s.refuse(in)
	}
	return match[1]
}

func (s *spiller) refuse(in *llvm.Instr) {
	panic(diag.Errorf(cmp.Or(s.positions.find(in.Debug), s.positions.ofFunc(s.source)),
		"this use of a struct with more than %d members is not supported; pass a pointer to it", maxScalarsByValue))
}

// withResultAddress makes a definition or a call return nothing, and take an address before its arguments.
func withResultAddress(line, address string) string {
	at := structSignature().FindStringSubmatchIndex(line)
	function, rest := line[at[2]:at[3]], line[at[1]:]
	if !strings.HasPrefix(rest, ")") {
		rest = ", " + rest
	}
	return line[:at[0]] + "void " + function + "(ptr " + address + lastGroup().ReplaceAllString(rest, "$1 "+writesMemory)
}

func copyLine(in *llvm.Instr, size int64, to, from home) string {
	return fmt.Sprintf("  call void @llvm.memcpy.p0.p0.i64(ptr align %d %s, ptr align %d %s, i64 %d, i1 %t)%s",
		to.align, to.address, from.align, from.address, size, in.Has("volatile"), debugSuffix(in))
}

func debugSuffix(in *llvm.Instr) string {
	if in.Debug == "" {
		return ""
	}
	return ", !dbg !" + in.Debug
}
