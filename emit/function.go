package emit

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// function lowers one kernel version or device function.
type function struct {
	*ll.Builder
	e   *emitter
	in  *parallel.Func
	out *ir.Func

	values   map[*parallel.Value]ll.Value
	analysis *parallel.Analysis
	shared   *sharedLayout
	fields   map[int64]ll.Value // those read from the context so far, by offset
	blockIdx [3]ll.Value        // in the block loop of distributed code
	counters ll.Value           // the worker's, once some op counts
	scope    *debugScope
	err      error
}

func (e *emitter) defineFunction(in *parallel.Func) error {
	out := e.functions[in.Name]
	f := &function{
		Builder: ll.NewBuilder(e.out, out), e: e, in: in, out: out,
		values: map[*parallel.Value]ll.Value{}, analysis: parallel.Analyse(e.in, in, parallel.View{Lanes: 1}), shared: &e.deviceShared,
		fields: map[int64]ll.Value{},
	}
	if e.debug != nil {
		f.describeToDebugger()
	}
	if in.Kernel != nil {
		f.shared = &e.kernelOf[in.Kernel.Symbol].shared
		f.loadParameters()
	} else {
		for i, arg := range in.Body.Args() {
			f.values[arg] = out.Params[1+i]
		}
	}
	f.ret(f.region(in.Body))
	if f.Locate(nil); f.err == nil {
		ll.Compact(out)
	}
	return f.err
}

// distributed reports whether this is a kernel that one worker runs alone. A device function may be called by any.
func (f *function) distributed() bool {
	return f.in.Kernel != nil && f.in.Kernel.Method == parallel.Distribute
}

func (f *function) at(pos parallel.Pos) {
	if f.scope != nil && !f.isStepped() {
		f.Locate(f.scope.location(pos))
	}
}

// unsupported records the first thing in the function that cannot be lowered. Lowering goes on with zeros.
func (f *function) unsupported(op *parallel.Op, what string) ll.Value {
	if f.err == nil {
		f.err = diag.Errorf(op.Pos, "%s is not supported", what)
	}
	return ll.Zero(ll.Type(op.Result().Type))
}

func (f *function) value(v *parallel.Value) ll.Value {
	if v.IsLiteral() {
		return ll.Literal(v)
	}
	return f.values[v]
}

func (f *function) operands(values []*parallel.Value) []ll.Value {
	lowered := make([]ll.Value, len(values))
	for i, v := range values {
		lowered[i] = f.value(v)
	}
	return lowered
}

func (f *function) arg(op *parallel.Op, slot int) ll.Value { return f.value(op.Arg(slot)) }

func (f *function) bind(values []*parallel.Value, to []ll.Value) {
	for i, v := range values {
		f.values[v] = to[i]
	}
}

// region lowers the ops of r, and returns the operands of its terminator.
func (f *function) region(r *parallel.Region) []ll.Value {
	loops, run, isLong := 0, 0, len(slices.Collect(r.Ops())) > longRegion
	f.leaveLine()
	for op := range r.Ops() {
		f.at(op.Pos)
		if run++; op.IsLoop() {
			loops++
		}
		if loops == loopsBetweenJoins || isLong && run == opsBetweenJoins {
			f.opaqueJoin()
			loops, run = 0, 0
		}
		if !op.IsTerminator() {
			f.op(op)
		}
		if len(op.Regions()) > 0 && op.Code != parallel.OpParallel {
			f.leaveLine()
		}
	}
	return f.operands(r.Terminator().Args())
}

func (f *function) op(op *parallel.Op) {
	switch op.Code {
	case parallel.OpParallel:
		f.parallelLoop(op)
	case parallel.OpIf:
		f.ifElse(op)
	case parallel.OpFor:
		f.forLoop(op)
	case parallel.OpWhile:
		f.whileLoop(op)
	case parallel.OpCall:
		f.call(op, f.linked(f.e.addresses[op.Symbol]), op.Args())
	case parallel.OpCallIndirect:
		f.call(op, f.arg(op, 0), op.Args()[1:])
	case parallel.OpStore:
		f.store(op)
	case parallel.OpCopy, parallel.OpFill:
		f.copyOrFill(op)
	case parallel.OpPrefetch:
		f.prefetch(op)
	case parallel.OpCount:
		f.count(op)
	case parallel.OpFence:
		f.fence(op)
	case parallel.OpSetThread:
		f.setThread(op)
	case parallel.OpTrap:
		f.trap(op)
	case parallel.OpDebug:
		f.debugOp(op)
	default:
		if v := f.expression(op); len(op.Results()) > 0 {
			f.values[op.Result()] = v
		}
	}
}

