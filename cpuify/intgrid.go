package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/warps"
	"gpu2cpu/parallel"
)

// assumeIntGrid makes a special version of a kernel with warp ops divide its global index as an unsigned number:
//
//	int warp = int(blockIdx.x * blockDim.x + threadIdx.x) / 32
//
// The quotient is then the same in a whole warp, which it is not once the index wraps. A launch so large takes the
// general version.
func assumeIntGrid(f *parallel.Func) {
	if f.Body.Find(warps.IsCollective) == nil {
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

func isGlobalIndex(k *parallel.Kernel, v *parallel.Value) bool {
	sum := v.DefinedBy(parallel.OpAdd)
	if sum == nil {
		return false
	}
	slot := slices.IndexFunc(sum.Args(), isThreadX)
	if slot < 0 {
		return false
	}
	product := sum.Arg(1 - slot).Def()
	has := func(code parallel.Opcode) bool {
		return slices.ContainsFunc(product.Args(), func(arg *parallel.Value) bool { return isIndexX(arg.Def(), code) })
	}
	if product == nil || product.Code != parallel.OpMul && product.Code != parallel.OpShl || !has(parallel.OpBlockIdx) {
		return false
	}
	if factor, constant := product.LinearFactor(0); constant {
		return 0 < factor && factor <= int64(k.Block[0])
	}
	return product.Code == parallel.OpMul && has(parallel.OpBlockDim)
}
