package emit

import (
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

func elementAlign(op *parallel.Op) int64 {
	size := op.AccessType().ElemSize()
	if op.Align != 0 {
		return min(op.Align, size)
	}
	return size
}

func isMaskedOrScattered(op *parallel.Op) bool { return op.Mask() != nil || op.Addr().Type.IsVector() }

// observable reports whether op is a volatile access that another thread may race with. A worker that runs a whole
// block has its shared memory to itself.
func (f *function) observable(op *parallel.Op) bool {
	return op.Flags.Has(parallel.Volatile) && (!f.distributed() || f.rootOf(op.Addr()).mayBe(inGlobal))
}

// staysAsWritten reports whether LLVM must neither merge an access with others nor replace it with a register.
func (f *function) staysAsWritten(op *parallel.Op) bool {
	return f.observable(op) || op.Flags.Has(parallel.Volatile) && f.rootOf(op.Addr()).mayBe(inPrivate)
}

// Programs hand data over through volatile variables, counting on a GPU to keep those accesses in order. So a
// volatile load acquires and a volatile store releases, which is free on x86 and needed on ARM.

func (f *function) load(op *parallel.Op) ll.Value {
	f.converge(op)
	if f.blends(op) {
		return f.blendedLoad(op)
	}
	if op.Flags.Has(parallel.Peeks) && !isMaskedOrScattered(op) { // LLVM would take it to stay within its object
		return f.Freeze(f.Load(op.AccessType(), f.Disguise(f.value(op.Addr())), elementAlign(op)))
	}
	if f.isWideAndWhole(op) {
		v := f.loadWhole(op)
		f.NewFence(enum.AtomicOrderingAcquire)
		return v
	}
	var v ll.Value
	if isMaskedOrScattered(op) {
		v = f.maskedAccess(op)
	} else {
		load := f.Load(op.AccessType(), f.value(op.Addr()), elementAlign(op))
		load.Volatile = f.staysAsWritten(op)
		v = load
	}
	f.classify(v, op.Addr())
	if f.observable(op) {
		f.NewFence(enum.AtomicOrderingAcquire)
	}
	// LLVM reads undef from a fresh alloca. And LLVM 22 joins a masked load to a select on its mask, where the select
	// stands, whatever is stored in between.
	if f.rootOf(op.Addr()).mayBe(inPrivate) && !op.Flags.Has(parallel.Defined) || op.Mask() != nil && !op.Addr().Type.IsVector() {
		return f.Freeze(v)
	}
	return v
}

func (f *function) loadField(op *parallel.Op) ll.Value {
	t := op.Result().Type
	load := f.Load(t, f.Field(f.arg(op, 0), op.Offset), t.ElemSize())
	f.classify(load, op.Arg(0))
	return load
}

func (f *function) store(op *parallel.Op) {
	f.converge(op)
	if f.observable(op) {
		f.NewFence(enum.AtomicOrderingRelease)
	}
	if f.blends(op) {
		f.blendedStore(op)
		return
	}
	if isMaskedOrScattered(op) {
		f.classify(f.maskedAccess(op), op.Addr())
		return
	}
	if f.isWideAndWhole(op) {
		f.storeWhole(op)
		return
	}
	store := f.Store(f.value(op.Addr()), f.value(op.Stored()), elementAlign(op))
	store.Volatile = f.staysAsWritten(op)
	f.classify(store, op.Addr())
	if op.Flags.Has(parallel.Streams) {
		store.Align = target.CacheLine
		ll.Attach(store, "nontemporal", f.e.fact([2]int64{-1}, ll.I32(1)))
	}
}

// drainStreams puts the function's streaming stores before all that follows it.
func (f *function) drainStreams() {
	if f.e.Machine.Arch == target.X86 && f.in.Body.Find(func(op *parallel.Op) bool { return op.Flags.Has(parallel.Streams) }) != nil {
		f.CallNamed(types.Void, "llvm.x86.sse.sfence")
	}
}

func (f *function) copyOrFill(op *parallel.Op) {
	name := ll.Overload("llvm.memset", parallel.Ptr, parallel.I64)
	if op.Code == parallel.OpCopy {
		name = ll.Overload("llvm.memmove", parallel.Ptr, parallel.Ptr, parallel.I64)
	}
	f.CallNamed(types.Void, name, append(f.operands(op.Args()), ll.Literal(parallel.Bool(op.Flags.Has(parallel.Volatile))))...)
}

func (f *function) prefetch(op *parallel.Op) {
	const read, keepInAllCaches, data = 0, 3, 1
	f.CallNamed(types.Void, "llvm.prefetch.p0", f.arg(op, 0), ll.I32(read), ll.I32(keepInAllCaches), ll.I32(data))
}
