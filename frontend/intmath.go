package frontend

import (
	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

var (
	minMaxOps = map[string]parallel.Opcode{
		"smin": parallel.OpSMin, "smax": parallel.OpSMax, "umin": parallel.OpUMin, "umax": parallel.OpUMax,
	}
	bitFunctions = map[string]parallel.Kind{
		"ctpop": parallel.PopCount, "ctlz": parallel.CLZ, "cttz": parallel.CTZ, "bitreverse": "bitreverse", "bswap": "bswap",
	}
)

// integerIntrinsic imports one lane of an intrinsic on integers, or returns nil.
func (f *funcImporter) integerIntrinsic(in *llvm.Instr, name string, args scalars) *parallel.Value {
	x := args[0]
	if code, ok := minMaxOps[name]; ok {
		return f.Binary(code, x, args[1])
	}
	if kind, ok := bitFunctions[name]; ok {
		return f.Math(kind, x)
	}
	switch name {
	case "abs":
		return f.Binary(parallel.OpSMax, x, f.Binary(parallel.OpSub, like(x, 0), x))
	case "fshl", "fshr":
		return f.funnelShift(name == "fshl", x, args[1], args[2])
	case "uadd.sat":
		return f.Binary(parallel.OpAdd, x, f.Binary(parallel.OpUMin, args[1], f.Not(x)))
	case "usub.sat":
		return f.Binary(parallel.OpSub, x, f.Binary(parallel.OpUMin, args[1], x))
	case "sadd.sat", "ssub.sat":
		result, overflow := f.withOverflow(integerOps[name[1:4]], true, x, args[1])
		largest := f.with(parallel.OpLShr, like(x, -1), 1)
		return f.Select(overflow, f.Binary(parallel.OpXor, f.signMask(x), largest), result)
	case "scmp", "ucmp":
		sign, width := parallel.Kind(name[:1]), f.scalarType(in.Type).Bits
		return f.Binary(parallel.OpSub, f.resize(parallel.OpZExt, f.ICmp(sign+"gt", x, args[1]), width),
			f.resize(parallel.OpZExt, f.ICmp(sign+"lt", x, args[1]), width))
	}
	return nil
}

// signMask copies the top bit of x into all of them.
func (f *funcImporter) signMask(x *parallel.Value) *parallel.Value {
	return f.with(parallel.OpAShr, x, int64(x.Type.Bits-1))
}

func (f *funcImporter) isNegative(x *parallel.Value) *parallel.Value {
	return f.ICmp(parallel.SLT, x, like(x, 0))
}

// funnelShift shifts two joined integers by an amount modulo their width, and returns the half that it shifts toward.
func (f *funcImporter) funnelShift(left bool, high, low, amount *parallel.Value) *parallel.Value {
	width := int64(high.Type.Bits)
	var up, down *parallel.Value
	if amount.IsConst() {
		n := int64(amount.Bits() % uint64(width))
		up, down = like(high, n), like(high, width-n)
	} else {
		up = f.with(parallel.OpURem, amount, width)
		down = f.Binary(parallel.OpSub, like(high, width), up)
	}
	if !left {
		up, down = down, up
	}
	return f.either(f.Binary(parallel.OpShl, high, up), f.Binary(parallel.OpLShr, low, down))
}

// withOverflow adds, subtracts or multiplies, and says whether the result wrapped.
func (f *funcImporter) withOverflow(code parallel.Opcode, signed bool, x, y *parallel.Value) (result, overflow *parallel.Value) {
	result = f.Binary(code, x, y)
	switch {
	case code == parallel.OpMul:
		overflow = f.productOverflows(signed, x, y, result)
	case signed && code == parallel.OpAdd:
		overflow = f.ICmp(parallel.NE, f.ICmp(parallel.SLT, result, x), f.isNegative(y))
	case signed:
		overflow = f.ICmp(parallel.NE, f.ICmp(parallel.SGT, result, x), f.isNegative(y))
	case code == parallel.OpAdd:
		overflow = f.ICmp(parallel.ULT, result, x)
	default:
		overflow = f.ICmp(parallel.ULT, x, y)
	}
	return result, overflow
}

func (f *funcImporter) productOverflows(signed bool, x, y, product *parallel.Value) *parallel.Value {
	extend, divide := parallel.OpZExt, parallel.OpUDiv
	if signed {
		extend, divide = parallel.OpSExt, parallel.OpSDiv
	}
	if wide := 2 * x.Type.Bits; wide <= parallel.MaxIntBits {
		exact := f.Binary(parallel.OpMul, f.resize(extend, x, wide), f.resize(extend, y, wide))
		return f.ICmp(parallel.NE, exact, f.resize(extend, product, wide))
	}
	wrong := f.Binary(parallel.OpAnd, f.ICmp(parallel.NE, x, like(x, 0)), f.ICmp(parallel.NE, f.Binary(divide, product, x), y))
	if signed { // -1 times the lowest integer survives the division, but leaves all three negative
		return f.either(wrong, f.isNegative(f.Binary(parallel.OpAnd, product, f.Binary(parallel.OpAnd, x, y))))
	}
	return wrong
}
