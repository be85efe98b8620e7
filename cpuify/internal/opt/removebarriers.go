package opt

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// RemoveBarriers removes, one at a time, the barriers that order nothing. The code on both sides of each then
// becomes one thread loop.
func RemoveBarriers(u *pass.Unit) {
	a := u.Analyse()
	for _, op := range u.Func.Body.Collect(parallel.Is(parallel.OpBarrier)) {
		if why := barrier.Needed(a, u.Func.Kernel, op); why != "" {
			u.Remark(op.Pos, diag.BarrierKept, "barrier kept: %s", why)
			continue
		}
		u.Remark(op.Pos, diag.BarrierRemoved, "barrier removed: it orders no conflicting accesses")
		op.Erase()
	}
}
