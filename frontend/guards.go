package frontend

import (
	"strings"

	"gpu2cpu/frontend/internal/llvm"
)

// Package prepare guards shifts and divisions, so that the optimiser draws no conclusions from their operands. They
// lose the guards here, since the IR's ops need none.

// unguardShift imports a select that only guards a shift as that shift, or returns nil.
func (f *funcImporter) unguardShift(in *llvm.Instr) scalars {
	if in.Op != "select" || in.Type.Kind != llvm.Int {
		return nil
	}
	test, fitting, otherwise, limit := f.def(in.Args[0]), in.Args[1], in.Args[2], int64(in.Type.Bits)
	switch {
	case test.Op == "icmp" && predicate(test) == "ugt":
		fitting, otherwise, limit = otherwise, fitting, limit-1
	case test.Op != "icmp" || predicate(test) != "ult":
		return nil
	}
	shift := f.def(fitting)
	if shift.Op != "shl" && shift.Op != "lshr" || !otherwise.IsInt(0) || !test.Args[1].IsInt(limit) {
		return nil
	}
	amount := shift.Args[1]
	if widened := f.def(amount); widened.Op == "zext" && test.Args[0].Type != amount.Type {
		amount = widened.Args[0]
	}
	if amount.Kind != llvm.Local || amount.Name != test.Args[0].Name {
		return nil
	}
	// The shift's own flags hold only under the guard.
	return scalars{f.Binary(integerOps[shift.Op], f.scalar(shift.Args[0]), f.scalar(shift.Args[1]))}
}

// unguardedDivisor imports a divisor without its guard against zero, which the IR's divisions do not need.
func (f *funcImporter) unguardedDivisor(v *llvm.Value) scalars {
	switch in := f.def(v); {
	case in.Op == "freeze":
		return frozen(f.unguardedDivisor(in.Args[0]))
	case (in.Op == "sext" || in.Op == "zext") && in.Type.Kind == llvm.Int && f.isDivisorGuard(in.Args[0]):
		return scalars{f.convert(in, f.unguardedDivisor(in.Args[0])[0])}
	case f.isDivisorGuard(v):
		return f.operand(in.Args[0])
	}
	return f.operand(v)
}

func (f *funcImporter) isDivisorGuard(v *llvm.Value) bool {
	in := f.def(v)
	return in.Callee != nil && strings.HasPrefix(in.Callee.Name, "llvm.umax.") && in.Args[1].IsInt(1)
}
