package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Flatten handles the kernels that predicate cannot, such as one whose threads leave a loop of barriers at
// different times and then write what the others read. It makes each thread a coroutine around a single barrier:
//
//	while { run from where this thread stopped to its next barrier, or to the end; barrier; condition stopped }
func Flatten(u *pass.Unit) {
	u.RequireRotated()
	if culprit := barrier.OutOfStep(u.Module, u.Func); culprit != nil {
		u.Remark(culprit.Pos, diag.Method, "threads may part ways here and then do more, so each keeps its own place between barriers")
		flattenAround(u, barrier.Stops{})
	}
}

// flattenAround makes one coroutine of a kernel, from where a thread first can stop or leave the others to its end.
// Threads that left any earlier would run into the new barrier.
func flattenAround(u *pass.Unit, s barrier.Stops) {
	nest, a := barrier.Find(u.Func), u.Analyse()
	start := u.Func.Body.Find(func(op *parallel.Op) bool {
		return s.Holds(op) || nest[op] && (op.Code == parallel.OpIf || op.IsLoop()) && a.Control(op).Varies != 0
	})
	for !start.Outer().IsThreadLoop() {
		start = start.Outer()
	}
	makeCoroutine(u, start, start.Parent().Terminator(), s)
}
