package frontend

import (
	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/frontend/internal/ops"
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
		return f.Binary(parallel.OpSMax, x, f.Binary(parallel.OpSub, ops.Like(x, 0), x))
	case "fshl", "fshr":
		return f.FunnelShift(name == "fshl", x, args[1], args[2])
	case "uadd.sat":
		return f.Binary(parallel.OpAdd, x, f.Binary(parallel.OpUMin, args[1], f.Not(x)))
	case "usub.sat":
		return f.Binary(parallel.OpSub, x, f.Binary(parallel.OpUMin, args[1], x))
	case "sadd.sat", "ssub.sat":
		result, overflow := f.withOverflow(integerOps[name[1:4]], true, x, args[1])
		largest := f.With(parallel.OpLShr, ops.Like(x, -1), 1)
		return f.Select(overflow, f.Binary(parallel.OpXor, f.SignMask(x), largest), result)
	case "scmp", "ucmp":
		sign, width := parallel.Kind(name[:1]), f.scalarType(in.Type).Bits
		return f.Binary(parallel.OpSub, f.Resize(parallel.OpZExt, f.ICmp(sign+"gt", x, args[1]), width),
			f.Resize(parallel.OpZExt, f.ICmp(sign+"lt", x, args[1]), width))
	}
	return nil
}

func (f *funcImporter) isNegative(x *parallel.Value) *parallel.Value {
	return f.ICmp(parallel.SLT, x, ops.Like(x, 0))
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
		exact := f.Binary(parallel.OpMul, f.Resize(extend, x, wide), f.Resize(extend, y, wide))
		return f.ICmp(parallel.NE, exact, f.Resize(extend, product, wide))
	}
	wrong := f.Binary(parallel.OpAnd, f.ICmp(parallel.NE, x, ops.Like(x, 0)), f.ICmp(parallel.NE, f.Binary(divide, product, x), y))
	if signed { // -1 times the lowest integer survives the division, but leaves all three negative
		return f.Either(wrong, f.isNegative(f.Binary(parallel.OpAnd, product, f.Binary(parallel.OpAnd, x, y))))
	}
	return wrong
}
