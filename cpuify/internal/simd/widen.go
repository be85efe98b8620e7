package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// widenIndices computes a loop's uniform and strided indices in 64 bits, where they cannot wrap.
func widenIndices(a *parallel.Analysis, loop *parallel.Op) {
	for _, op := range loop.Body().Collect(func(op *parallel.Op) bool {
		return (op.Code == parallel.OpSExt || op.Code == parallel.OpZExt) && op.Result().Type == parallel.I64
	}) {
		w := widener{a: a, b: parallel.Before(op), extend: op.Code, budget: maxWidened}
		if !a.Of(op.Result()).Layout.IsDynamic && w.distributes(op.Arg(0)) {
			w.replace(op)
		}
	}
}

// widenCounters gives each counter along a thread's own list a twin of 64 bits, if it cannot wrap. In scalar code,
// LLVM would extend the counter itself on each trip, which makes the end of the loop known twice as late.
func widenCounters(whole *parallel.Analysis, loop *parallel.Op) {
	twins := map[*parallel.Value]*parallel.Value{}
	for _, op := range loop.Body().Collect(parallel.Is(parallel.OpSExt)) {
		i, counts := facts.InductionOf(op.Arg(0))
		if !counts || op.Result().Type != parallel.I64 || !i.Add.Flags.Has(parallel.NSW) || !i.Step.IsConst() || whole.Uniform(i.First) {
			continue
		}
		if twins[i.Counter] == nil {
			step, _ := i.Step.Int()
			twin := i.Loop().AddCarried(parallel.Before(i.Loop()).Convert(parallel.OpSExt, i.First, parallel.I64))
			next := rewrite.With(parallel.Before(i.Loop().Body().Terminator()), parallel.OpAdd, twin, step)
			i.Loop().Body().SetYielded(slices.Index(i.Loop().Carried(), twin), next)
			twins[i.Counter] = twin
		}
		op.ReplaceWith(twins[i.Counter])
	}
}

// maxWidened bounds the ops that are repeated in 64 bits for one index.
const maxWidened = 12

// widener moves an extension to 64 bits inside the arithmetic that cannot wrap:
//
//	sext (add nsw %row, %x)    =>    add (sext %row), (sext %x)
//
// A strided index keeps its stride through an extension only if no lane wraps. The flag says that of the active
// lanes but not of lane 0, so the base has to be computed in 64 bits to begin with. A uniform index gains too:
// its constant part becomes a displacement in the instruction.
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
	op := x.Def()
	if op == nil || !op.Flags.Has(facts.PromiseFor(w.extend)) || w.a.Of(x).Layout.IsDynamic || w.budget == 0 {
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
