package frontend

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// ptxStatement is one instruction of an asm statement, while it is imported.
type ptxStatement struct {
	*funcImporter
	text      string
	registers map[string]*parallel.Value // the asm's operands, as $0 and so on, and what it declares
	guard     *parallel.Value            // the predicate that it runs under, or nil
	opcode    string
	modifiers []string // those that are not accounted for yet
	fields    []string // its operands as written
}

var (
	ptxComment   = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/`)
	ptxOperand   = regexp.MustCompile(`\$\{(\d+)(:\w+)?\}`)
	ptxSyntax    = regexp.MustCompile(`^(?:@(!?[%\w]+)\s+)?([.\w:]+)((?s:.*))$`)
	ptxField     = regexp.MustCompile(`\{[^}]*\}|[^,]+`)
	ptxTypeNames = regexp.MustCompile(`^([bus](8|16|32|64)|f32|f64|pred)$`)
)

// inlinePTX imports an asm statement made of the straight-line instructions in ptxComputations and ptxActions.
func (f *funcImporter) inlinePTX(in *llvm.Instr) scalars {
	results := f.scalarTypes(in.Type)
	registers := f.bindAsmOperands(in, results)
	template := ptxOperand.ReplaceAllString(ptxComment.ReplaceAllString(in.Callee.Name, " "), "$$$1")
	if strings.TrimSpace(template) == "" && strings.Contains(in.Callee.Constraints, "~{memory}") {
		f.fence(parallel.BlockScope)
	}
	for text := range strings.SplitSeq(template, ";") {
		if text = strings.TrimSpace(strings.TrimLeft(text, "{} \t\r\n")); text != "" {
			(&ptxStatement{funcImporter: f, text: text, registers: registers}).run()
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
	parts := ptxSyntax.FindStringSubmatch(s.text)
	s.require(parts != nil)
	if parts[1] != "" {
		s.guard = s.read(parts[1], parallel.I1)
	}
	words := strings.Split(strings.TrimPrefix(parts[2], "."), ".")
	s.opcode, s.modifiers = words[0], words[1:]
	s.fields = ptxField.FindAllString(strings.Join(strings.Fields(parts[3]), ""), -1)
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
	s.require(len(words) > 1 && ptxTypeNames.MatchString(words[0]))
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

// ptxType is a type such as .s32, which unlike those of the IR has a sign.
type ptxType struct {
	parallel.Type
	signed bool
}

func parsePTXType(name string) ptxType {
	width, _ := strconv.Atoi(name[1:])
	if name[0] == 'f' {
		return ptxType{Type: parallel.Type{Class: parallel.Float, Bits: width}}
	}
	return ptxType{parallel.Int(max(width, 1)), name[0] == 's'}
}

func (t ptxType) isFloat() bool { return t.Class == parallel.Float }

// bySign picks the opcode that suits the type.
func (t ptxType) bySign(signed, unsigned parallel.Opcode) parallel.Opcode {
	if t.signed {
		return signed
	}
	return unsigned
}

func (t ptxType) extension() parallel.Opcode { return t.bySign(parallel.OpSExt, parallel.OpZExt) }

func (s *ptxStatement) takeType() ptxType {
	name := s.takeIf(ptxTypeNames.MatchString)
	s.require(name != "")
	return parsePTXType(name)
}

func (s *ptxStatement) field(index int) string {
	s.require(index < len(s.fields))
	return s.fields[index]
}

// sources reads all operands after the destination. There must be one for each type.
func (s *ptxStatement) sources(types ...parallel.Type) scalars {
	s.require(len(s.fields) == 1+len(types))
	values := make(scalars, len(types))
	for i, t := range types {
		values[i] = s.read(s.fields[1+i], t)
	}
	return values
}

// vectorFields returns the operands in braces, or the one operand that has none.
func vectorFields(field string) []string { return strings.Split(strings.Trim(field, "{}"), ",") }

func (s *ptxStatement) read(field string, t parallel.Type) *parallel.Value {
	if v := s.registers[field]; v != nil {
		return s.coerce(v, t)
	}
	if negated, ok := strings.CutPrefix(field, "!"); ok && t == parallel.I1 {
		return s.Not(s.read(negated, t))
	}
	if parts := vectorFields(field); len(parts) > 1 && t.Bits%len(parts) == 0 {
		var pieces scalars
		for _, part := range parts {
			pieces = append(pieces, s.read(part, parallel.Int(t.Bits/len(parts))))
		}
		return s.repack(pieces, []parallel.Type{t})[0]
	}
	if name, ok := strings.CutPrefix(field, "%"); ok {
		v := s.specialRegister(name)
		s.require(v != nil)
		return s.coerce(v, t)
	}
	return s.literal(field, t)
}

func (s *ptxStatement) literal(text string, t parallel.Type) *parallel.Value {
	text = strings.ToLower(text)
	if hex, ok := strings.CutPrefix(text, map[int]string{32: "0f", 64: "0d"}[t.Bits]); ok && len(text) == 2+t.Bits/4 && hex != text {
		bits, err := strconv.ParseUint(hex, 16, 64)
		s.require(err == nil)
		return parallel.Const(t, bits)
	}
	if t.Class == parallel.Float {
		x, err := strconv.ParseFloat(text, 64)
		s.require(err == nil)
		return parallel.ConstFloat(t, x)
	}
	digits, negative := strings.CutPrefix(strings.TrimSuffix(text, "u"), "-")
	n, err := strconv.ParseUint(digits, 0, 64)
	s.require(err == nil)
	if negative {
		n = -n
	}
	return parallel.Const(t, n)
}

func (s *ptxStatement) write(field string, v *parallel.Value) {
	if parts := vectorFields(field); len(parts) > 1 && v.Type.Bits%len(parts) == 0 {
		types := slices.Repeat([]parallel.Type{parallel.Int(v.Type.Bits / len(parts))}, len(parts))
		for i, piece := range s.repack(scalars{v}, types) {
			s.write(parts[i], piece)
		}
		return
	}
	if field == "_" {
		return
	}
	old := s.registers[field]
	s.require(old != nil)
	if v = s.coerce(v, old.Type); s.guard != nil {
		v = s.Select(s.guard, v, old)
	}
	s.registers[field] = v
}
