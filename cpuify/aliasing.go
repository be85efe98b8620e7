package cpuify

import (
	"gpu2cpu/barrier"
	"gpu2cpu/parallel"
)

// Any two pointer parameters may be into one array, but they seldom are. The runtime knows the allocations, so code
// can ask it, and take a quicker path if they are apart.

// parameterOf returns the pointer parameter that an access goes through, or nil.
func parameterOf(access barrier.Access) *parallel.Value {
	if p := access.Pointer; p.Space == parallel.GlobalSpace && p.Origin != nil && p.Origin.Def() == nil {
		return p.Origin
	}
	return nil
}

// apartIfUnaliased reports whether two accesses touch different memory if the first one's parameter is the only one
// that points into its allocation.
func apartIfUnaliased(x, y barrier.Access) bool {
	return parameterOf(x) != nil && y.Pointer.Origin != nil && y.Pointer.Origin != x.Pointer.Origin
}

// askRuntime calls the runtime at the start of the kernel.
func (u *unit) askRuntime(name string, result parallel.Type, args ...*parallel.Value) (*parallel.Builder, *parallel.Value) {
	b := parallel.AtStart(u.f.Body, u.f.Pos)
	return b, b.Value(parallel.OpRuntime, parallel.Attrs{Symbol: "__gpu2cpu_rt_" + name}, result, args...)
}

// isUnaliased returns whether a parameter is the only one that points into its allocation.
func (u *unit) isUnaliased(parameter *parallel.Value) *parallel.Value {
	b, answer := u.askRuntime("is_unaliased", parallel.I32, parameter)
	return b.ICmp(parallel.NE, answer, parallel.Const(parallel.I32, 0))
}
