package emit

import (
	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/abi"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// blends reports whether a masked access is better made as a plain one and a select. SSE and NEON have no masked
// accesses, and AVX2's stores are slow on AMD. It is safe in memory that the worker has to itself, where the lanes
// beside an active one are at worst in the margin.
func (f *function) blends(op *parallel.Op) bool {
	level, t := f.e.Machine.Level, op.AccessType()
	if op.Mask() != nil && isOnStack(op) {
		return true
	}
	slow := level < 3 || level == 3 && (op.Code == parallel.OpStore || t.Bits < 32)
	return slow && f.distributed() && op.Mask() != nil && !op.Addr().Type.IsVector() &&
		t.ElemSize()*int64(t.Lanes) <= abi.Margin && f.rootOf(op.Addr()).isWorkers()
}

// isOnStack reports whether op is wholly inside a private array, at a fixed place. LLVM can keep the array in
// registers if all its accesses are like that and have no mask.
func isOnStack(op *parallel.Op) bool {
	addr, at := facts.BaseOf(op.Addr())
	private, t := addr.DefinedBy(parallel.OpPrivate), op.AccessType()
	return private != nil && !op.Addr().Type.IsVector() && 0 <= at && at <= private.Size-t.ElemSize()*int64(t.Lanes)
}

// blendAddress returns op's address, or a harmless one if no lane is on, since it may then be anything.
func (f *function) blendAddress(op *parallel.Op) ll.Value {
	if isOnStack(op) {
		return f.value(op.Addr())
	}
	return f.NewSelect(f.reduce(parallel.Or, f.value(op.Mask())), f.value(op.Addr()), f.pointerField(abi.ContextShared, abi.ArenaAlign))
}

func (f *function) blendedLoad(op *parallel.Op) ll.Value {
	whole := f.Load(op.AccessType(), f.blendAddress(op), elementAlign(op))
	f.classify(whole, op.Addr())
	return f.NewSelect(f.value(op.Mask()), f.Freeze(whole), ll.Zero(whole.Type()))
}

func (f *function) blendedStore(op *parallel.Op) {
	address := f.blendAddress(op)
	old := f.Load(op.AccessType(), address, elementAlign(op))
	store := f.Store(address, f.NewSelect(f.value(op.Mask()), f.value(op.Stored()), old), elementAlign(op))
	if isOnStack(op) {
		return
	}
	// The lanes that are off may belong to a neighbouring variable.
	ll.Attach(old, "tbaa", f.e.workerClass().tag)
	ll.Attach(store, "tbaa", f.e.workerClass().tag)
}
