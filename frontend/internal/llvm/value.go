package llvm

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

var constantWords = map[string]ValueKind{
	"true": Number, "false": Number, "null": Zero, "zeroinitializer": Zero, "undef": Undef, "poison": Undef,
	"c": Bytes, "splat": Splat, "asm": Asm, "none": Opaque, "blockaddress": Opaque,
	"getelementptr": Expr, "addrspacecast": Expr, "bitcast": Expr, "ptrtoint": Expr, "ptrtoaddr": Expr,
	"inttoptr": Expr, "trunc": Expr, "add": Expr, "sub": Expr, "mul": Expr, "shl": Expr, "xor": Expr,
}

func isNumber(word string) bool { return word[0] == '-' || '0' <= word[0] && word[0] <= '9' }

// atConstant reports whether the word that comes next starts a constant.
func (p *parser) atConstant() bool {
	word := p.peek().text
	return isNumber(word) || constantWords[word] != 0
}

func (p *parser) parseOperand() *Value { return p.parseValue(p.parseType()) }

func (p *parser) parseValue(t *Type) *Value {
	defer p.nest()()
	v, first := &Value{Type: t}, p.next()
	switch {
	case first.kind == localToken:
		v.Kind, v.Name = Local, first.text
	case first.kind == symbolToken:
		v.Kind, v.Name = Symbol, first.text
	case first.kind == wordToken && isNumber(first.text):
		v.Kind, v.Bits = Number, p.numberBits(t, first.text)
	case first.kind == wordToken:
		p.parseKeywordConstant(v, first.text)
	case first.is("["):
		p.parseAggregate(v, "]")
	case first.is("{"):
		p.parseAggregate(v, "}")
	case first.is("<") && p.accept("{"):
		p.parseAggregate(v, "}")
		p.expect(">")
	case first.is("<"):
		p.parseAggregate(v, ">")
	default:
		panic(p.errorf("want a value, have %q", first.text))
	}
	v.Span = p.since(first.span.Start)
	return v
}

func (p *parser) parseAggregate(v *Value, closer string) {
	v.Kind = Aggregate
	p.list(closer, func() { v.Elems = append(v.Elems, p.parseOperand()) })
	if int64(len(v.Elems)) != v.Type.Len+int64(len(v.Type.Fields)) {
		panic(p.errorf("%d elements do not make a value of this type", len(v.Elems)))
	}
}

func (p *parser) parseKeywordConstant(v *Value, word string) {
	v.Kind = constantWords[word]
	switch v.Kind {
	case Zero, Undef:
	case Number:
		v.Bits = new(big.Int)
		if word == "true" {
			v.Bits.SetInt64(1)
		}
	case Bytes:
		v.Name = p.take(stringToken)
	case Splat:
		p.expect("(")
		v.Elems = []*Value{p.parseOperand()}
		p.expect(")")
	case Asm:
		for p.peek().kind == wordToken {
			v.Volatile = v.Volatile || p.peek().text == "sideeffect"
			p.next()
		}
		v.Name = p.take(stringToken)
		p.expect(",")
		v.Constraints = p.take(stringToken)
	case Expr:
		v.Expr = p.parseExpr(word, v.Type)
	case Opaque:
		v.Name = word
		p.skipGroup()
	default:
		panic(p.errorf("want a value, have %q", word))
	}
}

func (p *parser) parseExpr(op string, t *Type) *Instr {
	in := &Instr{Op: op, Type: t}
	for !p.accept("(") {
		word := p.take(wordToken)
		in.Words = append(in.Words, word)
		if word == "inrange" {
			p.skipGroup()
		}
	}
	if op == "getelementptr" {
		in.Elem = p.parseType()
		p.expect(",")
	}
	p.list(")", func() {
		in.Args = append(in.Args, p.parseOperand())
		if p.accept("to") {
			p.parseType()
		}
	})
	return in
}

// numberBits returns the bits of an integer or floating-point literal.
func (p *parser) numberBits(t *Type, text string) *big.Int {
	hex, isHex := strings.CutPrefix(text, "0x")
	switch {
	case t.Kind == Int:
		if n, ok := new(big.Int).SetString(text, 10); ok {
			if n.Sign() < 0 {
				n.Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(t.Bits)))
			}
			return n
		}
	case t.Kind == Float && isHex:
		if double, err := strconv.ParseUint(hex, 16, 64); err == nil {
			return floatBits(t, double)
		}
	case t.Kind == Float:
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return floatBits(t, math.Float64bits(x))
		}
	case isHex && hex != "": // a letter for the format, then the bits
		if n, ok := new(big.Int).SetString(hex[1:], 16); ok && n.Sign() >= 0 {
			return n
		}
	}
	panic(p.errorf("%q is not a number of this type", text))
}

// floatBits converts from a double, which is how floats of both widths are written.
func floatBits(t *Type, double uint64) *big.Int {
	bits := double
	if x := math.Float64frombits(double); t.Bits == 32 && math.IsNaN(x) {
		// A conversion by the hardware would make a signalling NaN quiet.
		bits = double>>63<<31 | 0xff<<23 | double>>29&(1<<23-1)
	} else if t.Bits == 32 {
		bits = uint64(math.Float32bits(float32(x)))
	}
	return new(big.Int).SetUint64(bits)
}
