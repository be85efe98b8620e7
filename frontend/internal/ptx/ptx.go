// Package ptx imports inline PTX: the straight-line instructions in the tables computations and actions.
//
// An instruction's function takes the modifiers that it understands. Any that is left over, like any unknown
// instruction, ends the import with an error that quotes the statement.
package ptx

import (
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/ops"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// statement is one instruction of an asm statement, while it is imported.
type statement struct {
	ops.Emitter
	text      string
	volatile  bool
	registers map[string]*parallel.Value // the asm's operands, as $0 and so on, and what it declares
	guard     *parallel.Value            // the predicate that it runs under, or nil
	opcode    string
	modifiers []string // those that are not accounted for yet
	fields    []string // its operands as written
}

var (
	comment         = lazy.Regexp(`//[^\n]*|/\*(?s:.*?)\*/`)
	bracedOperand   = lazy.Regexp(`\$\{(\d+)(:\w+)?\}`)
	statementSyntax = lazy.Regexp(`^(?:@(!?[%\w]+)\s+)?([.\w:]+)((?s:.*))$`)
	fieldSyntax     = lazy.Regexp(`\{[^}]*\}|[^,]+`)
	typeName        = lazy.Regexp(`^([bus](8|16|32|64)|f32|f64|pred)$`)
)

// Asm is an asm statement, as LLVM has it.
type Asm struct {
	Template, Constraints string
	Volatile              bool
}

// Import creates the ops of an asm statement, and returns its outputs.
func Import(e ops.Emitter, asm Asm, inputs []*parallel.Value, results []parallel.Type) []*parallel.Value {
	if strings.Contains(asm.Constraints, "*") {
		e.Unsupported("an asm operand in memory")
	}
	shared := statement{Emitter: e, volatile: asm.Volatile, registers: bindOperands(asm, inputs, results)}
	template := bracedOperand().ReplaceAllString(comment().ReplaceAllString(asm.Template, " "), "$$$1")
	if strings.TrimSpace(template) == "" && strings.Contains(asm.Constraints, "~{memory}") {
		e.Fence(parallel.BlockScope)
	}
	for text := range strings.SplitSeq(template, ";") {
		s := shared
		if s.text = strings.TrimSpace(strings.TrimLeft(text, "{} \t\r\n")); s.text != "" {
			s.run()
		}
	}
	outputs := make([]*parallel.Value, len(results))
	for i, t := range results {
		outputs[i] = shared.coerce(shared.registers[fmt.Sprint("$", i)], t)
	}
	return outputs
}

// bindOperands numbers the outputs and then the inputs. An input whose constraint is a number starts that output.
func bindOperands(asm Asm, inputs []*parallel.Value, results []parallel.Type) map[string]*parallel.Value {
	registers := map[string]*parallel.Value{}
	for i, t := range results {
		registers[fmt.Sprint("$", i)] = parallel.Undef(t)
	}
	constraints := strings.Split(asm.Constraints, ",")
	for i, v := range inputs {
		number := len(results) + i
		registers[fmt.Sprint("$", number)] = v
		if _, isTied := registers["$"+constraints[number]]; isTied {
			registers["$"+constraints[number]] = v
		}
	}
	return registers
}

// coerce returns the low bits of a register as a value of some type.
func (s *statement) coerce(v *parallel.Value, to parallel.Type) *parallel.Value {
	if v.Type.Bits != to.Bits {
		v = s.Resize(parallel.OpZExt, s.BitsOf(v), to.Bits)
	}
	return s.Reinterpret(v, to)
}

func (s *statement) run() {
	parts := statementSyntax().FindStringSubmatch(s.text)
	s.require(parts != nil)
	if parts[1] != "" {
		s.guard = s.read(parts[1], parallel.I1)
	}
	words := strings.Split(strings.TrimPrefix(parts[2], "."), ".")
	s.opcode, s.modifiers = words[0], words[1:]
	s.fields = fieldSyntax().FindAllString(strings.Join(strings.Fields(parts[3]), ""), -1)
	if s.opcode == "reg" {
		s.declare(strings.Fields(strings.NewReplacer(",", " ", ".", " ").Replace(s.text))[1:])
		return
	}
	if compute, ok := computations[s.opcode]; ok {
		t := s.takeType()
		s.write(s.field(0), compute(s, t))
	} else {
		perform, ok := actions[s.opcode]
		s.require(ok && s.guard == nil)
		perform(s)
	}
	s.require(len(s.modifiers) == 0)
}

// require refuses the statement unless it has a form that is understood.
func (s *statement) require(understood bool) {
	if !understood {
		s.Unsupported(fmt.Sprintf("the inline PTX '%s'", strings.ReplaceAll(strings.Join(strings.Fields(s.text), " "), "$", "%")))
	}
}

// declare makes registers, given a type and their names.
func (s *statement) declare(words []string) {
	s.require(len(words) > 1 && typeName().MatchString(words[0]))
	for _, name := range words[1:] {
		s.require(s.registers[name] == nil || s.registers[name].Type.Bits == parseType(words[0]).Bits)
		s.registers[name] = parallel.Undef(parseType(words[0]).Type)
	}
}

// take accounts for the first modifier that is one of the given ones and returns it, or returns "".
func (s *statement) take(choices ...string) string {
	return s.takeIf(func(modifier string) bool { return slices.Contains(choices, modifier) })
}

func (s *statement) takeIf(match func(string) bool) string {
	at := slices.IndexFunc(s.modifiers, match)
	if at < 0 {
		return ""
	}
	modifier := s.modifiers[at]
	s.modifiers = slices.Delete(s.modifiers, at, at+1)
	return modifier
}

// ignore accounts for modifiers that make no difference on a CPU.
func (s *statement) ignore(hints ...string) {
	s.modifiers = slices.DeleteFunc(s.modifiers, func(modifier string) bool { return slices.Contains(hints, modifier) })
}
