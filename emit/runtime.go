package emit

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/abi"
	"gpu2cpu/parallel"
)

// runtime calls a C function with the context in front of its arguments.
func (f *function) runtime(result types.Type, name string, args ...ll.Value) *ir.InstCall {
	args = append([]ll.Value{f.context()}, args...)
	for i, arg := range args {
		if t := ll.TypeOf(arg); t.Class == parallel.Integer && t.Bits < 32 {
			args[i] = f.Unsigned(arg, 32)
		}
	}
	return f.CallNamed(result, name, args...)
}

// site defines the next gpu2cpu_site.
func (f *function) site(op *parallel.Op) ll.Value {
	e := f.e
	e.sites++
	return e.out.ReadOnly(fmt.Sprint("site.", e.sites), constantOf(abi.Site[ll.Constant]{
		File: e.out.CString(op.Pos.File), Line: uint32(op.Pos.Line), Column: uint32(op.Pos.Col), Order: uint32(e.sites),
	}))
}

func (f *function) barrier(op *parallel.Op) ll.Value {
	switch op.Kind {
	case "":
		return f.waitForBlock(op, "", ll.I32(0))
	case parallel.Pick:
		return f.pick(op)
	case parallel.Count:
		return f.waitForBlock(op, op.Kind, f.arg(op, 0))
	}
	return f.ICmp(enum.IPredNE, f.waitForBlock(op, op.Kind, f.arg(op, 0)), ll.I32(0))
}

func (f *function) waitForBlock(op *parallel.Op, vote parallel.Kind, predicate ll.Value) ll.Value {
	return f.runtime(types.I32, "__gpu2cpu_barrier", f.site(op), ll.I32(slices.Index(abi.Votes, vote)), predicate)
}

// pick passes the value through shared memory. The first barrier lets the readers of the previous pick finish.
func (f *function) pick(op *parallel.Op) ll.Value {
	t := op.Result().Type
	if t.IsVector() || t.Bits > 64 {
		return f.unsupported(op, fmt.Sprintf("picking a value of type %s at a barrier", t))
	}
	slot := f.sharedAddress(pickSlot)
	f.waitForBlock(op, "", ll.I32(0))
	f.when(f.arg(op, 0), 0, func() { f.Store(slot, f.arg(op, 1), pickSlot.Align) })
	f.waitForBlock(op, "", ll.I32(0))
	return f.Load(t, slot, pickSlot.Align)
}

func (f *function) warp(op *parallel.Op) ll.Value {
	args := []ll.Value{ll.I32(0), ll.I64(0), ll.I32(0)} // mask, value, source lane
	for slot := range op.Args() {
		args[slot] = f.Unsigned(f.arg(op, slot), ll.TypeOf(args[slot]).Bits)
	}
	kind := ll.I32(slices.Index(abi.WarpOps, op.Kind))
	return f.Unsigned(f.runtime(types.I64, "__gpu2cpu_warp", f.site(op), kind, args[0], args[1], args[2]), 32)
}

// converge keeps a warp in lockstep at a volatile access to what may be shared memory.
func (f *function) converge(op *parallel.Op) {
	if op.Flags.Has(parallel.Volatile) && !f.distributed() && f.rootOf(op.Addr()).mayBe(inShared) {
		f.runtime(types.Void, "__gpu2cpu_converge", f.site(op))
	}
}

func (f *function) endTrip(loop *parallel.Op) {
	if loop.Flags.Has(parallel.Polls) {
		f.runtime(types.Void, "__gpu2cpu_poll", f.site(loop))
	}
}

func (f *function) trap(op *parallel.Op) {
	f.runtime(types.Void, "__gpu2cpu_trap", f.site(op), ll.I32(op.Error)).FuncAttrs = []ir.FuncAttribute{enum.FuncAttrNoReturn}
	f.NewUnreachable()
	f.Enter(f.Label("trapped"))
}
