package parallel

// Opcode says what an op does. Arithmetic, comparisons, conversions, select and math work lane by lane on vectors.
type Opcode uint8

// The opcodes.
const (
	// OpAddr is the address of a global or function. For a shared variable it is the running block's instance.
	//	%p = addr @tile : ptr
	OpAddr Opcode = iota + 1
	// OpThreadIdx, OpBlockIdx, OpBlockDim and OpGridDim are CUDA's built-in variables, for the axis in Kind.
	//	%t = thread_idx x : i32
	OpThreadIdx
	OpBlockIdx
	OpBlockDim
	OpGridDim
	// OpThreadID is the thread's linear index in its block, x fastest.
	//	%t = thread_id : i32
	OpThreadID

	// OpAdd, OpSub and OpMul wrap.
	//	%s = add nsw %a, i32 1 : i32
	OpAdd
	OpSub
	OpMul
	// OpSDiv, OpUDiv, OpSRem and OpURem divide by 1 instead when the divisor is 0 or the quotient overflows.
	OpSDiv
	OpUDiv
	OpSRem
	OpURem
	OpAnd
	OpOr
	OpXor
	// OpShl, OpLShr and OpAShr shift every bit out when the unsigned amount is the width or more.
	OpShl
	OpLShr
	OpAShr
	OpSMin
	OpSMax
	OpUMin
	OpUMax
	// OpFAdd, OpFSub, OpFMul, OpFDiv and OpFNeg round to nearest even and are never fused.
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFNeg
	// OpMath applies the function in Kind; see Kind for the list.
	//	%e = math exp %x : f32
	OpMath
	// OpICmp compares integers or pointers, and OpFCmp floats, by the predicate in Kind.
	//	%c = icmp slt %i, %n : i1
	OpICmp
	OpFCmp
	// OpSelect picks its second operand where the first is true, else its third. The condition may be a scalar.
	//	%v = select %c, %a, %b : f32
	OpSelect

	// OpTrunc to OpIntToPtr convert to the result's type, as LLVM's instructions of the same names do.
	//	%w = sext %i : i64
	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	// OpFPToSI and OpFPToUI round toward zero and saturate. NaN gives 0 from f32 to at most 32 bits, and otherwise
	// the integer with only its top bit set.
	OpFPToSI
	OpFPToUI
	OpSIToFP
	OpUIToFP
	// OpBitcast keeps the bits. It may change the number of lanes; lane 0 is the lowest.
	OpBitcast
	OpPtrToInt
	OpIntToPtr
	// OpToShared gives a pointer into the block's shared memory as an i32 offset, and OpFromShared undoes that. A
	// pointer below 2³² is taken to be such an offset already.
	//	%a = to_shared %p : i32
	//	%q = from_shared %a : ptr
	OpToShared
	OpFromShared
	// OpInSpace tells whether a pointer is into the block's shared memory, or the thread's private memory.
	//	%c = in_space shared %p : i1
	OpInSpace

	// OpOffset adds an i64 index times a scale in bytes to a pointer. Either operand may be a vector.
	//	%q = offset %p, %i scale=4 : ptr
	OpOffset
	// OpField is the scalar at Offset in a struct that the kernel takes by value. That never changes, so this is pure.
	//	%n = field %arguments offset=16 : i32
	OpField
	// OpPrivate is Size bytes that start undefined and last to the end of the region. Inside a thread loop or a
	// device function each thread has its own; elsewhere the block has one, on its worker's stack.
	//	%p = private size=24 align=4 : ptr
	OpPrivate
	// OpScratch is Size bytes at an offset in the worker's scratchpad. They start undefined in each block.
	// The offset is Unplaced until the pack-scratch pass has run.
	//	%p = scratch size=1024 align=64 offset=0 : ptr
	OpScratch
	// OpLoad reads a storable type. A vector comes from consecutive elements at a scalar address, or is gathered
	// from a vector of addresses; lanes that an optional mask turns off touch no memory and read as zero.
	// Align is what each element's address is a multiple of, if that is less than its size.
	//	%v = load %p, %mask : f32x8
	OpLoad
	// OpStore is OpLoad's counterpart. Where lanes have one address, the highest wins.
	//	store %p, %v, %mask
	OpStore
	// OpReadTile reads a vector, last dimension fastest, from a tile of memory whose shape is Lanes. Its operands are
	// the first address, the padding, an i32 bound for each dimension, and an i64 pitch in bytes for each but the
	// last, which is contiguous. Elements beyond a bound touch no memory and read as the padding.
	//	%v = read_tile %p, f32 0, %rows, %columns, %pitch lanes=[4 8] : f32x32
	OpReadTile
	// OpWriteTile is its counterpart, with the vector in place of the padding. Rows are written in order.
	OpWriteTile
	// OpCopy copies an i64 number of bytes between places that may overlap, and OpFill sets them to an i8.
	//	copy %to, %from, %bytes
	//	fill %to, %byte, %bytes
	OpCopy
	OpFill
	// OpPrefetch hints that an address, which need not be valid, will soon be read.
	//	prefetch %p
	OpPrefetch
	// OpCount adds an unsigned i32 to the coverage counter that Offset numbers. No op can read that, so it is no access.
	//	count i32 1 offset=7
	OpCount
	// OpAtomic combines a value into memory as Kind says, with relaxed order, and returns the old contents.
	//	%old = atomic add %p, %v : i32
	OpAtomic
	// OpCAS stores its third operand if memory holds its second, with relaxed order, and returns the old contents.
	//	%old = cas %p, %expected, %desired : i32
	OpCAS
	// OpFence orders the thread's accesses as seen by its block or by the whole system.
	//	fence system
	OpFence

	// OpBarrier waits until every thread of the block has reached a barrier or exited. With a Kind it votes on an i1
	// over the threads that arrive: count gives an i32, all and any an i1, and pick the second operand of some
	// thread whose first is true.
	//	barrier
	//	%n = barrier count %c : i32
	OpBarrier
	// OpWarp is a collective over the lanes of an i32 mask that have not exited; see Kind for the list.
	//	%v = warp shuffle %mask, %value, %lane : i32
	OpWarp

	// OpCall calls a device function of the module, and OpCallIndirect the one that its first operand points to.
	//	%r = call @f %a, %b : i32
	OpCall
	OpCallIndirect
	// OpRuntime calls the Service that Symbol names, passing the context and then its operands.
	//	%p = runtime @__gpu2cpu_rt_malloc %size : ptr
	OpRuntime
	// OpSetThread tells later calls, made outside any thread loop, which thread they run for.
	//	set_thread %x, %y, %z
	OpSetThread
	// OpTrap abandons the block and fails the launch with a CUDA error.
	//	trap error=719
	OpTrap
	// OpDebug does nothing, but tells a debugger what its Kind says. It belongs in code that runs a thread at a time.
	//	debug declare %p nodes=[7 8 9]
	OpDebug

	// OpParallel runs its region once for each block of the grid, or each thread of the block, in any order and
	// interleaving. A thread loop may have two i32 operands. They promise that only the threads with
	// lo <= threadIdx.x < hi have any effect, so that the rest may be skipped.
	//	parallel threads %lo, %hi { ... }
	OpParallel
	// OpIf runs one of two regions and returns what that yields.
	//	%v = if %c : i32 { ... yield %a } else { ... yield %b }
	OpIf
	// OpFor counts from its first operand up to, but not including, its second (signed) by a positive step, and is
	// undefined if the counter overflows. Further operands start the values that its region carries and it returns.
	//	%sum = for %lo, %hi, %step, i32 0 : i32 (%i: i32, %partial: i32) { ... yield %next }
	OpFor
	// OpWhile runs its first region, which ends in a condition. If that is false, the loop returns the condition's
	// values. Otherwise they go to the second region, which yields the next arguments of the first. A rotated while
	// has no second region, and the values go straight back.
	//	%r = while %start : i32 (%x: i32) { ... condition %c, %y } do (%y2: i32) { ... yield %x2 }
	OpWhile
	// OpYield ends a region and gives its values to the owner. At the top of a function it returns.
	OpYield
	// OpCondition ends the first region of a while.
	OpCondition

	// OpSplat puts a scalar in every lane, and OpIota numbers the lanes from 0.
	//	%v = splat %x : f32x8
	OpSplat
	OpIota
	// OpExtract reads, and OpInsert replaces, the lane that an i32 names. It is undefined if there is no such lane.
	//	%x = extract %v, %lane : f32
	//	%w = insert %v, %x, %lane : f32x8
	OpExtract
	OpInsert
	// OpShuffle picks Lanes from two vectors of one type, numbered as if they were joined.
	//	%w = shuffle %a, %b lanes=[0 2 4 6] : f32x4
	OpShuffle
	// OpPermute picks, for each lane of an i32 vector, that lane of a vector whose length is a power of two, modulo
	// that length.
	//	%w = permute %v, %from : f32x8
	OpPermute
	// OpCompress moves the i32s that a mask has on to the first lanes, in order, and sets the others to zero.
	//	%w = compress %v, %mask : i32x16
	OpCompress
	// OpReduce combines the lanes of a vector as an atomic of that Kind would, in any order.
	//	%any = reduce or %mask : i1
	OpReduce

	opcodeCount
)

