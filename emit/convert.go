package emit

import (
	"math"

	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

func (f *function) convert(code parallel.Opcode, x ll.Value, to parallel.Type) ll.Value {
	switch code {
	case parallel.OpTrunc, parallel.OpZExt:
		return f.Unsigned(x, to.Bits)
	case parallel.OpSExt:
		return f.NewSExt(x, ll.Type(to))
	case parallel.OpFPTrunc:
		return f.NewFPTrunc(x, ll.Type(to))
	case parallel.OpFPExt:
		return f.NewFPExt(x, ll.Type(to))
	case parallel.OpFPToSI, parallel.OpFPToUI:
		return f.floatToInt(code, x, to)
	case parallel.OpSIToFP:
		return f.NewSIToFP(x, ll.Type(to))
	case parallel.OpUIToFP:
		return f.NewUIToFP(x, ll.Type(to))
	}
	return f.Reinterpret(x, to)
}

func (f *function) floatToInt(code parallel.Opcode, x ll.Value, to parallel.Type) ll.Value {
	from := ll.TypeOf(x)
	var result ll.Value
	var nanGivesZero bool
	if f.e.Machine.Arch == target.ARM64 && to.Bits%32 == 0 && to.Bits <= 64 {
		result, nanGivesZero = f.CallNamed(ll.Type(to), ll.Overload("llvm."+code.String()+".sat", to, from), x), true
	} else {
		result, nanGivesZero = f.saturate(x, to, code == parallel.OpFPToSI), code == parallel.OpFPToUI
	}
	switch wantZero := from.Bits == 32 && to.Bits <= 32; {
	case wantZero == nanGivesZero:
		return result
	case wantZero:
		return f.NewSelect(f.isNaN(x), ll.Int(to, 0), result)
	}
	return f.NewSelect(f.isNaN(x), ll.SignedMin(to), result)
}

func (f *function) isNaN(x ll.Value) ll.Value { return f.NewFCmp(enum.FPredUNO, x, x) }

// saturate converts with a maximum in front and a blend behind, and gives the least integer for NaN. LLVM's own
// saturating conversions go lane by lane on x86.
func (f *function) saturate(x ll.Value, to parallel.Type, signed bool) ll.Value {
	from := ll.TypeOf(x)
	least, limit, most := 0.0, math.Ldexp(1, to.Bits), ll.Int(to, -1)
	if signed {
		least, limit, most = -limit/2, limit/2, ll.SignedMax(to)
	}
	if to.Bits == 32 && from.Bits == 32 && signed && from.Lanes >= 8 && f.e.Machine.Level >= 3 {
		return f.NewSelect(f.NewFCmp(enum.FPredOGE, x, ll.Float(from, limit)), most, f.truncateOnX86(x))
	}
	raised := f.NewSelect(f.NewFCmp(enum.FPredOGT, x, ll.Float(from, least)), x, ll.Float(from, least))
	if highest := ll.Float(from, limit-1); to.Bits <= 16 { // that is exact
		return f.toInteger(f.NewSelect(f.NewFCmp(enum.FPredOLT, raised, highest), raised, highest), to, signed)
	}
	return f.NewSelect(f.NewFCmp(enum.FPredOGE, x, ll.Float(from, limit)), most, f.toInteger(raised, to, signed))
}

// truncateOnX86 converts floats with the instruction that gives the least integer for all that are out of range.
func (f *function) truncateOnX86(x ll.Value) ll.Value {
	if f.e.Machine.Level < 4 || ll.TypeOf(x).Lanes < 16 {
		return f.Piecewise(8, []ll.Value{x}, func(piece []ll.Value) ll.Value {
			return f.CallNamed(ll.Type(parallel.I32.Vector(8)), "llvm.x86.avx.cvtt.ps2dq.256", piece[0])
		})
	}
	t := ll.Type(parallel.I32.Vector(16))
	return f.Piecewise(16, []ll.Value{x}, func(piece []ll.Value) ll.Value {
		const currentRounding = 4
		return f.CallNamed(t, "llvm.x86.avx512.mask.cvttps2dq.512", piece[0], ll.Zero(t), ll.Int(parallel.I16, -1), ll.I32(currentRounding))
	})
}

// convertsHalves reports whether the machine has instructions for it. Without them LLVM calls helpers that older
// versions of libgcc lack, so we work on the bits instead.
func convertsHalves(machine target.Machine) bool {
	return machine.Arch == target.ARM64 || machine.Level >= 3
}

// The landmarks of a half, as the bits of a float.
const (
	floatInfinity   = 0x7f800000
	halfOverflow    = 0x47800000 // 2^16
	halfLeastNormal = 0x38800000 // 2^-14
	halfRebias      = (127 - 15) << 23
	halfDroppedBits = 13
	halfSign        = 0x8000
	halfExponentOne = 0x0400
	halfInfinity    = 0x7c00
	halfNaN         = 0x7e00
)

func (f *function) halfToFloat(half ll.Value) ll.Value {
	lanes := ll.TypeOf(half).Lanes
	float, word := parallel.F32.Vector(lanes), parallel.I32.Vector(lanes)
	if convertsHalves(f.e.Machine) {
		return f.NewFPExt(f.NewBitCast(half, ll.Shaped(types.Half, lanes)), ll.Type(float))
	}
	c := func(n int64) ll.Value { return ll.Int(word, n) }
	bits := f.Unsigned(half, 32)
	magnitude := f.NewAnd(bits, c(halfSign-1))
	shifted := f.NewShl(magnitude, c(halfDroppedBits))
	// No float here is subnormal, since the CPU may be flushing those.
	subnormal := f.Reinterpret(f.NewFMul(f.NewSIToFP(magnitude, ll.Type(float)), ll.Float(float, 0x1p-24)), word)
	finite := f.NewSelect(f.ICmp(enum.IPredSLT, magnitude, c(halfExponentOne)), subnormal, f.NewAdd(shifted, c(halfRebias)))
	result := f.NewSelect(f.ICmp(enum.IPredSLT, magnitude, c(halfInfinity)), finite, f.NewOr(shifted, c(floatInfinity)))
	return f.Reinterpret(f.NewOr(result, f.NewShl(f.NewAnd(bits, c(halfSign)), c(16))), float)
}

func (f *function) floatToHalf(x ll.Value) ll.Value {
	float := ll.TypeOf(x)
	word := parallel.I32.Vector(float.Lanes)
	if convertsHalves(f.e.Machine) {
		return f.NewBitCast(f.NewFPTrunc(x, ll.Shaped(types.Half, float.Lanes)), ll.Shaped(types.I16, float.Lanes))
	}
	c := func(n int64) ll.Value { return ll.Int(word, n) }
	absolute := f.Intrinsic("fabs", x)
	magnitude := f.Reinterpret(absolute, word)

	odd := f.NewAnd(f.NewLShr(magnitude, c(halfDroppedBits)), c(1))
	rounded := f.NewAdd(f.NewAdd(magnitude, odd), c(1<<(halfDroppedBits-1)-1-halfRebias))
	normal := f.NewLShr(rounded, c(halfDroppedBits))
	// The last place of 0.5 is a half's least subnormal, so the addition rounds as it should.
	subnormal := f.NewAnd(f.Reinterpret(f.NewFAdd(absolute, ll.Float(float, 0.5)), word), c(halfSign-1))
	special := f.NewSelect(f.isNaN(x), c(halfNaN), c(halfInfinity))

	finite := f.NewSelect(f.ICmp(enum.IPredSLT, magnitude, c(halfLeastNormal)), subnormal, normal)
	result := f.NewSelect(f.ICmp(enum.IPredSLT, magnitude, c(halfOverflow)), finite, special)
	sign := f.NewAnd(f.NewLShr(f.Reinterpret(x, word), c(16)), c(halfSign))
	return f.Unsigned(f.NewOr(result, sign), 16)
}
