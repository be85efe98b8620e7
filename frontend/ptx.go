package frontend

import (
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// ptxStatement is one instruction of an asm statement, while it is imported.
type ptxStatement struct {
	*funcImporter
	text      string
	volatile  bool
	registers map[string]*parallel.Value // the asm's operands, as $0 and so on, and what it declares
	guard     *parallel.Value            // the predicate that it runs under, or nil
	opcode    string
	modifiers []string // those that are not accounted for yet
	fields    []string // its operands as written
}

var (
	ptxComment   = lazy.Regexp(`//[^\n]*|/\*(?s:.*?)\*/`)
	ptxOperand   = lazy.Regexp(`\$\{(\d+)(:\w+)?\}`)
	ptxSyntax    = lazy.Regexp(`^(?:@(!?[%\w]+)\s+)?([.\w:]+)((?s:.*))$`)
	ptxField     = lazy.Regexp(`\{[^}]*\}|[^,]+`)
	ptxTypeNames = lazy.Regexp(`^([bus](8|16|32|64)|f32|f64|pred)$`)
)

// inlinePTX imports an asm statement made of the straight-line instructions in ptxComputations and ptxActions.
func (f *funcImporter) inlinePTX(in *llvm.Instr) scalars {
	results := f.scalarTypes(in.Type)
	registers := f.bindAsmOperands(in, results)
	template := ptxOperand().ReplaceAllString(ptxComment().ReplaceAllString(in.Callee.Name, " "), "$$$1")
	if strings.TrimSpace(template) == "" && strings.Contains(in.Callee.Constraints, "~{memory}") {
		f.fence(parallel.BlockScope)
	}
	for text := range strings.SplitSeq(template, ";") {
		if text = strings.TrimSpace(strings.TrimLeft(text, "{} \t\r\n")); text != "" {
			(&ptxStatement{funcImporter: f, text: text, volatile: in.Callee.Volatile, registers: registers}).run()
		}
	}
	outputs := make(scalars, len(results))
	for i, t := range results {
		outputs[i] = f.coerce(registers[fmt.Sprint("$", i)], t)
	}
	return outputs
}

// bindAsmOperands numbers the outputs and then the inputs. An input whose constraint is a number starts that output.
func (f *funcImporter) bindAsmOperands(in *llvm.Instr, results []parallel.Type) map[string]*parallel.Value {
	if strings.Contains(in.Callee.Constraints, "*") {
		f.unsupported("an asm operand in memory")
	}
	registers := map[string]*parallel.Value{}
	for i, t := range results {
		registers[fmt.Sprint("$", i)] = parallel.Undef(t)
	}
	constraints := strings.Split(in.Callee.Constraints, ",")
	for i, arg := range in.Args {
		number, v := len(results)+i, f.scalar(arg)
		registers[fmt.Sprint("$", number)] = v
		if _, isTied := registers["$"+constraints[number]]; isTied {
			registers["$"+constraints[number]] = v
		}
	}
	return registers
}

// coerce returns the low bits of a register as a value of some type.
func (f *funcImporter) coerce(v *parallel.Value, to parallel.Type) *parallel.Value {
	if v.Type.Bits != to.Bits {
		v = f.resize(parallel.OpZExt, f.bitsOf(v), to.Bits)
	}
	return f.reinterpret(v, to)
}

func (s *ptxStatement) run() {
	parts := ptxSyntax().FindStringSubmatch(s.text)
	s.require(parts != nil)
	if parts[1] != "" {
		s.guard = s.read(parts[1], parallel.I1)
	}
	words := strings.Split(strings.TrimPrefix(parts[2], "."), ".")
	s.opcode, s.modifiers = words[0], words[1:]
	s.fields = ptxField().FindAllString(strings.Join(strings.Fields(parts[3]), ""), -1)
	if s.opcode == "reg" {
		s.declare(strings.Fields(strings.NewReplacer(",", " ", ".", " ").Replace(s.text))[1:])
		return
	}
	if compute, ok := ptxComputations[s.opcode]; ok {
		t := s.takeType()
		s.write(s.field(0), compute(s, t))
	} else {
		perform, ok := ptxActions[s.opcode]
		s.require(ok && s.guard == nil)
		perform(s)
	}
	s.require(len(s.modifiers) == 0)
}

// require refuses the statement unless it has a form that is understood.
func (s *ptxStatement) require(understood bool) {
	if !understood {
		s.unsupported(fmt.Sprintf("the inline PTX '%s'", strings.ReplaceAll(strings.Join(strings.Fields(s.text), " "), "$", "%")))
	}
}

// declare makes registers, given a type and their names.
func (s *ptxStatement) declare(words []string) {
	s.require(len(words) > 1 && ptxTypeNames().MatchString(words[0]))
	for _, name := range words[1:] {
		s.require(s.registers[name] == nil || s.registers[name].Type.Bits == parsePTXType(words[0]).Bits)
		s.registers[name] = parallel.Undef(parsePTXType(words[0]).Type)
	}
}

// take accounts for the first modifier that is one of the given ones and returns it, or returns "".
func (s *ptxStatement) take(choices ...string) string {
	return s.takeIf(func(modifier string) bool { return slices.Contains(choices, modifier) })
}

func (s *ptxStatement) takeIf(match func(string) bool) string {
	at := slices.IndexFunc(s.modifiers, match)
	if at < 0 {
		return ""
	}
	modifier := s.modifiers[at]
	s.modifiers = slices.Delete(s.modifiers, at, at+1)
	return modifier
}

// ignore accounts for modifiers that make no difference on a CPU.
func (s *ptxStatement) ignore(hints ...string) {
	s.modifiers = slices.DeleteFunc(s.modifiers, func(modifier string) bool { return slices.Contains(hints, modifier) })
}
