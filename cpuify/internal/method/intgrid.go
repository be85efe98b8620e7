package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// AssumeIntGrid makes a special version of a kernel with warp ops divide its global index as an unsigned number:
//
//	int warp = int(blockIdx.x * blockDim.x + threadIdx.x) / 32
//
// The quotient is then the same in a whole warp, which it is not once the index wraps. A launch so large takes the
// general version.
func AssumeIntGrid(f *parallel.Func) {
	if f.Body.Find(barrier.IsCollective) == nil {
		return
	}
	unsigned := map[parallel.Opcode]parallel.Opcode{parallel.OpSDiv: parallel.OpUDiv, parallel.OpSRem: parallel.OpURem}
	for op := range f.Body.Walk() {
		if code, isSigned := unsigned[op.Code]; isSigned && isGlobalIndex(f.Kernel, op.Arg(0)) {
			if divisor, _ := op.Arg(1).Int(); divisor > 0 {
				op.Code, f.Kernel.IntGrid = code, true
			}
		}
	}
	if f.Kernel.IntGrid {
		rewrite.Simplify(f)
	}
}

// isGlobalIndex reports whether v is threadIdx.x plus blockIdx.x times the block's width, or less.
func isGlobalIndex(k *parallel.Kernel, v *parallel.Value) bool {
	form := facts.AffineOf(v)
	if form.Constant != 0 || form.Thread != [3]int64{1} || len(form.Terms) != 1 || v.Type != parallel.I32 {
		return false
	}
	for term, factor := range form.Terms {
		has := func(code parallel.Opcode) bool {
			return slices.ContainsFunc(term.Def().Args(), func(arg *parallel.Value) bool { return arg.IsIndex(code, parallel.X) })
		}
		if term.IsIndex(parallel.OpBlockIdx, parallel.X) && 0 < factor && factor <= int64(k.Block[0]) ||
			factor == 1 && term.DefinedBy(parallel.OpMul) != nil && has(parallel.OpBlockIdx) && has(parallel.OpBlockDim) {
			return true
		}
	}
	return false
}
