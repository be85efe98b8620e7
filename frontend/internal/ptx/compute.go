package ptx

import (
	"strings"

	"gpu2cpu/frontend/internal/ops"
	"gpu2cpu/parallel"
)

type computation func(*statement, dataType) *parallel.Value

// computations are the instructions that only work out a value of their type for their first operand.
var computations = map[string]computation{
	"mov": func(s *statement, t dataType) *parallel.Value { return s.sources(t.Type)[0] },
	"not": func(s *statement, t dataType) *parallel.Value { return s.Not(s.integers(t, 1)[0]) },
	"selp": func(s *statement, t dataType) *parallel.Value {
		args := s.sources(t.Type, t.Type, parallel.I1)
		return s.Select(args[2], args[0], args[1])
	},
	"add": (*statement).binary, "sub": (*statement).binary, "div": (*statement).binary, "rem": (*statement).binary,
	"and": (*statement).binary, "or": (*statement).binary, "xor": (*statement).binary,
	"min": (*statement).binary, "max": (*statement).binary,
	"mul": (*statement).multiply, "mad": (*statement).multiply, "fma": (*statement).multiply,
	"shl": (*statement).shift, "shr": (*statement).shift, "shf": (*statement).funnel,
	"popc": bitFunction(parallel.PopCount), "clz": bitFunction(parallel.CLZ), "brev": bitFunction("bitreverse"),
	"sqrt": floatFunction("sqrt"), "rsqrt": floatFunction("rsqrt"), "ex2": floatFunction("exp2"), "lg2": floatFunction("log2"),
	"sin": floatFunction("sin"), "cos": floatFunction("cos"), "tanh": floatFunction("tanh"),
	"rcp": func(s *statement, t dataType) *parallel.Value {
		return s.Binary(parallel.OpFDiv, parallel.ConstFloat(t.Type, 1), s.floats(t, 1)[0])
	},
	"setp": (*statement).compare, "bfe": (*statement).extractField, "bfi": (*statement).insertField,
	"bfind": (*statement).findBit, "lop3": (*statement).lookUpLogic, "prmt": (*statement).permuteBytes,
	"vabsdiff4": (*statement).sumByteDistances,
}

func (s *statement) alike(t dataType, count int) []*parallel.Value {
	return s.sources([]parallel.Type{t.Type, t.Type, t.Type, t.Type}[:count]...)
}

func (s *statement) integers(t dataType, count int) []*parallel.Value {
	s.require(!t.isFloat())
	return s.alike(t, count)
}

// floats reads the operands of an instruction that rounds to nearest, or that only promises an approximation.
func (s *statement) floats(t dataType, count int) []*parallel.Value {
	s.require(t.isFloat())
	if s.take("approx", "full") != "" {
		s.ignore("ftz")
	}
	s.ignore("rn")
	return s.alike(t, count)
}

func bitFunction(kind parallel.Kind) computation {
	return func(s *statement, t dataType) *parallel.Value { return s.Math(kind, s.integers(t, 1)...) }
}

func floatFunction(kind parallel.Kind) computation {
	return func(s *statement, t dataType) *parallel.Value { return s.Math(kind, s.floats(t, 1)...) }
}

// binaryOps gives the opcodes of an instruction for each class of type.
var binaryOps = map[string]struct{ signed, unsigned, float parallel.Opcode }{
	"add": {parallel.OpAdd, parallel.OpAdd, parallel.OpFAdd}, "sub": {parallel.OpSub, parallel.OpSub, parallel.OpFSub},
	"mul": {float: parallel.OpFMul}, "div": {parallel.OpSDiv, parallel.OpUDiv, parallel.OpFDiv},
	"rem": {parallel.OpSRem, parallel.OpURem, 0},
	"min": {parallel.OpSMin, parallel.OpUMin, 0}, "max": {parallel.OpSMax, parallel.OpUMax, 0},
	"and": {parallel.OpAnd, parallel.OpAnd, 0}, "or": {parallel.OpOr, parallel.OpOr, 0}, "xor": {parallel.OpXor, parallel.OpXor, 0},
}