// expression lowers an op that has at most one result.
func (f *function) expression(op *parallel.Op) ll.Value {
	switch op.Code {
	case parallel.OpAddr:
		return f.address(op)
	case parallel.OpThreadIdx, parallel.OpBlockIdx, parallel.OpBlockDim, parallel.OpGridDim:
		return f.builtIn(op.Code, op.Kind.Axis())
	case parallel.OpThreadID:
		return f.threadID()
	case parallel.OpAdd, parallel.OpSub, parallel.OpMul, parallel.OpAnd, parallel.OpOr, parallel.OpXor,
		parallel.OpSMin, parallel.OpSMax, parallel.OpUMin, parallel.OpUMax,
		parallel.OpFAdd, parallel.OpFSub, parallel.OpFMul, parallel.OpFDiv:
		return f.binary(op.Code, f.arg(op, 0), f.arg(op, 1))
	case parallel.OpSDiv, parallel.OpUDiv, parallel.OpSRem, parallel.OpURem:
		return f.divide(op)
	case parallel.OpShl, parallel.OpLShr, parallel.OpAShr:
		return f.shift(op)
	case parallel.OpFNeg:
		return f.NewFNeg(f.arg(op, 0))
	case parallel.OpMath:
		if f.isRange(op) {
			return f.rangeOf(op)
		}
		return f.math(op.Kind, f.operands(op.Args()))
	case parallel.OpICmp:
		return f.ICmp(integerPredicates[op.Kind], f.arg(op, 0), f.arg(op, 1))
	case parallel.OpFCmp:
		return f.NewFCmp(floatPredicates[op.Kind], f.arg(op, 0), f.arg(op, 1))
	case parallel.OpSelect:
		return f.NewSelect(f.arg(op, 0), f.arg(op, 1), f.arg(op, 2))
	case parallel.OpTrunc, parallel.OpZExt, parallel.OpSExt, parallel.OpFPTrunc, parallel.OpFPExt,
		parallel.OpFPToSI, parallel.OpFPToUI, parallel.OpSIToFP, parallel.OpUIToFP,
		parallel.OpBitcast, parallel.OpPtrToInt, parallel.OpIntToPtr:
		return f.convert(op.Code, f.arg(op, 0), op.Result().Type)
	case parallel.OpToShared:
		return f.toShared(op)
	case parallel.OpFromShared:
		return f.fromShared(op)
	case parallel.OpInSpace:
		return f.inSpace(op)
	case parallel.OpOffset:
		return f.Offset(f.arg(op, 0), f.arg(op, 1), op.Scale)
	case parallel.OpField:
		return f.loadField(op)
	case parallel.OpPrivate:
		return f.Alloca(op.Size, op.Align)
	case parallel.OpScratch:
		return f.scratch(op)
	case parallel.OpLoad:
		return f.load(op)
	case parallel.OpAtomic:
		return f.atomic(op)
	case parallel.OpCAS:
		return f.compareAndSwap(op)
	case parallel.OpBarrier:
		return f.barrier(op)
	case parallel.OpWarp:
		return f.warp(op)
	case parallel.OpRuntime:
		return f.runtime(ll.Results(parallel.TypesOf(op.Results())), op.Symbol, f.operands(op.Args())...)
	case parallel.OpSplat, parallel.OpIota, parallel.OpExtract, parallel.OpInsert, parallel.OpShuffle:
		return f.moveLanes(op)
	case parallel.OpCompress:
		return f.compress(f.arg(op, 0), f.arg(op, 1))
	case parallel.OpPermute:
		return f.permute(f.arg(op, 0), f.arg(op, 1))
	case parallel.OpReduce:
		return f.reduce(op.Kind, f.arg(op, 0))
	}
	panic(fmt.Sprintf("emit: no lowering for %s", op.Code))
}

func (f *function) call(op *parallel.Op, callee ll.Value, args []*parallel.Value) {
	f.locateCall()
	results := op.Results()
	returned := f.Call(ll.Results(parallel.TypesOf(results)), callee, append([]ll.Value{f.context()}, f.operands(args)...)...)
	for i, result := range results {
		f.values[result] = returned
		if len(results) > 1 {
			f.values[result] = f.NewExtractValue(returned, uint64(i))
		}
	}
}

func (f *function) ret(results []ll.Value) {
	f.drainStreams()
	switch len(results) {
	case 0:
		f.NewRet(nil)
	case 1:
		f.NewRet(results[0])
	default:
		var all ll.Value = ll.Zero(f.out.Sig.RetType)
		for i, v := range results {
			all = f.NewInsertValue(all, v, uint64(i))
		}
		f.NewRet(all)
	}
}
