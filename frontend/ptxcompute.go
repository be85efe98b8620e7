package frontend

import (
	"strings"

	"gpu2cpu/parallel"
)

type ptxComputation func(*ptxStatement, ptxType) *parallel.Value

// ptxComputations are the instructions that only work out a value of their type for their first operand.
var ptxComputations = map[string]ptxComputation{
	"mov": func(s *ptxStatement, t ptxType) *parallel.Value { return s.sources(t.Type)[0] },
	"not": func(s *ptxStatement, t ptxType) *parallel.Value { return s.Not(s.integers(t, 1)[0]) },
	"selp": func(s *ptxStatement, t ptxType) *parallel.Value {
		args := s.sources(t.Type, t.Type, parallel.I1)
		return s.Select(args[2], args[0], args[1])
	},
	"add": (*ptxStatement).binary, "sub": (*ptxStatement).binary, "div": (*ptxStatement).binary, "rem": (*ptxStatement).binary,
	"and": (*ptxStatement).binary, "or": (*ptxStatement).binary, "xor": (*ptxStatement).binary,
	"min": (*ptxStatement).binary, "max": (*ptxStatement).binary,
	"mul": (*ptxStatement).multiply, "mad": (*ptxStatement).multiply, "fma": (*ptxStatement).multiply,
	"shl": (*ptxStatement).shift, "shr": (*ptxStatement).shift, "shf": (*ptxStatement).funnel,
	"popc": bitFunction(parallel.PopCount), "clz": bitFunction(parallel.CLZ), "brev": bitFunction("bitreverse"),
	"sqrt": floatFunction("sqrt"), "rsqrt": floatFunction("rsqrt"), "ex2": floatFunction("exp2"), "lg2": floatFunction("log2"),
	"sin": floatFunction("sin"), "cos": floatFunction("cos"), "tanh": floatFunction("tanh"),
	"rcp": func(s *ptxStatement, t ptxType) *parallel.Value {
		return s.Binary(parallel.OpFDiv, parallel.ConstFloat(t.Type, 1), s.floats(t, 1)[0])
	},
	"setp": (*ptxStatement).compare, "bfe": (*ptxStatement).extractField, "bfi": (*ptxStatement).insertField,
	"bfind": (*ptxStatement).findBit, "lop3": (*ptxStatement).lookUpLogic, "prmt": (*ptxStatement).permuteBytes,
	"vabsdiff4": (*ptxStatement).sumByteDistances,
}

func (s *ptxStatement) alike(t ptxType, count int) scalars {
	return s.sources([]parallel.Type{t.Type, t.Type, t.Type, t.Type}[:count]...)
}

func (s *ptxStatement) integers(t ptxType, count int) scalars {
	s.require(!t.isFloat())
	return s.alike(t, count)
}

// floats reads the operands of an instruction that rounds to nearest, or that only promises an approximation.
func (s *ptxStatement) floats(t ptxType, count int) scalars {
	s.require(t.isFloat())
	if s.take("approx", "full") != "" {
		s.ignore("ftz")
	}
	s.ignore("rn")
	return s.alike(t, count)
}

func bitFunction(kind parallel.Kind) ptxComputation {
	return func(s *ptxStatement, t ptxType) *parallel.Value { return s.Math(kind, s.integers(t, 1)...) }
}

func floatFunction(kind parallel.Kind) ptxComputation {
	return func(s *ptxStatement, t ptxType) *parallel.Value { return s.Math(kind, s.floats(t, 1)...) }
}

func (s *ptxStatement) binary(t ptxType) *parallel.Value {
	if t.isFloat() {
		args := s.floats(t, 2)
		if s.opcode == "min" || s.opcode == "max" {
			return s.Math(parallel.Kind("f"+s.opcode), args...)
		}
		s.require(floatOps["f"+s.opcode] != 0)
		return s.Binary(floatOps["f"+s.opcode], args[0], args[1])
	}
	code, ok := integerOps[s.opcode]
	if !ok { // each table has a signed and an unsigned form of some of the rest
		signed, unsigned := "s"+s.opcode, "u"+s.opcode
		code = t.bySign(max(integerOps[signed], minMaxOps[signed]), max(integerOps[unsigned], minMaxOps[unsigned]))
	}
	args := s.integers(t, 2)
	return s.Binary(code, args[0], args[1])
}

