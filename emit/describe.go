package emit

import (
	"reflect"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/abi"
	"gpu2cpu/internal/facts"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// describe defines the module's gpu2cpu_module, and the constructor and destructor that register it.
func (e *emitter) describe() error {
	var variables []ll.Constant
	for _, g := range e.in.Globals {
		if e.cells[g.Name] != nil {
			variables = append(variables, e.describeVariable(g))
		}
	}
	e.describeWith(variables)
	return nil
}

func (e *emitter) describeWith(variables []ll.Constant) {
	if e.source = ll.Null; e.Source != nil {
		e.source = e.out.CString(string(e.Source))
	}
	var kernels []ll.Constant
	for _, k := range e.kernels {
		kernels = append(kernels, e.describeKernel(k))
	}
	kernelTable := e.out.Table("gpu2cpu.kernels", kernels)
	for i, k := range e.kernels {
		k.descriptor = ll.Displaced(kernelTable, int64(i)*abi.KernelSize)
	}
	e.descriptor = e.out.ReadOnly("gpu2cpu.module", constantOf(abi.Module[ll.Constant]{
		ABIVersion: abi.Version, X86Level: uint16(e.Machine.Level), CUDAArch: uint16(e.CUDAArch), ID: e.out.CString(e.ID),
		KernelCount: uint32(len(kernels)), Kernels: kernelTable,
		VariableCount: uint32(len(variables)), Variables: e.out.Table("gpu2cpu.variables", variables),
	}))
	e.runWithProgram("llvm.global_ctors", "register")
	e.runWithProgram("llvm.global_dtors", "unregister")
}

func (e *emitter) describeKernel(k *kernel) ll.Constant {
	first := k.versions[0]
	var parameters, versions []ll.Constant
	for i := range first.Params {
		size, align := signature.ArgumentSize(first, i)
		parameter := abi.Parameter{Size: uint32(size), Align: uint32(align)}
		if first.Body.Args()[i].Type == parallel.Ptr && !signature.IsStruct(first.Params[i]) {
			parameter.IsPointer = 1
		}
		parameters = append(parameters, constantOf(parameter))
	}
	for _, f := range e.withCode(k.versions) {
		versions = append(versions, e.describeVersion(f))
	}
	flags := k.reach.flags
	if first.Kernel.FTZ {
		flags |= abi.KernelFTZ
	}
	if !slices.ContainsFunc(k.versions, func(f *parallel.Func) bool { return facts.MayUseVariables(e.in, f) }) {
		flags |= abi.KernelNoVariables
	}
	return constantOf(abi.Kernel[ll.Constant]{
		Symbol: e.out.CString(k.symbol), Name: e.out.CString(signature.Name(k.symbol)),
		ParameterCount: uint32(len(parameters)), Parameters: e.out.Table(k.symbol+".parameters", parameters),
		VersionCount: uint32(len(versions)), Versions: e.out.Table(k.symbol+".versions", versions),
		StaticSharedBytes: uint32(k.shared.counted), DynamicSharedOffset: uint32(k.shared.dynamic),
		MaxThreads: uint32(first.Kernel.MaxThreads), Flags: uint32(flags), StackBytes: uint64(k.reach.stackBytes),
		File: e.out.CString(first.Pos.File), Line: uint32(first.Pos.Line), ConstantBytes: uint32(e.constantBytes(k)),
		LocalBytes: uint64(e.LocalBytes[k.symbol]), Recipe: e.describeRecipe(k),
	})
}

func (e *emitter) describeVersion(f *parallel.Func) ll.Constant {
	k, only := f.Kernel, f.Kernel.OnlyShape()
	version := abi.KernelVersion[ll.Constant]{
		BlockDim: [3]uint32{uint32(only[0]), uint32(only[1]), uint32(only[2])}, XMultiple: uint32(max(k.XMultiple, 1)),
		Method: uint32(slices.Index(abi.Methods, k.Method)), Fuses: uint32(k.Fuses), ThreadAxis: uint32(k.ThreadAxis), BlockAxis: uint32(k.BlockAxis),
		Ordered:      uint32(k.Ordered),
		ScratchBytes: uint64(e.summaries[f.Name].scratchBytes), Run: ll.Address(e.functions[f.Name]),
	}
	if k.IntGrid {
		version.MaxThreadsX = 1 << 31
	}
	var pitches []ll.Constant
	for _, p := range k.Pitches {
		pitch := abi.Pitch{Parameter: uint32(p.Param), Offset: uint32(p.Offset), Least: uint32(p.Least), Bytes: uint8(p.Bits / 8), Per: uint8(p.Per)}
		if p.ForOrder {
			pitch.ForOrder = 1
		}
		pitches = append(pitches, constantOf(pitch))
	}
	version.PitchCount, version.Pitches = uint32(len(pitches)), e.out.Table(f.Name+".pitches", pitches)
	return constantOf(version)
}

// constantOf converts one of package abi's structs, or a field of one.
func constantOf(x any) ll.Constant {
	if address, ok := x.(ll.Constant); ok {
		return address
	}
	var parts []ll.Constant
	switch v := reflect.ValueOf(x); v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, constantOf(v.Field(i).Interface()))
		}
		return ll.Struct(parts...)
	case reflect.Array:
		for i := range v.Len() {
			parts = append(parts, constantOf(v.Index(i).Interface()))
		}
		return ll.Array(parts...)
	default:
		return ll.Int(parallel.Int(v.Type().Bits()), int64(v.Uint()))
	}
}

// runWithProgram adds a constructor or destructor that passes the module to __gpu2cpu_ACTION_module.
func (e *emitter) runWithProgram(list, action string) {
	f := e.out.NewFunc("gpu2cpu."+action, types.Void)
	f.Linkage, f.FuncAttrs = enum.LinkageInternal, []ir.FuncAttribute{e.baselineAttributes}
	b := ll.NewBuilder(e.out, f)
	b.CallNamed(types.Void, "__gpu2cpu_"+action+"_module", e.descriptor)
	if recipe := e.addresses[parallel.CoverageRecipe]; recipe != nil && action == "register" && e.imports == nil {
		b.CallNamed(types.Void, "__gpu2cpu_register_coverage", recipe)
	}
	if e.Compiler != "" && len(e.Recipes) > 0 && action == "register" {
		b.CallNamed(types.Void, "__gpu2cpu_register_compiler", e.out.CString(e.Compiler))
	}
	b.NewRet(nil)
	row := ll.Struct(ll.I32(abi.RegistrationPriority), ll.Address(f), ll.Null)
	e.out.NewGlobalDef(list, ll.Array(row)).Linkage = enum.LinkageAppending
}