func (s *statement) binary(t dataType) *parallel.Value {
	codes := binaryOps[s.opcode]
	if !t.isFloat() {
		args := s.integers(t, 2)
		return s.Binary(t.bySign(codes.signed, codes.unsigned), args[0], args[1])
	}
	args := s.floats(t, 2)
	if s.opcode == "min" || s.opcode == "max" {
		return s.Math(parallel.Kind("f"+s.opcode), args...)
	}
	s.require(codes.float != 0)
	return s.Binary(codes.float, args[0], args[1])
}

func (s *statement) multiply(t dataType) *parallel.Value {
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
		x, y = s.Resize(t.extension(), x, 2*t.Bits), s.Resize(t.extension(), y, 2*t.Bits)
	}
	product := s.Binary(parallel.OpMul, x, y)
	if part == "hi" {
		product = s.coerce(s.With(parallel.OpLShr, product, int64(t.Bits)), t.Type)
	}
	if s.opcode == "mad" {
		return s.Binary(parallel.OpAdd, product, s.read(s.fields[3], product.Type))
	}
	return product
}

func (s *statement) shift(t dataType) *parallel.Value {
	s.require(!t.isFloat())
	args := s.sources(t.Type, parallel.I32)
	amount := s.coerce(s.With(parallel.OpUMin, args[1], int64(t.Bits)), t.Type)
	if s.opcode == "shl" {
		return s.Binary(parallel.OpShl, args[0], amount)
	}
	return s.Binary(t.bySign(parallel.OpAShr, parallel.OpLShr), args[0], amount)
}

func (s *statement) funnel(t dataType) *parallel.Value {
	direction, mode, args := s.take("l", "r"), s.take("wrap", "clamp"), s.integers(t, 3)
	s.require(direction != "" && mode != "")
	low, high := args[0], args[1]
	shifted := s.FunnelShift(direction == "l", high, low, args[2])
	if mode == "wrap" {
		return shifted
	}
	if direction == "l" {
		high = low
	}
	return s.Select(s.ICmp(parallel.UGE, args[2], ops.Like(args[2], int64(t.Bits))), high, shifted)
}

func (s *statement) compare(t dataType) *parallel.Value {
	args := s.alike(t, 2)
	relation := s.take("eq", "ne", "lt", "le", "gt", "ge")
	s.require(relation != "")
	switch {
	case t.isFloat():
		return s.FCmp(parallel.Kind("o"+relation), args[0], args[1])
	case relation == "eq" || relation == "ne":
	case t.signed:
		relation = "s" + relation
	default:
		relation = "u" + relation
	}
	return s.ICmp(parallel.Kind(relation), args[0], args[1])
}

// bitField returns the position and length of a field, of which only the low bytes count, in the type of its word.
func (s *statement) bitField(t dataType, position, length *parallel.Value) (_, _ *parallel.Value) {
	s.require(!t.isFloat() && t.Bits >= 32)
	return s.coerce(s.With(parallel.OpAnd, position, 0xff), t.Type), s.coerce(s.With(parallel.OpAnd, length, 0xff), t.Type)
}

func (s *statement) lowMask(length *parallel.Value) *parallel.Value {
	return s.Not(s.Binary(parallel.OpShl, ops.Like(length, -1), length))
}

func (s *statement) extractField(t dataType) *parallel.Value {
	args := s.sources(t.Type, parallel.I32, parallel.I32)
	position, length := s.bitField(t, args[1], args[2])
	field := s.Binary(parallel.OpAnd, s.Binary(t.bySign(parallel.OpAShr, parallel.OpLShr), args[0], position), s.lowMask(length))
	if !t.signed {
		return field
	}
	unused := s.With(parallel.OpSMax, s.Binary(parallel.OpSub, ops.Like(length, int64(t.Bits)), length), 0)
	return s.Binary(parallel.OpAShr, s.Binary(parallel.OpShl, field, unused), unused)
}

