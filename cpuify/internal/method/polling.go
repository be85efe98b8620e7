package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/parallel"
)

// MarkPolling flags each loop that may be waiting for another thread.
func MarkPolling(u *pass.Unit) {
	u.RequireRotated()
	for _, loop := range barrier.PollingLoops(u.Module, u.Calls, u.Func) {
		loop.Flags |= parallel.Polls
	}
	for op := range u.Func.Body.Walk() {
		if op.Flags.Has(parallel.Rereads) {
			settleReread(u.Func, op)
		}
	}
}

// settleReread makes a load of volatile asm a volatile one if a loop may poll with it, and otherwise a plain one.
func settleReread(f *parallel.Func, load *parallel.Op) {
	polled := f.Kernel == nil // by a caller
	for op := load; op != nil; op = op.Outer() {
		polled = polled || barrier.IsPolling(op)
	}
	if load.Flags &^= parallel.Rereads; polled {
		load.Flags |= parallel.Volatile
	}
}
