package cpuify

import (
	"gpu2cpu/barrier"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// flatten handles the kernels that predicate cannot, such as one whose threads leave a loop of barriers at
// different times and then write what the others read. It makes each thread a coroutine around a single barrier:
//
//	while { run from where this thread stopped to its next barrier, or to the end; barrier; condition stopped }
func flatten(u *unit) {
	u.requireRotated()
	if culprit := barrier.OutOfStep(u.m, u.f); culprit != nil {
		u.remark(culprit.Pos, diag.Method, "threads may part ways here and then do more, so each keeps its own place between barriers")
		u.flattenAround(stops{})
	}
}

// flattenAround makes one coroutine of a kernel, from where a thread first can stop or leave the others to its end.
// Threads that left any earlier would run into the new barrier.
func (u *unit) flattenAround(s stops) {
	nest, a := barrier.Find(u.f), u.analyse()
	start := u.f.Body.Find(func(op *parallel.Op) bool {
		return s.holds(op) || nest[op] && (op.Code == parallel.OpIf || op.IsLoop()) && a.Control(op).Varies != 0
	})
	for !start.Outer().IsThreadLoop() {
		start = start.Outer()
	}
	u.makeCoroutine(start, start.Parent().Terminator(), s)
}