func (s *ptxStatement) multiply(t ptxType) *parallel.Value {
	switch {
	case t.isFloat() && s.opcode == "mul":
		return s.binary(t)
	case t.isFloat():
		return s.Math(parallel.FMA, s.floats(t, 3)...)
	}
	part := s.take("lo", "hi", "wide")
	s.require(part != "" && len(s.fields) == map[string]int{"mul": 3, "mad": 4}[s.opcode])
	x, y := s.read(s.fields[1], t.Type), s.read(s.fields[2], t.Type)
	if part != "lo" {
		x, y = s.resize(t.extension(), x, 2*t.Bits), s.resize(t.extension(), y, 2*t.Bits)
	}
	product := s.Binary(parallel.OpMul, x, y)
	if part == "hi" {
		product = s.coerce(s.with(parallel.OpLShr, product, int64(t.Bits)), t.Type)
	}
	if s.opcode == "mad" {
		return s.Binary(parallel.OpAdd, product, s.read(s.fields[3], product.Type))
	}
	return product
}

func (s *ptxStatement) shift(t ptxType) *parallel.Value {
	s.require(!t.isFloat())
	args := s.sources(t.Type, parallel.I32)
	amount := s.coerce(s.with(parallel.OpUMin, args[1], int64(t.Bits)), t.Type)
	if s.opcode == "shl" {
		return s.Binary(parallel.OpShl, args[0], amount)
	}
	return s.Binary(t.bySign(parallel.OpAShr, parallel.OpLShr), args[0], amount)
}

func (s *ptxStatement) funnel(t ptxType) *parallel.Value {
	direction, mode, args := s.take("l", "r"), s.take("wrap", "clamp"), s.integers(t, 3)
	s.require(direction != "" && mode != "")
	low, high := args[0], args[1]
	shifted := s.funnelShift(direction == "l", high, low, args[2])
	if mode == "wrap" {
		return shifted
	}
	if direction == "l" {
		high = low
	}
	return s.Select(s.ICmp(parallel.UGE, args[2], like(args[2], int64(t.Bits))), high, shifted)
}

func (s *ptxStatement) compare(t ptxType) *parallel.Value {
	args := s.alike(t, 2)
	relation := s.take("eq", "ne", "lt", "le", "gt", "ge")
	s.require(relation != "")
	switch {
	case t.isFloat():
		return s.fcmp(parallel.Kind("o"+relation), args[0], args[1])
	case relation == "eq" || relation == "ne":
	case t.signed:
		relation = "s" + relation
	default:
		relation = "u" + relation
	}
	return s.ICmp(parallel.Kind(relation), args[0], args[1])
}

// bitField returns the position and length of a field, of which only the low bytes count, in the type of its word.
func (s *ptxStatement) bitField(t ptxType, position, length *parallel.Value) (_, _ *parallel.Value) {
	s.require(!t.isFloat() && t.Bits >= 32)
	return s.coerce(s.with(parallel.OpAnd, position, 0xff), t.Type), s.coerce(s.with(parallel.OpAnd, length, 0xff), t.Type)
}

func (s *ptxStatement) lowMask(length *parallel.Value) *parallel.Value {
	return s.Not(s.Binary(parallel.OpShl, like(length, -1), length))
}

func (s *ptxStatement) extractField(t ptxType) *parallel.Value {
	args := s.sources(t.Type, parallel.I32, parallel.I32)
	position, length := s.bitField(t, args[1], args[2])
	field := s.Binary(parallel.OpAnd, s.Binary(t.bySign(parallel.OpAShr, parallel.OpLShr), args[0], position), s.lowMask(length))
	if !t.signed {
		return field
	}
	unused := s.with(parallel.OpSMax, s.Binary(parallel.OpSub, like(length, int64(t.Bits)), length), 0)
	return s.Binary(parallel.OpAShr, s.Binary(parallel.OpShl, field, unused), unused)
}

