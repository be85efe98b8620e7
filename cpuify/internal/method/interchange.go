package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// Interchange moves a loop or if that holds a barrier out of the thread loop that it is alone in:
//
//	parallel threads { for %lo, %hi, %s { A } }    =>    for %lo, %hi, %s { parallel threads { A } }
//
// Its control and all that it carries are uniform, so the block as a whole can go round. Bounds and conditions that
// each thread computed are read once.
func Interchange(u *pass.Unit) {
	u.RequireRotated()
	nest, a := barrier.Find(u.Func), u.Analyse()
	for _, loop := range u.Func.ThreadLoops() {
		inner := loop.Body().First()
		if !nest[inner] || inner.Code == parallel.OpBarrier || !onlyExports(loop, inner.Next()) {
			continue
		}
		if a.Control(inner).Varies != 0 || slices.ContainsFunc(inner.Results(), func(v *parallel.Value) bool { return !a.Uniform(v) }) {
			u.Refuse(inner, "this differs between threads: run predicate and carried-to-memory first")
		}
		for b := parallel.Before(loop); !loop.Body().IsEmpty(); {
			b.Move(loop.Body().First())
		}
		loop.Erase()
		for _, r := range inner.Regions() {
			encloseInThreads(r, u.Func)
		}
	}
}

// onlyExports reports whether the ops from op on do no more than pass uniform values out of the thread loop.
func onlyExports(loop, op *parallel.Op) bool {
	for ; !op.IsTerminator(); op = op.Next() {
		if op.Code != parallel.OpZExt && !rewrite.IsExport(loop, op) {
			return false
		}
	}
	return true
}

func encloseInThreads(r *parallel.Region, f *parallel.Func) {
	if r.IsEmpty() {
		return
	}
	end := r.Terminator()
	b := parallel.Before(end)
	b.Pos = r.First().Pos
	exportUniform(b.Parallel(parallel.Threads, func(inner *parallel.Builder) {
		for r.First().Next() != end {
			inner.Move(r.First())
		}
	}), f)
}
