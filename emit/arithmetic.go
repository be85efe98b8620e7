package emit

import (
	"github.com/llir/llvm/ir/enum"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/parallel"
)

var integerPredicates = map[parallel.Kind]enum.IPred{
	parallel.EQ: enum.IPredEQ, parallel.NE: enum.IPredNE,
	parallel.SLT: enum.IPredSLT, parallel.SLE: enum.IPredSLE, parallel.SGT: enum.IPredSGT, parallel.SGE: enum.IPredSGE,
	parallel.ULT: enum.IPredULT, parallel.ULE: enum.IPredULE, parallel.UGT: enum.IPredUGT, parallel.UGE: enum.IPredUGE,
}

var floatPredicates = map[parallel.Kind]enum.FPred{
	"oeq": enum.FPredOEQ, "one": enum.FPredONE, "olt": enum.FPredOLT, "ole": enum.FPredOLE,
	"ogt": enum.FPredOGT, "oge": enum.FPredOGE, "ord": enum.FPredORD,
	"ueq": enum.FPredUEQ, "une": enum.FPredUNE, "ult": enum.FPredULT, "ule": enum.FPredULE,
	"ugt": enum.FPredUGT, "uge": enum.FPredUGE, "uno": enum.FPredUNO,
}

// binary returns LLVM's instruction of the same name, with no guard. NSW and NUW are not passed on: the IR promises
// the wrapped result, where LLVM would give poison.
func (f *function) binary(code parallel.Opcode, x, y ll.Value) ll.Value {
	switch code {
	case parallel.OpAdd:
		return f.NewAdd(x, y)
	case parallel.OpSub:
		return f.NewSub(x, y)
	case parallel.OpMul:
		return f.NewMul(x, y)
	case parallel.OpSDiv:
		return f.NewSDiv(x, y)
	case parallel.OpUDiv:
		return f.NewUDiv(x, y)
	case parallel.OpSRem:
		return f.NewSRem(x, y)
	case parallel.OpURem:
		return f.NewURem(x, y)
	case parallel.OpAnd:
		return f.NewAnd(x, y)
	case parallel.OpOr:
		return f.NewOr(x, y)
	case parallel.OpXor:
		return f.NewXor(x, y)
	case parallel.OpShl:
		return f.NewShl(x, y)
	case parallel.OpLShr:
		return f.NewLShr(x, y)
	case parallel.OpAShr:
		return f.NewAShr(x, y)
	case parallel.OpFAdd:
		return f.NewFAdd(x, y)
	case parallel.OpFSub:
		return f.NewFSub(x, y)
	case parallel.OpFMul:
		return f.NewFMul(x, y)
	case parallel.OpFDiv:
		return f.NewFDiv(x, y)
	}
	return f.Intrinsic(code.String(), x, y) // smin and its kin
}

// knownInt returns the constant in every lane of v, if there is one.
func (f *function) knownInt(v *parallel.Value) (int64, bool) {
	if splat := v.DefinedBy(parallel.OpSplat); splat != nil {
		v = splat.Arg(0)
	}
	if dim := v.DefinedBy(parallel.OpBlockDim); dim != nil {
		n := f.knownBlockDim(dim.Kind.Axis())
		return int64(n), n != 0
	}
	return v.Int()
}

// shift uses the forms that LLVM matches to AVX2's variable shifts, which behave as the IR's do.
func (f *function) shift(op *parallel.Op) ll.Value {
	t, x, amount := op.Result().Type, f.arg(op, 0), f.arg(op, 1)
	last := int64(t.Bits - 1)
	if n, known := f.knownInt(op.Arg(1)); known && 0 <= n && n <= last {
		return f.binary(op.Code, x, amount)
	}
	if op.Code == parallel.OpAShr {
		return f.NewAShr(x, f.Intrinsic("umin", amount, ll.Int(t, last)))
	}
	return f.NewSelect(f.ICmp(enum.IPredULE, amount, ll.Int(t, last)), f.binary(op.Code, x, amount), ll.Int(t, 0))
}
