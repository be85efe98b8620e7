package cpuify

import (
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// obstacle returns why distribute cannot run a kernel, or nil if it can. A thread cannot stop inside a call.
func obstacle(u *unit) *diag.Error {
	for op := range u.f.Body.Walk() {
		if !isCall(op) {
			continue
		}
		if inner := reaches(u.m, op, involvesOtherThreads); inner != nil {
			return diag.Errorf(u.place(op.Pos), "this recursive or indirect call may wait for other threads").
				WithNote(u.place(inner.Pos), "it waits here")
		}
	}
	return nil
}

func holdsDirectly(r *parallel.Region, match func(*parallel.Op) bool) bool {
	for op := range r.Ops() {
		if match(op) {
			return true
		}
	}
	return false
}

func waitsForBlock(op *parallel.Op) bool { return op.Code == parallel.OpBarrier || isGridSync(op) }

func involvesOtherThreads(op *parallel.Op) bool {
	return waitsForBlock(op) || op.Code == parallel.OpWarp || op.Flags.Has(parallel.Polls|parallel.Volatile)
}
