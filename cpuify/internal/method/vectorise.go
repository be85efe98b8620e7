package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/parallel"
)

func Vectorise(u *pass.Unit) {
	u.RequireRotated()
	u.Refuse(u.Func.Body.Find(parallel.Is(parallel.OpBarrier)), "barriers cannot be vectorised: run distribute first")
	for _, loop := range u.Func.ThreadLoops() {
		u.Refuse(loop.Body().Find((*parallel.Op).HasVectors), "this is vector code already")
		u.Refuse(loop.Body().Find(barrier.IsPolling), "this loop may wait for another thread: run suspend-waits first")
	}
	if why := barrier.WaitInCall(u.Calls, u.Func); why != nil {
		panic(why)
	}
	simd.Vectorise(u.Module, u.Func, u.VectoriserOptions())
	u.Func.Kernel.Method = parallel.Distribute // which nothing has chosen yet, if the passes are run by name
}
