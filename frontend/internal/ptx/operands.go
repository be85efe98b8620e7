package ptx

import (
	"slices"
	"strconv"
	"strings"

	"gpu2cpu/parallel"
)

// dataType is a type such as .s32, which unlike those of the IR has a sign.
type dataType struct {
	parallel.Type
	signed bool
}

func parseType(name string) dataType {
	width, _ := strconv.Atoi(name[1:])
	if name[0] == 'f' {
		return dataType{Type: parallel.Type{Class: parallel.Float, Bits: width}}
	}
	return dataType{parallel.Int(max(width, 1)), name[0] == 's'}
}

func (t dataType) isFloat() bool { return t.Class == parallel.Float }

// bySign picks the opcode that suits the type.
func (t dataType) bySign(signed, unsigned parallel.Opcode) parallel.Opcode {
	if t.signed {
		return signed
	}
	return unsigned
}

func (t dataType) extension() parallel.Opcode { return t.bySign(parallel.OpSExt, parallel.OpZExt) }

func (s *statement) takeType() dataType {
	name := s.takeIf(typeName().MatchString)
	s.require(name != "")
	return parseType(name)
}

func (s *statement) field(index int) string {
	s.require(index < len(s.fields))
	return s.fields[index]
}

// sources reads all operands after the destination. There must be one for each type.
func (s *statement) sources(types ...parallel.Type) []*parallel.Value {
	s.require(len(s.fields) == 1+len(types))
	values := make([]*parallel.Value, len(types))
	for i, t := range types {
		values[i] = s.read(s.fields[1+i], t)
	}
	return values
}

// vectorFields returns the operands in braces, or the one operand that has none.
func vectorFields(field string) []string { return strings.Split(strings.Trim(field, "{}"), ",") }

func (s *statement) read(field string, t parallel.Type) *parallel.Value {
	if v := s.registers[field]; v != nil {
		return s.coerce(v, t)
	}
	if negated, ok := strings.CutPrefix(field, "!"); ok && t == parallel.I1 {
		return s.Not(s.read(negated, t))
	}
	if parts := vectorFields(field); len(parts) > 1 && t.Bits%len(parts) == 0 {
		var pieces []*parallel.Value
		for _, part := range parts {
			pieces = append(pieces, s.read(part, parallel.Int(t.Bits/len(parts))))
		}
		return s.Repack(pieces, []parallel.Type{t})[0]
	}
	if name, ok := strings.CutPrefix(field, "%"); ok {
		v := s.SpecialRegister(name)
		s.require(v != nil)
		return s.coerce(v, t)
	}
	return s.literal(field, t)
}

func (s *statement) literal(text string, t parallel.Type) *parallel.Value {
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

func (s *statement) write(field string, v *parallel.Value) {
	if parts := vectorFields(field); len(parts) > 1 && v.Type.Bits%len(parts) == 0 {
		types := slices.Repeat([]parallel.Type{parallel.Int(v.Type.Bits / len(parts))}, len(parts))
		for i, piece := range s.Repack([]*parallel.Value{v}, types) {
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
