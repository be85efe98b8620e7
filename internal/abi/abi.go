// Package abi mirrors the contract between emitted modules and the runtime, which cudart/core/abi.h and
// cudart/sanitizer/abi.h define and explain. Its test compiles everything here into static assertions about those.
package abi

import "gpu2cpu/parallel"

// Version is GPU2CPU_ABI_VERSION.
const Version = 7

// MaxStaticShared is CUDA's limit on the bytes of a kernel's shared variables.
const MaxStaticShared = 48 << 10

// RegistrationPriority is that of the constructor that registers a module.
const RegistrationPriority = 101

// A block's shared memory and the worker's scratchpad have this alignment, and this many usable bytes around them.
const (
	ArenaAlign = 1024
	Margin     = 4096
)

// The offsets of the fields of gpu2cpu_context.
const (
	ContextThreadIdx = 0
	ContextBlockIdx  = 12
	ContextBlockDim  = 24
	ContextGridDim   = 36
	ContextArgs      = 48
	ContextShared    = 56
	ContextScratch   = 64
	ContextDevice    = 72
)

// MaxDevices is how many cells a variable has.
const MaxDevices = 16

// LargeVariable is the size from which the runtime allocates a variable. The contract leaves it to the compiler.
const LargeVariable = 16 << 20

// The values of gpu2cpu_variable_flags.
const (
	VariableManaged = 1 << iota
	VariableAllocated
)

// The values of gpu2cpu_kernel_flags.
const (
	KernelPolls = 1 << iota
	KernelGridSync
	KernelCalls
	KernelChecked
	KernelFTZ
	KernelNoVariables
)

// These list the members of gpu2cpu_method, gpu2cpu_vote, gpu2cpu_warp_op and gpu2cpu_sum_type in order.
var (
	Methods = []parallel.Method{parallel.Distribute, parallel.Fiber, parallel.OMP}
	Votes   = []parallel.Kind{"", parallel.Count, parallel.All, parallel.Any}
	WarpOps = []parallel.Kind{
		parallel.Sync, parallel.Active, parallel.Shuffle, parallel.Ballot, parallel.Match, parallel.Add,
		parallel.SMin, parallel.SMax, parallel.UMin, parallel.UMax, parallel.And, parallel.Or, parallel.Xor,
	}
	SumTypes = []parallel.Type{parallel.I32, parallel.I64, parallel.F32, parallel.F64}
)

// MaxPartialSums is how many arrays of one kernel may have partial sums.
const MaxPartialSums = 4

// The offsets of the fields of gpu2cpu_partial_sums, and its size.
const (
	PartialSumsStart = 0
	PartialSumsBytes = 8
	PartialSumsSums  = 16
	PartialSumsSize  = 24
)
