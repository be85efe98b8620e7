package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// tidyAddresses rewrites address arithmetic into the forms that vectorise best.
func tidyAddresses(a *parallel.Analysis, loop *parallel.Op) {
	for _, op := range rewrite.Collect(loop.Body(), (*parallel.Op).IsPure) {
		switch layout := a.Of(op.Result()).Layout; {
		case op.Code == parallel.OpOffset && layout.IsDynamic:
			putUniformFirst(a, op)
		case (op.Code == parallel.OpSExt || op.Code == parallel.OpZExt) && layout.Stride != 0 && op.Result().Type == parallel.I64:
			w := widener{a: a, b: parallel.Before(op), extend: op.Code, budget: maxWidened}
			if w.distributes(op.Arg(0)) {
				w.replace(op)
			}
		}
	}
}

// putUniformFirst turns (p + varying) + uniform into (p + uniform) + varying, so that a gather has a scalar base
// and narrow indices.
func putUniformFirst(a *parallel.Analysis, op *parallel.Op) {
	inner := op.Arg(0).DefinedBy(parallel.OpOffset)
	if inner == nil || !a.Of(op.Arg(1)).Layout.IsUniform() || a.Of(inner.Arg(1)).Layout.IsUniform() {
		return
	}
	op.SetArg(0, parallel.Before(op).Offset(inner.Arg(0), op.Arg(1), op.Number))
	op.SetArg(1, inner.Arg(1))
	op.Number = inner.Number
}

// maxWidened bounds the ops that are repeated in 64 bits for one index.
const maxWidened = 12

// widener moves an extension to 64 bits inside the arithmetic that cannot wrap:
//
//	sext (add nsw %row, %x)    =>    add (sext %row), (sext %x)
//
// A strided index keeps its stride through an extension only if no lane wraps. The flag says that of the active
// lanes but not of lane 0, so the base has to be computed in 64 bits to begin with.
type widener struct {
	a      *parallel.Analysis
	b      *parallel.Builder
	extend parallel.Opcode
	budget int
}

// replace puts the wide arithmetic in op's place. The op itself becomes its last step, so that what the analysis
// knows of its result still holds.
func (w *widener) replace(op *parallel.Op) {
	wide := w.widen(op.Arg(0))
	op.Code = parallel.OpAdd
	op.SetArg(0, wide)
	op.AddArg(rewrite.Int64(0))
}

func (w *widener) distributes(x *parallel.Value) bool {
	promise := parallel.NUW
	if w.extend == parallel.OpSExt {
		promise = parallel.NSW
	}
	op := x.Def()
	if op == nil || !op.Flags.Has(promise) || w.a.Of(x).Layout.Stride == 0 || w.budget == 0 {
		return false
	}
	return op.Code == parallel.OpAdd || op.Code == parallel.OpSub || op.Code == parallel.OpMul ||
		op.Code == parallel.OpShl && op.Arg(1).IsConst()
}

func (w *widener) widen(x *parallel.Value) *parallel.Value {
	n, constant := x.Int()
	switch {
	case constant && w.extend == parallel.OpSExt:
		return rewrite.Int64(n)
	case constant:
		return parallel.Const(parallel.I64, x.Bits())
	case !w.distributes(x):
		return w.b.Convert(w.extend, x, parallel.I64)
	}
	w.budget--
	op := x.Def()
	return w.b.Binary(op.Code, w.widen(op.Arg(0)), w.widen(op.Arg(1)))
}
