package cpuify

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// removeBarriers removes, one at a time, the barriers that order nothing. The code on both sides of each then
// becomes one thread loop.
func removeBarriers(u *unit) {
	a := u.analyse()
	for _, op := range rewrite.Collect(u.f.Body, rewrite.Is(parallel.OpBarrier)) {
		if why := barrier.Needed(a, u.f.Kernel, op); why != "" {
			u.remark(op.Pos, diag.BarrierKept, "barrier kept: %s", why)
			continue
		}
		u.remark(op.Pos, diag.BarrierRemoved, "barrier removed: it orders no conflicting accesses")
		op.Erase()
	}
}