func (s *statement) insertField(t dataType) *parallel.Value {
	args := s.sources(t.Type, t.Type, parallel.I32, parallel.I32)
	position, length := s.bitField(t, args[2], args[3])
	return s.blend(s.Binary(parallel.OpShl, s.lowMask(length), position), s.Binary(parallel.OpShl, args[0], position), args[1])
}

// blend takes the bits of x where mask is set, and those of y elsewhere.
func (s *statement) blend(mask, x, y *parallel.Value) *parallel.Value {
	return s.Binary(parallel.OpXor, y, s.Binary(parallel.OpAnd, mask, s.Binary(parallel.OpXor, x, y)))
}

func (s *statement) findBit(t dataType) *parallel.Value {
	x := s.integers(t, 1)[0]
	if t.signed {
		x = s.Binary(parallel.OpXor, x, s.SignMask(x))
	}
	leading := s.coerce(s.Math(parallel.CLZ, x), parallel.I32)
	if s.take("shiftamt") != "" {
		return s.Select(s.ICmp(parallel.EQ, x, ops.Like(x, 0)), ops.Word(-1), leading)
	}
	return s.Binary(parallel.OpSub, ops.Word(int64(t.Bits-1)), leading)
}

func (s *statement) lookUpLogic(t dataType) *parallel.Value {
	args := s.integers(t, 4)
	s.require(args[3].IsConst())
	var lookUp func(inputs []*parallel.Value, table uint64) *parallel.Value
	lookUp = func(inputs []*parallel.Value, table uint64) *parallel.Value {
		if len(inputs) == 0 {
			return ops.Like(args[0], -int64(table&1))
		}
		half := 1 << (len(inputs) - 1)
		return s.blend(inputs[0], lookUp(inputs[1:], table>>half), lookUp(inputs[1:], table))
	}
	return lookUp(args[:3], args[3].Bits())
}

func (s *statement) permuteBytes(t dataType) *parallel.Value {
	s.require(t.Type == parallel.I32)
	args := s.integers(t, 3)
	pool := s.Repack(args[:2], []parallel.Type{parallel.I64})[0]
	picked := make([]*parallel.Value, 4)
	for i := range picked {
		selector := s.With(parallel.OpLShr, args[2], int64(4*i))
		shift := s.coerce(s.With(parallel.OpShl, s.With(parallel.OpAnd, selector, 7), 3), parallel.I64)
		plain := s.coerce(s.Binary(parallel.OpLShr, pool, shift), parallel.I8)
		picked[i] = s.Select(s.ICmp(parallel.NE, s.With(parallel.OpAnd, selector, 8), ops.Word(0)), s.SignMask(plain), plain)
	}
	return s.Repack(picked, []parallel.Type{parallel.I32})[0]
}

// sumByteDistances imports vabsdiff4 on unsigned bytes, which packs the distances or, with .add, adds them up.
func (s *statement) sumByteDistances(t dataType) *parallel.Value {
	s.require(strings.HasPrefix(s.text[len(s.opcode):], ".u32.u32.u32"))
	s.ignore("u32")
	args, adds := s.integers(t, 3), s.take("add") != ""
	total := ops.Word(0)
	if adds {
		total = args[2]
	}
	for shift := int64(0); shift < 32; shift += 8 {
		x := s.With(parallel.OpAnd, s.With(parallel.OpLShr, args[0], shift), 0xff)
		y := s.With(parallel.OpAnd, s.With(parallel.OpLShr, args[1], shift), 0xff)
		distance := s.Binary(parallel.OpSub, s.Binary(parallel.OpUMax, x, y), s.Binary(parallel.OpUMin, x, y))
		if !adds {
			distance = s.With(parallel.OpShl, distance, shift)
		}
		total = s.Binary(parallel.OpAdd, total, distance)
	}
	return total
}
