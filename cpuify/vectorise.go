package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/parallel"
)

func vectorise(u *unit) {
	u.requireRotated()
	u.refuse(u.f.Body.Find(rewrite.Is(parallel.OpBarrier)), "barriers cannot be vectorised: run distribute first")
	for _, loop := range u.f.ThreadLoops() {
		u.refuse(loop.Body().Find(isVectorCode), "this is vector code already")
		u.refuse(loop.Body().Find(isPolling), "this loop may wait for another thread: run suspend-waits first")
	}
	if why := obstacle(u); why != nil {
		panic(why)
	}
	simd.Vectorise(u.m, u.f, u.vectoriserOptions())
	if u.f.Body.Find(rewrite.Is(parallel.OpScratch)) == nil { // otherwise it cannot run until pack-scratch has
		u.f.Kernel.Method = parallel.Distribute
	}
}

func isVectorCode(op *parallel.Op) bool {
	isVector := func(v *parallel.Value) bool { return v.Type.IsVector() }
	return slices.ContainsFunc(op.Args(), isVector) || slices.ContainsFunc(op.Results(), isVector)
}

func (u *unit) vectoriserOptions() simd.Options {
	return simd.Options{Machine: u.opts.Machine, Lanes: u.opts.Lanes, Disabled: u.opts.Disabled, Remark: u.report}
}

func vectoriserOptimisations() []PassInfo {
	var infos []PassInfo
	for _, o := range simd.Optimisations {
		infos = append(infos, PassInfo{o.Name, o.Summary, true})
	}
	return infos
}
