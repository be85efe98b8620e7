package emit

import (
	"fmt"
	"math"
	"slices"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/parallel"
)

// x86's min and max take two more instructions to pass over a NaN. AVX-512's range does that in one, but only if the NaN
// is quiet, as all that arithmetic makes are.

// isRange reports whether op is an fmin or fmax that is better done by range.
func (f *function) isRange(op *parallel.Op) bool {
	const depth = 6
	t := op.Result().Type
	return (op.Kind == parallel.FMin || op.Kind == parallel.FMax) && f.e.Machine.Level >= 4 && t.Lanes*t.Bits >= 128 && t.Lanes&(t.Lanes-1) == 0 &&
		!slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return arg.IsLiteral() || !isQuiet(arg, depth) })
}

// isQuiet reports whether v is certainly not a signalling NaN.
func isQuiet(v *parallel.Value, depth int) bool {
	op := v.Def()
	if op == nil || depth == 0 {
		return isNumber(v)
	}
	maySignal := func(arg *parallel.Value) bool { return !isQuiet(arg, depth-1) }
	switch op.Code {
	case parallel.OpFAdd, parallel.OpFSub, parallel.OpFMul, parallel.OpFDiv:
		return !slices.ContainsFunc(op.Args(), (*parallel.Value).IsLiteral) // LLVM takes x * 1 for x
	case parallel.OpSIToFP, parallel.OpUIToFP:
		return true
	case parallel.OpSplat, parallel.OpFNeg:
		return !maySignal(op.Arg(0))
	case parallel.OpSelect:
		return !slices.ContainsFunc(op.Args()[1:], maySignal)
	case parallel.OpMath:
		if op.Kind == parallel.FMin || op.Kind == parallel.FMax {
			return slices.ContainsFunc(op.Args(), isNumber) || !slices.ContainsFunc(op.Args(), maySignal)
		}
		return op.Kind == parallel.FMA || op.Kind == parallel.MulAdd || op.Kind == "sqrt"
	}
	return false
}

// isNumber reports whether v is a constant other than NaN.
func isNumber(v *parallel.Value) bool {
	if v.Type.Bits == 32 {
		return v.IsConst() && !math.IsNaN(float64(math.Float32frombits(uint32(v.Bits()))))
	}
	return v.IsConst() && !math.IsNaN(math.Float64frombits(v.Bits()))
}

func (f *function) rangeOf(op *parallel.Op) ll.Value {
	const signOfResult, currentRounding = 4, 4
	t, control := op.Result().Type, int64(signOfResult)
	if op.Kind == parallel.FMax {
		control++
	}
	width := min(t.Lanes, 512/t.Bits)
	name := fmt.Sprint("llvm.x86.avx512.mask.range.", map[int]string{32: "ps.", 64: "pd."}[t.Bits], width*t.Bits)
	return f.Piecewise(width, f.operands(op.Args()), func(p []ll.Value) ll.Value {
		args := []ll.Value{p[0], p[1], ll.I32(control), p[0], ll.Int(parallel.Int(max(width, 8)), -1)}
		if width*t.Bits == 512 {
			args = append(args, ll.I32(currentRounding))
		}
		return f.CallNamed(p[0].Type(), name, args...)
	})
}