// Effects is a set of things that an op may do besides computing its results.
type Effects uint8

// The effects.
const (
	Reads Effects = 1 << iota
	Writes
	// Synchronises marks an op that orders accesses or involves other threads.
	Synchronises
	// Controls marks an op that matters where it stands: it ends a region, owns regions, allocates or counts.
	Controls
	// unknownEffects is assumed of an opcode whose row says nothing else.
	unknownEffects = Reads | Writes | Synchronises | Controls
)

// opcodeInfo is one row of the opcode table.
type opcodeInfo struct {
	name    string
	check   func(*checker) // the type rule
	without Effects        // the effects that it is known not to have
	kinds   []Kind         // the values that Kind may take, if it has one
	setting string         // which of scale, offset and error it always has in the text form
	regions []string       // the word before each region in the text form
}

const (
	pure         = unknownEffects
	onlyReads    = unknownEffects &^ Reads
	onlyWrites   = unknownEffects &^ Writes
	onlyAccesses = Synchronises | Controls
	onlySyncs    = unknownEffects &^ Synchronises
	onlyControls = unknownEffects &^ Controls
)

var opcodes = [opcodeCount]opcodeInfo{
	OpAddr:      {name: "addr", check: checkAddr, without: pure},
	OpThreadIdx: {name: "thread_idx", check: checkIndex, without: pure, kinds: Axes[:]},
	OpBlockIdx:  {name: "block_idx", check: checkIndex, without: pure, kinds: Axes[:]},
	OpBlockDim:  {name: "block_dim", check: checkIndex, without: pure, kinds: Axes[:]},
	OpGridDim:   {name: "grid_dim", check: checkIndex, without: pure, kinds: Axes[:]},
	OpThreadID:  {name: "thread_id", check: checkIndex, without: pure},

	OpAdd:    {name: "add", check: arithmetic(Integer, 2), without: pure},
	OpSub:    {name: "sub", check: arithmetic(Integer, 2), without: pure},
	OpMul:    {name: "mul", check: arithmetic(Integer, 2), without: pure},
	OpSDiv:   {name: "sdiv", check: arithmetic(Integer, 2), without: pure},
	OpUDiv:   {name: "udiv", check: arithmetic(Integer, 2), without: pure},
	OpSRem:   {name: "srem", check: arithmetic(Integer, 2), without: pure},
	OpURem:   {name: "urem", check: arithmetic(Integer, 2), without: pure},
	OpAnd:    {name: "and", check: arithmetic(Integer, 2), without: pure},
	OpOr:     {name: "or", check: arithmetic(Integer, 2), without: pure},
	OpXor:    {name: "xor", check: arithmetic(Integer, 2), without: pure},
	OpShl:    {name: "shl", check: arithmetic(Integer, 2), without: pure},
	OpLShr:   {name: "lshr", check: arithmetic(Integer, 2), without: pure},
	OpAShr:   {name: "ashr", check: arithmetic(Integer, 2), without: pure},
	OpSMin:   {name: "smin", check: arithmetic(Integer, 2), without: pure},
	OpSMax:   {name: "smax", check: arithmetic(Integer, 2), without: pure},
	OpUMin:   {name: "umin", check: arithmetic(Integer, 2), without: pure},
	OpUMax:   {name: "umax", check: arithmetic(Integer, 2), without: pure},
	OpFAdd:   {name: "fadd", check: arithmetic(Float, 2), without: pure},
	OpFSub:   {name: "fsub", check: arithmetic(Float, 2), without: pure},
	OpFMul:   {name: "fmul", check: arithmetic(Float, 2), without: pure},
	OpFDiv:   {name: "fdiv", check: arithmetic(Float, 2), without: pure},
	OpFNeg:   {name: "fneg", check: arithmetic(Float, 1), without: pure},
	OpMath:   {name: "math", check: checkMath, without: pure, kinds: MathKinds()},
	OpICmp:   {name: "icmp", check: checkCompare, without: pure, kinds: integerPredicates},
	OpFCmp:   {name: "fcmp", check: checkCompare, without: pure, kinds: floatPredicates},
	OpSelect: {name: "select", check: checkSelect, without: pure},

	OpTrunc:    {name: "trunc", check: conversion(Integer, Integer, narrower), without: pure},
	OpZExt:     {name: "zext", check: conversion(Integer, Integer, wider), without: pure},
	OpSExt:     {name: "sext", check: conversion(Integer, Integer, wider), without: pure},
	OpFPTrunc:  {name: "fptrunc", check: conversion(Float, Float, narrower), without: pure},
	OpFPExt:    {name: "fpext", check: conversion(Float, Float, wider), without: pure},
	OpFPToSI:   {name: "fptosi", check: conversion(Float, Integer, anyWidth), without: pure},
	OpFPToUI:   {name: "fptoui", check: conversion(Float, Integer, anyWidth), without: pure},
	OpSIToFP:   {name: "sitofp", check: conversion(Integer, Float, anyWidth), without: pure},
	OpUIToFP:   {name: "uitofp", check: conversion(Integer, Float, anyWidth), without: pure},
	OpBitcast:  {name: "bitcast", check: checkBitcast, without: pure},
	OpPtrToInt: {name: "ptrtoint", check: conversion(Pointer, Integer, sameWidth), without: pure},
	OpIntToPtr: {name: "inttoptr", check: conversion(Integer, Pointer, sameWidth), without: pure},

	OpToShared:   {name: "to_shared", check: lanewise(Ptr, I32), without: pure},
	OpFromShared: {name: "from_shared", check: lanewise(I32, Ptr), without: pure},
	OpInSpace:    {name: "in_space", check: lanewise(Ptr, I1), without: pure, kinds: []Kind{Kind(SharedSpace), Kind(PrivateSpace)}},

	OpOffset:    {name: "offset", check: checkOffset, without: pure, setting: "scale"},
	OpField:     {name: "field", check: checkField, without: pure, setting: "offset"},
	OpPrivate:   {name: "private", check: checkAllocation, without: onlyControls},
	OpScratch:   {name: "scratch", check: checkAllocation, without: onlyControls, setting: "offset"},
	OpLoad:      {name: "load", check: checkLoad, without: onlyReads},
	OpStore:     {name: "store", check: checkStore, without: onlyWrites},
	OpReadTile:  {name: "read_tile", check: checkTile, without: onlyReads},
	OpWriteTile: {name: "write_tile", check: checkTile, without: onlyWrites},
	OpCopy:      {name: "copy", check: statement(Ptr, Ptr, I64), without: onlyAccesses},
	OpFill:      {name: "fill", check: statement(Ptr, I8, I64), without: onlyWrites},
	OpPrefetch:  {name: "prefetch", check: statement(Ptr), without: onlyControls},
	OpCount:     {name: "count", check: statement(I32), without: onlyControls, setting: "offset"},
	OpAtomic:    {name: "atomic", check: checkAtomic, without: onlyAccesses, kinds: atomicKinds},
	OpCAS:       {name: "cas", check: checkCAS, without: onlyAccesses},
	OpFence:     {name: "fence", check: statement(), without: onlySyncs, kinds: []Kind{BlockScope, SystemScope}},

	OpBarrier: {name: "barrier", check: checkBarrier, without: onlySyncs, kinds: barrierKinds},
	OpWarp:    {name: "warp", check: checkWarp, without: onlySyncs, kinds: warpKinds},

	OpCall:         {name: "call", check: checkCall},
	OpCallIndirect: {name: "call_indirect", check: checkCallIndirect},
	OpRuntime:      {name: "runtime", check: checkRuntime},
	OpSetThread:    {name: "set_thread", check: statement(I32, I32, I32)},
	OpTrap:         {name: "trap", check: statement(), setting: "error"},
	OpDebug:        {name: "debug", check: checkDebug, without: onlyControls, kinds: []Kind{Line, Enter, Declare}},

	OpParallel: {name: "parallel", check: checkParallel, without: onlyControls, regions: []string{""},
		kinds: []Kind{Blocks, Threads}},
	OpIf:        {name: "if", check: checkIf, without: onlyControls, regions: []string{"", "else"}},
	OpFor:       {name: "for", check: checkFor, without: onlyControls, regions: []string{""}},
	OpWhile:     {name: "while", check: checkWhile, without: onlyControls, regions: []string{"", "do"}},
	OpYield:     {name: "yield", check: checkTerminator, without: onlyControls},
	OpCondition: {name: "condition", check: checkTerminator, without: onlyControls},

	OpSplat:    {name: "splat", check: checkSplat, without: pure},
	OpIota:     {name: "iota", check: checkIota, without: pure},
	OpExtract:  {name: "extract", check: checkExtract, without: pure},
	OpInsert:   {name: "insert", check: checkInsert, without: pure},
	OpShuffle:  {name: "shuffle", check: checkShuffle, without: pure},
	OpPermute:  {name: "permute", check: checkPermute, without: pure},
	OpCompress: {name: "compress", check: checkCompress, without: pure},
	OpReduce:   {name: "reduce", check: checkReduce, without: pure, kinds: reductionKinds},
}

func (c Opcode) String() string { return opcodes[c].name }

// Divides reports whether c gives the quotient or the remainder of integers.
func (c Opcode) Divides() bool { return OpSDiv <= c && c <= OpURem }

// Effects returns what op itself may do, leaving out the ops nested in it.
func (op *Op) Effects() Effects {
	effects := unknownEffects &^ opcodes[op.Code].without
	if op.Flags.Has(Volatile | Rereads) {
		effects |= Synchronises
	}
	return effects
}

// IsPure reports whether op only computes its results, so that it may run anywhere that its operands are known.
func (op *Op) IsPure() bool { return op.Effects() == 0 }

// LeavesTrace reports whether it can be told, by more than its results, that op itself has run.
func (op *Op) LeavesTrace() bool { return op.Effects().Has(Writes|Synchronises) || op.Code == OpCount }

// Has reports whether any of the given effects is in the set.
func (e Effects) Has(effects Effects) bool { return e&effects != 0 }