func (s *ptxStatement) insertField(t ptxType) *parallel.Value {
	args := s.sources(t.Type, t.Type, parallel.I32, parallel.I32)
	position, length := s.bitField(t, args[2], args[3])
	return s.blend(s.Binary(parallel.OpShl, s.lowMask(length), position), s.Binary(parallel.OpShl, args[0], position), args[1])
}

// blend takes the bits of x where mask is set, and those of y elsewhere.
func (s *ptxStatement) blend(mask, x, y *parallel.Value) *parallel.Value {
	return s.Binary(parallel.OpXor, y, s.Binary(parallel.OpAnd, mask, s.Binary(parallel.OpXor, x, y)))
}

func (s *ptxStatement) findBit(t ptxType) *parallel.Value {
	x := s.integers(t, 1)[0]
	if t.signed {
		x = s.Binary(parallel.OpXor, x, s.signMask(x))
	}
	leading := s.coerce(s.Math(parallel.CLZ, x), parallel.I32)
	if s.take("shiftamt") != "" {
		return s.Select(s.ICmp(parallel.EQ, x, like(x, 0)), word(-1), leading)
	}
	return s.Binary(parallel.OpSub, word(int64(t.Bits-1)), leading)
}

func (s *ptxStatement) lookUpLogic(t ptxType) *parallel.Value {
	args := s.integers(t, 4)
	s.require(args[3].IsConst())
	var lookUp func(inputs scalars, table uint64) *parallel.Value
	lookUp = func(inputs scalars, table uint64) *parallel.Value {
		if len(inputs) == 0 {
			return like(args[0], -int64(table&1))
		}
		half := 1 << (len(inputs) - 1)
		return s.blend(inputs[0], lookUp(inputs[1:], table>>half), lookUp(inputs[1:], table))
	}
	return lookUp(args[:3], args[3].Bits())
}

func (s *ptxStatement) permuteBytes(t ptxType) *parallel.Value {
	s.require(t.Type == parallel.I32)
	args := s.integers(t, 3)
	pool := s.repack(args[:2], []parallel.Type{parallel.I64})[0]
	picked := make(scalars, 4)
	for i := range picked {
		selector := s.with(parallel.OpLShr, args[2], int64(4*i))
		shift := s.coerce(s.with(parallel.OpShl, s.with(parallel.OpAnd, selector, 7), 3), parallel.I64)
		plain := s.coerce(s.Binary(parallel.OpLShr, pool, shift), parallel.I8)
		picked[i] = s.Select(s.ICmp(parallel.NE, s.with(parallel.OpAnd, selector, 8), word(0)), s.signMask(plain), plain)
	}
	return s.repack(picked, []parallel.Type{parallel.I32})[0]
}

// sumByteDistances imports vabsdiff4 on unsigned bytes, which packs the distances or, with .add, adds them up.
func (s *ptxStatement) sumByteDistances(t ptxType) *parallel.Value {
	s.require(strings.HasPrefix(s.text[len(s.opcode):], ".u32.u32.u32"))
	s.ignore("u32")
	args, adds := s.integers(t, 3), s.take("add") != ""
	total := word(0)
	if adds {
		total = args[2]
	}
	for shift := int64(0); shift < 32; shift += 8 {
		x := s.with(parallel.OpAnd, s.with(parallel.OpLShr, args[0], shift), 0xff)
		y := s.with(parallel.OpAnd, s.with(parallel.OpLShr, args[1], shift), 0xff)
		distance := s.Binary(parallel.OpSub, s.Binary(parallel.OpUMax, x, y), s.Binary(parallel.OpUMin, x, y))
		if !adds {
			distance = s.with(parallel.OpShl, distance, shift)
		}
		total = s.Binary(parallel.OpAdd, total, distance)
	}
	return total
}
