package prepare

import (
	"fmt"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
)

// defineUndefined gives an instruction the meaning that it has on a GPU, where C++ gives it none and LLVM would draw
// conclusions from that. The importer drops the guards of shifts and divisions again, since the IR's ops need none.
func defineUndefined(e *llvm.Editor, f *llvm.File, in *llvm.Instr) {
	plainInteger := in.Type.Kind == llvm.Int && len(in.Words) == 0
	switch in.Op {
	case "shl", "lshr", "ashr":
		if plainInteger {
			guardShift(e, f, in)
		}
	case "sdiv", "udiv", "srem", "urem":
		if plainInteger {
			guardDivisor(e, f, in)
		}
	case "call":
		if plainInteger {
			saturateAsWord(e, f, in)
		}
		definePoisonCases(e, in)
	}
}

// temporary returns a new name for a value that goes with an instruction.
func temporary(purpose string, in *llvm.Instr) string {
	return fmt.Sprintf("%%%s.%d", purpose, in.Span.Start)
}

// guardShift makes a shift by the width or more move every bit out. (1u << n) - 1 is a common way to get a mask of up
// to 32 bits, and to LLVM that is poison as soon as inlining or unrolling shows it the amount.
func guardShift(e *llvm.Editor, f *llvm.File, in *llvm.Instr) {
	t, amount, debug := in.Type, in.Args[1], in.DebugSuffix()
	if amount.Kind == llvm.Number && amount.Bits.IsInt64() && amount.Bits.Int64() < int64(t.Bits) {
		return
	}
	if in.Op == "ashr" {
		clampOperand(e, f, in, "umin", t.Bits-1)
		return
	}
	fits, shifted := temporary("fits", in), temporary("shifted", in)
	e.InsertBefore(in, "%s = icmp ult %s %s, %d%s", fits, t, f.Text(amount.Span), t.Bits, debug)
	e.Replace(in.NameSpan, shifted)
	e.InsertAfter(in, "%s = select i1 %s, %s %s, %[3]s 0%[5]s", f.Text(in.NameSpan), fits, t, shifted, debug)
}

// guardDivisor makes dividing by zero give some value, so that a later test of the divisor still counts.
func guardDivisor(e *llvm.Editor, f *llvm.File, in *llvm.Instr) {
	if divisor := in.Args[1]; divisor.Kind == llvm.Local || divisor.Kind == llvm.Number && divisor.Bits.Sign() == 0 {
		clampOperand(e, f, in, "umax", 1)
	}
}

// clampOperand passes the second operand of an instruction through llvm.umin or llvm.umax.
func clampOperand(e *llvm.Editor, f *llvm.File, in *llvm.Instr, intrinsic string, bound int) {
	operand, clamped := in.Args[1].Span, temporary("clamped", in)
	e.InsertBefore(in, "%s = call %s @llvm.%s.%[2]s(%[2]s %[4]s, %[2]s %[5]d)%[6]s",
		clamped, in.Type, intrinsic, f.Text(operand), bound, in.DebugSuffix())
	e.Replace(operand, clamped)
}

// saturateAsWord makes a float that is converted to a narrow integer saturate at 32 bits, and then be truncated.
func saturateAsWord(e *llvm.Editor, f *llvm.File, in *llvm.Instr) {
	if in.Type.Bits != 8 && in.Type.Bits != 16 {
		return
	}
	conversion, from, _ := strings.Cut(in.CalleeName(), ".sat."+in.Type.Name)
	if conversion != "llvm.fptosi" && conversion != "llvm.fptoui" {
		return
	}
	word := temporary("word", in)
	e.Replace(in.NameSpan, word)
	e.Replace(in.Signature.Result, "i32")
	e.Replace(in.Callee.Span, "@"+conversion+".sat.i32"+from)
	e.InsertAfter(in, "%s = trunc i32 %s to %s%s", f.Text(in.NameSpan), word, in.Type, in.DebugSuffix())
}

// definePoisonCases gives zero as many leading and trailing zeros as bits, and the least integer its own magnitude.
func definePoisonCases(e *llvm.Editor, in *llvm.Instr) {
	for _, intrinsic := range []string{"llvm.ctlz.", "llvm.cttz.", "llvm.abs."} {
		if strings.HasPrefix(in.CalleeName(), intrinsic) {
			e.Replace(in.Args[1].Span, "false")
		}
	}
}
