package emit

import (
	"fmt"
	"math"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// mathIntrinsics names the functions that LLVM has exactly.
var mathIntrinsics = map[parallel.Kind]string{
	"fabs": "fabs", "sqrt": "sqrt", "floor": "floor", "ceil": "ceil", "trunc": "trunc", "rint": "rint", "round": "round",
	"copysign": "copysign", parallel.FMin: "minnum", parallel.FMax: "maxnum", parallel.FMA: "fma",
	parallel.PopCount: "ctpop", "bitreverse": "bitreverse", "bswap": "bswap",
}

// routine says how the libraries compute one function.
type routine struct {
	sleef string // the accuracy in SLEEF's name for it, or empty to do without SLEEF
	// SLEEF's float and double routines are right up to these magnitudes; 0 stands for all.
	floatLimit, doubleLimit float64
	// glibc's float or double routine errs by more than CUDA allows, so the next wider one is called.
	looseFloat, looseDouble bool
}

var routines = map[parallel.Kind]routine{
	"cbrt":   {sleef: "u10", looseDouble: true},
	"exp":    {sleef: "u10"},
	"exp2":   {sleef: "u10"},
	"exp10":  {sleef: "u10", looseDouble: true},
	"expm1":  {sleef: "u10"},
	"log":    {sleef: "u10"},
	"log2":   {sleef: "u10"},
	"log10":  {sleef: "u10", looseDouble: true},
	"log1p":  {sleef: "u10", floatLimit: 1e38, doubleLimit: 1e307},
	"sin":    {sleef: "u10"},
	"cos":    {sleef: "u10"},
	"tan":    {sleef: "u10"},
	"asin":   {sleef: "u10"},
	"acos":   {sleef: "u10"},
	"atan":   {sleef: "u10"},
	"atan2":  {sleef: "u10"},
	"sinh":   {sleef: "u10", floatLimit: 88, doubleLimit: 709},
	"cosh":   {sleef: "u10", floatLimit: 88, doubleLimit: 709, looseDouble: true},
	"tanh":   {sleef: "u10", looseDouble: true},
	"asinh":  {sleef: "u10", floatLimit: 1e19, doubleLimit: 1e154},
	"acosh":  {sleef: "u10", floatLimit: 1e19, doubleLimit: 1e154},
	"atanh":  {sleef: "u10"},
	"pow":    {sleef: "u10"},
	"hypot":  {sleef: "u05"},
	"erf":    {sleef: "u10"},
	"erfc":   {sleef: "u15"},
	"lgamma": {looseFloat: true},
	"tgamma": {looseFloat: true},
	"j0":     {looseFloat: true, looseDouble: true},
	"j1":     {looseFloat: true, looseDouble: true},
	"y0":     {looseFloat: true, looseDouble: true},
	"y1":     {looseFloat: true, looseDouble: true},
	// SLEEF's are undefined for large quotients.
	"fmod":      {},
	"remainder": {},
}

func needsSLEEF(op *parallel.Op) bool {
	return op.Code == parallel.OpMath && op.Result().Type.Lanes > 1 &&
		(routines[op.Kind].sleef != "" || op.Kind == "sinpi" || op.Kind == "cospi")
}

func (f *function) math(kind parallel.Kind, args []ll.Value) ll.Value {
	x, t := args[0], ll.TypeOf(args[0])
	if kind == "bswap" && t.Bits%16 != 0 {
		return f.swapOddBytes(x)
	}
	if name, ok := mathIntrinsics[kind]; ok {
		return f.Intrinsic(name, args...)
	}
	switch kind {
	case parallel.MulAdd:
		if f.e.Machine.HasFMA() {
			return f.Intrinsic("fma", args...)
		}
		return f.NewFAdd(f.NewFMul(x, args[1]), args[2])
	case parallel.CLZ:
		return f.Intrinsic("ctlz", x, ll.Int(parallel.I1, 0))
	case parallel.CTZ:
		return f.Intrinsic("cttz", x, ll.Int(parallel.I1, 0))
	case parallel.HalfToFloat:
		return f.halfToFloat(x)
	case parallel.FloatToHalf:
		return f.floatToHalf(x)
	case "rsqrt":
		return f.rsqrt(x)
	case "sinpi", "cospi":
		return f.trigOfHalfTurns(kind == "cospi", x)
	}
	return f.library(kind, args)
}

// rsqrt refines AVX-512's 14-bit estimate by one Newton step, to within CUDA's 2 ULP, where there is one.
func (f *function) rsqrt(x ll.Value) ll.Value {
	t := ll.TypeOf(x)
	if f.e.Machine.Level < 4 || t.Bits != 32 || t.Lanes < 16 {
		return f.NewFDiv(ll.Float(t, 1), f.Intrinsic("sqrt", x))
	}
	estimate := f.Piecewise(16, []ll.Value{x}, func(pieces []ll.Value) ll.Value {
		piece := pieces[0]
		return f.CallNamed(piece.Type(), "llvm.x86.avx512.rsqrt14.ps.512", piece, piece, ll.Int(parallel.I16, -1))
	})
	shortfall := f.Intrinsic("fma", f.NewFNeg(f.NewFMul(x, estimate)), estimate, ll.Float(t, 1))
	refined := f.Intrinsic("fma", f.NewFMul(estimate, ll.Float(t, 0.5)), shortfall, estimate)
	// At zero and infinity the step gives NaN, and the estimate is exact.
	return f.NewSelect(f.NewFCmp(enum.FPredORD, shortfall, shortfall), refined, estimate)
}

// swapOddBytes reverses the bytes of a width that llvm.bswap does not take.
func (f *function) swapOddBytes(x ll.Value) ll.Value {
	bits := ll.TypeOf(x).Bits
	padded := int(alignUp(int64(bits), 16))
	swapped := f.Intrinsic("bswap", f.Unsigned(x, padded))
	return f.Unsigned(f.NewLShr(swapped, ll.Int(ll.TypeOf(swapped), int64(padded-bits))), bits)
}

// trigOfHalfTurns computes sinpi or cospi in doubles. Taking off the nearest whole number is exact, and leaves an
// angle whose sine is well conditioned.
func (f *function) trigOfHalfTurns(cosine bool, x ll.Value) ll.Value {
	t := ll.TypeOf(x)
	double := parallel.F64.Vector(t.Lanes)
	if t != double {
		return f.NewFPTrunc(f.trigOfHalfTurns(cosine, f.NewFPExt(x, ll.Type(double))), x.Type())
	}
	zero, half := ll.Float(t, 0), ll.Float(t, 0.5)
	whole := f.Intrinsic("rint", x)
	var angle ll.Value = f.NewFSub(x, whole)
	var signedZero ll.Value = zero
	if cosine {
		angle = f.NewFSub(half, f.Intrinsic("fabs", angle))
	} else {
		signedZero = f.Intrinsic("copysign", zero, x)
	}
	sine := f.library("sin", []ll.Value{f.NewFMul(angle, ll.Float(t, math.Pi))})
	turns := f.NewFMul(whole, half)
	odd := f.NewFCmp(enum.FPredONE, turns, f.Intrinsic("rint", turns))
	return f.NewSelect(f.NewFCmp(enum.FPredOEQ, angle, zero), signedZero, f.NewSelect(odd, f.NewFNeg(sine), sine))
}

// library calls SLEEF for a vector where it can, and otherwise libm for each lane.
func (f *function) library(kind parallel.Kind, args []ll.Value) ll.Value {
	r, t := routines[kind], ll.TypeOf(args[0])
	byLane := func() []ll.Value {
		return []ll.Value{f.Lanewise(args, func(scalars []ll.Value) ll.Value { return f.libm(kind, scalars) })}
	}
	if !f.e.Machine.SLEEF || r.sleef == "" || t.Lanes < 2 {
		return byLane()[0]
	}
	limit := r.floatLimit
	if t.Bits == 64 {
		limit = r.doubleLimit
	}
	if limit == 0 {
		return f.sleef(kind, args)
	}
	beyond := f.reduce(parallel.Or, f.NewFCmp(enum.FPredOGT, f.Intrinsic("fabs", args[0]), ll.Float(t, limit)))
	return f.branch(beyond, parallel.Unlikely, byLane, func() []ll.Value { return []ll.Value{f.sleef(kind, args)} })[0]
}

func (f *function) libm(kind parallel.Kind, args []ll.Value) ll.Value {
	r, single := routines[kind], ll.TypeOf(args[0]) == parallel.F32
	var wider types.Type
	name := string(kind)
	switch {
	case single && r.looseFloat:
		wider = types.Double
	case single:
		return f.pureCall(name+"f", args)
	case !r.looseDouble:
		return f.pureCall(name, args)
	case f.e.Machine.Arch == target.X86:
		wider, name = types.X86_FP80, name+"l"
	default:
		wider, name = types.FP128, name+"l"
	}
	return f.NewFPTrunc(f.pureCall(name, []ll.Value{f.NewFPExt(args[0], wider)}), args[0].Type())
}

func (f *function) sleef(kind parallel.Kind, args []ll.Value) ll.Value {
	t, machine := ll.TypeOf(args[0]), f.e.Machine
	bits := machine.VectorBits()
	for bits > 128 && bits/2 >= t.Bits*t.Lanes {
		bits /= 2
	}
	precision := "f"
	if t.Bits == 64 {
		precision = "d"
	}
	name := fmt.Sprintf("Sleef_%s%s%d_%s%s", kind, precision, bits/t.Bits, routines[kind].sleef, sleefISA(machine, bits))
	return f.Piecewise(bits/t.Bits, args, func(pieces []ll.Value) ll.Value { return f.pureCall(name, pieces) })
}

func sleefISA(machine target.Machine, bits int) string {
	switch {
	case machine.Arch == target.ARM64:
		return "advsimd"
	case bits == 512:
		return "avx512f"
	case bits == 256:
		return "avx2"
	case machine.Level >= 3:
		return "avx2128"
	case machine.Level == 2:
		return "sse4"
	}
	return "sse2"
}

// pureCall calls a math routine. Device code has no errno, so LLVM may move or drop the call.
func (f *function) pureCall(name string, args []ll.Value) ll.Value {
	attributes := []ir.FuncAttribute{enum.FuncAttrNoUnwind, enum.FuncAttrReadNone, enum.FuncAttrWillReturn}
	return f.Call(args[0].Type(), f.e.out.Declare(name, args[0].Type(), args, attributes...), args...)
}
