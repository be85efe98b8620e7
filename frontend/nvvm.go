package frontend

import (
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// nvvmIntrinsic imports a call of llvm.nvvm.<name>.
func (f *funcImporter) nvvmIntrinsic(in *llvm.Instr, name string) scalars {
	args := f.operands(in.Args)
	if register, ok := strings.CutPrefix(name, "read.ptx.sreg."); ok {
		if v := f.specialRegister(register); v != nil {
			return scalars{v}
		}
	}
	switch {
	case name == "bar.warp.sync":
		f.Op(parallel.OpWarp, parallel.Attrs{Kind: parallel.Sync}, nil, args...)
	case strings.HasPrefix(name, "bar"):
		return f.nvvmBarrier(in, name, args)
	case name == "membar.cta":
		f.fence(parallel.BlockScope)
	case name == "membar.gl", name == "membar.sys":
		f.fence(parallel.SystemScope)
	case strings.HasPrefix(name, "atomic.load.inc."):
		return scalars{f.atomic(parallel.Inc, args[0], args[1])}
	case strings.HasPrefix(name, "atomic.load.dec."):
		return scalars{f.atomic(parallel.Dec, args[0], args[1])}
	case strings.HasPrefix(name, "ldg.global."), strings.HasPrefix(name, "ldu.global."):
		return f.loadAll(place{base: args[0], align: int64(args[1].Bits())}, in.Type)
	case strings.HasPrefix(name, "texsurf.handle."):
		// A texture or surface reference is a cell where the runtime stores a handle.
		return f.loadAll(place{base: args[0], align: 4}, in.Type)
	default:
		f.unsupported("the intrinsic llvm.nvvm." + name)
	}
	return nil
}

// The barriers of the whole block, as clang 19 and 22 name them.
var (
	plainBarriers = []string{
		"barrier0", "barrier.n", "bar.sync", "barrier.sync", "barrier.cta.sync.aligned.all", "barrier.cta.sync.all",
	}
	votingBarriers = map[string]parallel.Kind{
		"barrier0.popc": parallel.Count, "barrier.cta.red.popc.aligned.all": parallel.Count,
		"barrier0.and": parallel.All, "barrier.cta.red.and.aligned.all": parallel.All,
		"barrier0.or": parallel.Any, "barrier.cta.red.or.aligned.all": parallel.Any,
	}
)

func (f *funcImporter) nvvmBarrier(in *llvm.Instr, name string, args scalars) scalars {
	if slices.Contains(plainBarriers, name) {
		f.Barrier()
		return nil
	}
	vote, ok := votingBarriers[name]
	if !ok {
		f.unsupported("a barrier for part of a block (llvm.nvvm." + name + ")")
	}
	ballot, result := args[len(args)-1], parallel.I1
	if ballot.Type != parallel.I1 {
		ballot = f.ICmp(parallel.NE, ballot, like(ballot, 0))
	}
	if vote == parallel.Count {
		result = parallel.I32
	}
	return scalars{f.resize(parallel.OpZExt, f.Value(parallel.OpBarrier, parallel.Attrs{Kind: vote}, result, ballot), in.Type.Bits)}
}

var indexRegisters = map[string]parallel.Opcode{
	"tid": parallel.OpThreadIdx, "ntid": parallel.OpBlockDim, "ctaid": parallel.OpBlockIdx, "nctaid": parallel.OpGridDim,
}

// specialRegister reads one of PTX's special registers, or returns nil.
func (f *funcImporter) specialRegister(name string) *parallel.Value {
	register, axis, _ := strings.Cut(name, ".")
	if code, ok := indexRegisters[register]; ok && parallel.Kind(axis).Axis() >= 0 {
		return f.Index(code, parallel.Kind(axis))
	}
	if relation, ok := strings.CutPrefix(strings.Replace(name, ".", "_", 1), "lanemask_"); ok {
		return f.laneMask(relation)
	}
	switch name {
	case "laneid":
		return f.laneID()
	case "warpid":
		return f.with(parallel.OpUDiv, f.threadID(), parallel.WarpSize)
	case "warpsize":
		return word(parallel.WarpSize)
	case "nwarpid":
		return word(parallel.MaxBlockThreads / parallel.WarpSize)
	case "smid":
		return word(0)
	case "nsmid":
		return word(1)
	case "clock":
		return f.resize(parallel.OpZExt, f.specialRegister("clock64"), 32)
	case "clock64", "globaltimer":
		return f.runtime("clock", []parallel.Type{parallel.I64})[0]
	}
	return nil
}

// laneMask returns the lanes whose number has some relation to the thread's own, or nil.
func (f *funcImporter) laneMask(relation string) *parallel.Value {
	pattern, ok := map[string]int64{"eq": 1, "ge": -1, "gt": -2, "lt": -1, "le": -2}[relation]
	if !ok {
		return nil
	}
	mask := f.Binary(parallel.OpShl, word(pattern), f.laneID())
	if relation[0] == 'l' {
		return f.Not(mask)
	}
	return mask
}

func word(n int64) *parallel.Value { return parallel.ConstInt(parallel.I32, n) }
