package abi

// The structs that describe a module to the runtime. Pointer is however their user holds an address.

// Module is gpu2cpu_module.
type Module[Pointer any] struct {
	ABIVersion, KernelCount, VariableCount uint32
	X86Level, CUDAArch                     uint16
	ID, Kernels, Variables                 Pointer
}

// Kernel is gpu2cpu_kernel.
type Kernel[Pointer any] struct {
	Symbol, Name, Parameters, Versions     Pointer
	ParameterCount, VersionCount           uint32
	StaticSharedBytes, DynamicSharedOffset uint32
	MaxThreads, Flags                      uint32
	StackBytes                             uint64
	File                                   Pointer
	Line, ConstantBytes                    uint32
	LocalBytes                             uint64
	Recipe                                 Pointer
}

// Recipe is gpu2cpu_recipe.
type Recipe[Pointer any] struct{ Image, Digest, Imports, Source Pointer }

// KernelSize is the size of a gpu2cpu_kernel.
const KernelSize = 96

// KernelVersion is gpu2cpu_version.
type KernelVersion[Pointer any] struct {
	BlockDim                 [3]uint32
	XMultiple, Method, Fuses uint32
	ScratchBytes             uint64
	Run                      Pointer
	MaxThreadsX              uint64
	ThreadAxis, BlockAxis    uint32
	Ordered, PitchCount      uint32
	Pitches                  Pointer
}

// Pitch is gpu2cpu_pitch.
type Pitch struct {
	Parameter, Offset, Least uint32
	Bytes, Per               uint8
	ForOrder                 uint16
}

// Parameter is gpu2cpu_parameter.
type Parameter struct{ Size, Align, IsPointer uint32 }

// Variable is gpu2cpu_variable.
type Variable[Pointer any] struct {
	Symbol, Cells   Pointer
	Size            uint64
	Align, Flags    uint32
	Storage         Pointer
	InitialBytes    uint64
	Relocations     Pointer
	RelocationCount uint64
}

// Relocation is gpu2cpu_relocation.
type Relocation[Pointer any] struct {
	Offset uint64
	Cells  Pointer
	Addend uint64
}

// Site is gpu2cpu_site.
type Site[Pointer any] struct {
	File                Pointer
	Line, Column, Order uint32
}
