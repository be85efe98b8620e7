package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/parallel"
)

// Wrap puts a barrier on each side of a loop or if that holds one, so that distribute leaves it alone in its thread
// loop:
//
//	parallel threads { A; for { barrier }; B }    =>    parallel threads { A; barrier; for { barrier }; barrier; B }
//
// Every thread reaches the new barriers, and making threads wait for each other is always allowed.
func Wrap(u *pass.Unit) {
	nest := barrier.Find(u.Func)
	for _, loop := range u.Func.ThreadLoops() {
		for op := range loop.Body().Ops() {
			if !nest[op] || op.Code == parallel.OpBarrier {
				continue
			}
			if prev := op.Prev(); prev != nil && prev.Code != parallel.OpBarrier {
				parallel.Before(op).Barrier()
			}
			// A vote would be counted in the thread loop before it.
			if next := op.Next(); !next.IsTerminator() && (next.Code != parallel.OpBarrier || next.Kind != "") {
				parallel.After(op).Barrier()
			}
		}
	}
}
