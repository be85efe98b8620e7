package rewrite

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/parallel"
)

// HoistInvariants moves out pure ops from any depth. It also moves the loads that every thread makes, if nothing
// earlier in the loop may write their memory, and the stores that export a value which is now outside.
func HoistInvariants(a *parallel.Analysis, loop *parallel.Op) {
	b := parallel.Before(loop)
	invariant := func(op *parallel.Op) bool {
		return op.Code != parallel.OpThreadIdx && op.Code != parallel.OpThreadID && !slices.ContainsFunc(op.Args(), loop.Defines)
	}
	var written barrier.Written
	pinned := false // by a barrier, or by something that may stop the block before a bad address is used
	for top := range loop.Body().Ops() {
		if invariant(top) && (IsExport(loop, top) || top.Code == parallel.OpLoad && !pinned &&
			!top.Flags.Has(parallel.Volatile) && !written.Reaches(a.Of(top.Addr()).Pointer())) {
			b.Move(top)
			continue
		}
		written.Add(a, top)
		for op := range top.Walk() {
			pinned = pinned || op.Code == parallel.OpBarrier || op.Code == parallel.OpTrap || op.IsCall()
			if op.IsPure() && invariant(op) {
				b.Move(op)
			}
		}
	}
}

// IsExport reports whether op is the one store to a cell of the block's, by which a value leaves a thread loop.
func IsExport(loop, op *parallel.Op) bool {
	if op.Code != parallel.OpStore || op.Addr().DefinedBy(parallel.OpPrivate) == nil || loop.Defines(op.Addr()) {
		return false
	}
	return !slices.ContainsFunc(op.Addr().Uses(), func(use parallel.Use) bool { return use.Op != op && loop.Contains(use.Op) })
}
