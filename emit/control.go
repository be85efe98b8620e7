package emit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/parallel"
)

// join is the phis at the start of one block.
type join []*ir.InstPhi

// enterJoin continues in a block that receives values of the given types.
func (f *function) enterJoin(block *ir.Block, types ...parallel.Type) join {
	f.Enter(block)
	phis := make(join, len(types))
	for i, t := range types {
		phis[i] = f.Phi(t)
	}
	return phis
}

func (j join) from(block *ir.Block, values ...ll.Value) join {
	for i, phi := range j {
		ll.Incoming(phi, values[i], block)
	}
	return j
}

func (j join) values() []ll.Value {
	values := make([]ll.Value, len(j))
	for i, phi := range j {
		values[i] = phi
	}
	return values
}

// branch runs one of two arms and returns the values of the one that ran. The hint may be Likely or Unlikely.
func (f *function) branch(cond ll.Value, hint parallel.Flags, then, otherwise func() []ll.Value) []ll.Value {
	thenBlock, elseBlock, after := f.Label("then"), f.Label("else"), f.Label("endif")
	f.weigh(f.NewCondBr(cond, thenBlock, elseBlock), hint)
	f.Enter(thenBlock)
	thenValues := then()
	thenEnd := f.Jump(after)
	f.Enter(elseBlock)
	elseValues := otherwise()
	elseEnd := f.Jump(after)
	types := make([]parallel.Type, len(thenValues))
	for i, v := range thenValues {
		types[i] = ll.TypeOf(v)
	}
	return f.enterJoin(after, types...).from(thenEnd, thenValues...).from(elseEnd, elseValues...).values()
}

const loopsBetweenJoins = 6

// opaqueJoin branches around nothing, on a condition that LLVM cannot know. To analyse a loop LLVM looks back through
// all the branches since the last join, which takes quadratic time in a kernel with a long row of thread loops.
func (f *function) opaqueJoin() {
	width := f.Load(parallel.I32, f.Field(f.context(), contextGridDim), 4)
	width.Volatile = true
	f.branch(f.ICmp(enum.IPredEQ, width, ll.I32(0)), parallel.Unlikely, func() []ll.Value {
		f.CompilerBarrier()
		return nil
	}, func() []ll.Value { return nil })
}

func (f *function) weigh(branch *ir.TermCondBr, hint parallel.Flags) {
	const rare, usual = 1, 2000 // as clang weighs __builtin_expect
	taken, skipped := usual, rare
	switch {
	case hint.Has(parallel.Unlikely):
		taken, skipped = rare, usual
	case !hint.Has(parallel.Likely):
		return
	}
	ll.Attach(branch, "prof", f.e.fact([2]int64{-int64(taken), -int64(skipped)},
		&metadata.String{Value: "branch_weights"}, ll.I32(taken), ll.I32(skipped)))
}

func (f *function) ifElse(op *parallel.Op) {
	f.bind(op.Results(), f.branch(f.value(op.Cond()), op.Flags,
		func() []ll.Value { return f.region(op.Then()) }, func() []ll.Value { return f.region(op.Else()) }))
}

func (f *function) forLoop(op *parallel.Op) {
	lower, upper, inits := f.value(op.Lower()), f.value(op.Upper()), f.operands(op.Inits())
	body, after, before := f.Label("for"), f.Label("endfor"), f.Block
	f.NewCondBr(f.ICmp(enum.IPredSLT, lower, upper), body, after)

	carried := f.enterJoin(body, parallel.TypesOf(op.Body().Args())...)
	f.bind(op.Body().Args(), carried.values())
	next := f.region(op.Body())
	f.at(op.Pos)
	f.endTrip(op)
	counter := f.NewAdd(carried[0], f.value(op.Step()))
	counter.OverflowFlags = []enum.OverflowFlag{enum.OverflowFlagNSW} // the IR leaves this overflow undefined too
	f.NewCondBr(f.ICmp(enum.IPredSLT, counter, upper), body, after)
	latch := f.Block

	carried[:1].from(before, lower).from(latch, counter)
	carried[1:].from(before, inits...).from(latch, next...)
	results := f.enterJoin(after, parallel.TypesOf(op.Results())...)
	f.bind(op.Results(), results.from(before, inits...).from(latch, next...).values())
}

func (f *function) whileLoop(op *parallel.Op) {
	header, again, after := f.Label("while"), f.Label("do"), f.Label("endwhile")
	carried := f.enterJoinFromHere(header, f.operands(op.Inits()))
	f.bind(op.Body().Args(), carried.values())
	passed := f.region(op.Body())
	f.NewCondBr(passed[0], again, after)

	f.Enter(again)
	next := passed[1:]
	if regions := op.Regions(); len(regions) == 2 {
		f.bind(regions[1].Args(), next)
		next = f.region(regions[1])
	}
	f.at(op.Pos)
	f.endTrip(op)
	carried.from(f.Jump(header), next...)
	f.Enter(after)
	f.bind(op.Results(), passed[1:])
}

// enterJoinFromHere falls into the header of a loop that starts with the given values.
func (f *function) enterJoinFromHere(header *ir.Block, inits []ll.Value) join {
	types := make([]parallel.Type, len(inits))
	for i, v := range inits {
		types[i] = ll.TypeOf(v)
	}
	before := f.Jump(header)
	return f.enterJoin(header, types...).from(before, inits...)
}

func (f *function) parallelLoop(op *parallel.Op) {
	body := func() []ll.Value { return f.region(op.Body()) }
	switch {
	case f.distributed():
		f.blockLoop(op)
	case len(op.Args()) == 0:
		body()
	default:
		x := f.builtIn(parallel.OpThreadIdx, 0)
		within := f.NewAnd(f.ICmp(enum.IPredSGE, x, f.value(op.Lower())), f.ICmp(enum.IPredSLT, x, f.value(op.Upper())))
		f.branch(within, 0, body, func() []ll.Value { return nil })
	}
}

// blockLoop runs the blocks in [first, end). It divides once to find the first one's index, and then counts.
func (f *function) blockLoop(op *parallel.Op) {
	first, end := f.out.Params[1], f.out.Params[2]
	grid := [2]ll.Value{f.builtIn(parallel.OpGridDim, 0), f.builtIn(parallel.OpGridDim, 1)}
	start := []ll.Value{first}
	var rest ll.Value = first
	for _, size := range grid {
		wide := f.Unsigned(size, 64)
		start, rest = append(start, f.Unsigned(f.NewURem(rest, wide), 32)), f.NewUDiv(rest, wide)
	}
	start = append(start, f.Unsigned(rest, 32))
	body, after, before := f.Label("block"), f.Label("endblock"), f.Block
	f.NewCondBr(f.ICmp(enum.IPredULT, first, end), body, after)

	state := f.enterJoin(body, parallel.I64, parallel.I32, parallel.I32, parallel.I32).from(before, start...)
	f.blockIdx = [3]ll.Value(state[1:].values())
	f.publishBlock()
	f.region(op.Body())

	next := []ll.Value{f.NewAdd(state[0], ll.I64(1))}
	var carry ll.Value = ll.I32(1)
	for axis, size := range grid {
		index := f.NewAdd(f.blockIdx[axis], carry)
		wraps := f.ICmp(enum.IPredEQ, index, size)
		next, carry = append(next, f.NewSelect(wraps, ll.I32(0), index)), f.Unsigned(wraps, 32)
	}
	state.from(f.Block, append(next, f.NewAdd(f.blockIdx[2], carry))...)
	f.NewCondBr(f.ICmp(enum.IPredULT, next[0], end), body, after)
	f.Enter(after)
}
