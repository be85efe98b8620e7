package emit

import (
	"math/bits"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// These mirror cudart/runtime/abi.h.
const (
	abiVersion           = 1
	kernelDescriptorSize = 64
	registrationPriority = 101
)

var methodNumbers = map[parallel.Method]int{parallel.Distribute: 0, parallel.Fiber: 1, parallel.OMP: 2}

// describe defines the module's gpu2cpu_module, and the constructor and destructor that register it.
func (e *emitter) describe() error {
	var kernels, variables []ll.Constant
	for _, k := range e.kernels {
		kernels = append(kernels, e.describeKernel(k))
	}
	for _, g := range e.in.Globals {
		if g.Space != parallel.SharedSpace && !g.Internal {
			variables = append(variables, e.describeVariable(g))
		}
	}
	kernelTable := e.out.Table("gpu2cpu.kernels", kernels)
	for i, k := range e.kernels {
		k.descriptor = ll.Displaced(kernelTable, int64(i)*kernelDescriptorSize)
	}
	e.descriptor = e.out.ReadOnly("gpu2cpu.module", ll.Struct(
		ll.I32(abiVersion), ll.I32(len(kernels)), ll.I32(len(variables)),
		ll.Int(parallel.I16, int64(e.Machine.Level)), ll.Int(parallel.I16, int64(e.CUDAArch)),
		e.out.CString(e.ID), kernelTable, e.out.Table("gpu2cpu.variables", variables)))
	e.runWithProgram("llvm.global_ctors", "register")
	e.runWithProgram("llvm.global_dtors", "unregister")
	return nil
}

func (e *emitter) describeKernel(k *kernel) ll.Constant {
	first := k.versions[0]
	var parameters, versions []ll.Constant
	for i := range first.Params {
		size, align := parameterLayout(first, i)
		isPointer := 0
		if first.Body.Args()[i].Type == parallel.Ptr && !isStruct(first.Params[i]) {
			isPointer = 1
		}
		parameters = append(parameters, ll.Struct(ll.I32(size), ll.I32(align), ll.I32(isPointer)))
	}
	for _, f := range k.versions {
		v, maxThreadsX := f.Kernel, int64(0)
		if v.IntGrid {
			maxThreadsX = 1 << 31
		}
		versions = append(versions, ll.Struct(
			ll.Array(ll.I32(v.Block[0]), ll.I32(v.Block[1]), ll.I32(v.Block[2])), ll.I32(max(v.XMultiple, 1)),
			ll.I32(methodNumbers[v.Method]), ll.I32(v.Fuses),
			ll.I64(e.summaries[f.Name].scratchBytes), ll.Address(e.functions[f.Name]), ll.I64(maxThreadsX)))
	}
	flags := k.reach.flags
	if first.Kernel.FTZ {
		flags |= flagFTZ
	}
	return ll.Struct(
		e.out.CString(k.symbol), e.out.CString(signature.Name(k.symbol)),
		e.out.Table(k.symbol+".parameters", parameters), e.out.Table(k.symbol+".versions", versions),
		ll.I32(len(parameters)), ll.I32(len(versions)), ll.I32(k.shared.counted), ll.I32(k.shared.dynamic),
		ll.I32(first.Kernel.MaxThreads), ll.I32(flags), ll.I64(k.reach.stackBytes))
}

func (e *emitter) describeVariable(g *parallel.Global) ll.Constant {
	cell := ll.Null
	if g.Managed {
		cell = e.cells[g.Name]
	}
	return ll.Struct(e.out.CString(g.Name), e.addresses[g.Name], ll.I64(g.Size), cell)
}

// parameterLayout returns what one argument takes in a launch.
func parameterLayout(f *parallel.Func, index int) (size, align int64) {
	if p := f.Params[index]; isStruct(p) {
		return p.Size, max(p.Align, 1)
	}
	t := f.Body.Args()[index].Type
	bytes := (t.Bits*max(t.Lanes, 1) + 7) / 8
	size = 1 << bits.Len(uint(bytes-1))
	return size, size
}

func isStruct(p parallel.Param) bool { return p.Size > 0 || p.Align > 0 }

// runWithProgram adds a constructor or destructor that passes the module to __gpu2cpu_ACTION_module.
func (e *emitter) runWithProgram(list, action string) {
	f := e.out.NewFunc("gpu2cpu."+action, types.Void)
	f.Linkage, f.FuncAttrs = enum.LinkageInternal, []ir.FuncAttribute{e.baselineAttributes}
	b := ll.NewBuilder(e.out, f)
	b.CallNamed(types.Void, "__gpu2cpu_"+action+"_module", e.descriptor)
	b.NewRet(nil)
	row := ll.Struct(ll.I32(registrationPriority), ll.Address(f), ll.Null)
	e.out.NewGlobalDef(list, ll.Array(row)).Linkage = enum.LinkageAppending
}
