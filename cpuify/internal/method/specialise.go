package method

import (
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// Specialise replaces the block's dimensions with constants, and the index along an axis of extent 1 with 0.
func Specialise(u *pass.Unit) {
	block := u.Func.Kernel.Block
	if block == [3]int{} {
		return
	}
	for op := range u.Func.Body.Walk() {
		switch {
		case op.Code == parallel.OpBlockDim:
			op.ReplaceWith(rewrite.Int32(block[op.Kind.Axis()]))
		case op.Code == parallel.OpThreadIdx && block[op.Kind.Axis()] == 1:
			op.ReplaceWith(rewrite.Int32(0))
		}
	}
}
