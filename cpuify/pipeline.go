package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/method"
	"gpu2cpu/cpuify/internal/opt"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
)

// The pipeline. passOrder, in order_test.go, says why each pass stands where it does.

var simplify = required("simplify", func(u *pass.Unit) { rewrite.Simplify(u.Func) }, "fold constants, share equal ops, remove dead code")

// preparing runs on every function, before a method is chosen.
var preparing = []pass.Pass{
	required("check-spaces", method.CheckSpaces, "with --strict-spaces, refuse pointers into different spaces that meet"),
	required("rotate-while", method.RotateWhiles, "leave each while with one region"),
	optional("split-fields", opt.SplitFields, "know the fields of a by-value struct as well as plain parameters"),
	simplify,
	required("mark-polling", method.MarkPolling, "flag the loops that may wait for another thread"),
	required("pace-polling", method.PacePolling, "let a loop that may wait, but also works, make many trips at a time"),
	optional("guarded-steps", opt.GuardedSteps, "keep the stride of an index that steps only while it passes a guard"),
}

var expandMatrices = required("expand-matrices", method.ExpandMatrices, "write the operations of tensor cores over shuffles")

// callees is all that device functions need, which run a thread at a time.
var callees = append(slices.Clip(preparing), expandMatrices)

// threading is all that the fiber and omp methods need.
var threading = []pass.Pass{
	expandMatrices,
	required("keep-in-step", method.KeepInStep, "gather a warp where its lanes may exchange data with no sync"),
}

// separating leaves a kernel's barriers under uniform control, with only uniform values crossing them.
var separating = []pass.Pass{
	required("lower-grid-syncs", method.LowerGridSyncs, "turn a grid-wide barrier into block barriers around a wait for the other blocks"),
	required("specialise", method.Specialise, "put in the block shape that this version is for"),
	optional("hoist-privates", opt.HoistPrivates, "give the block one copy of a private variable that all threads fill alike"),
	optional("expand-copies", opt.ExpandCopies, "turn copies and fills of private arrays into loops"),
	simplify,
	optional("remove-barriers", opt.RemoveBarriers, "remove barriers that order nothing"),
	optional("claim-outputs", opt.ClaimOutputs, "fetch what a block will write in a burst, before its barriers"),
	optional("even-trips", opt.EvenTrips, "count the trips of a loop that a block's threads share evenly"),
	required("raise-loops", method.RaiseLoops, "turn counting whiles into fors"),
	required("normalise", method.Normalise, "give loops that hold barriers a zero start and a unit step"),
	required("suspend-waits", method.SuspendWaits, "let threads take turns in the segments where one may wait for another"),
	required("flatten", method.Flatten, "run threads from barrier to barrier where masking cannot keep them in step"),
	required("predicate", method.Predicate, "turn divergent control around barriers into masks"),
	simplify, // the last one until the barriers are gone: sharing ops would undo spill
	required("spill", method.Spill, "store or recompute each value that crosses a barrier"),
	required("carried-to-memory", method.CarriedToMemory, "give per-thread slots to what loops and ifs carry past barriers"),
	required("expand-private", method.ExpandPrivate, "move private memory that crosses a barrier to the scratchpad"),
}

// distributing removes the outermost level of barriers. It runs once for each level.
var distributing = []pass.Pass{
	required("wrap", method.Wrap, "put barriers around each loop or if that holds one"),
	required("distribute", method.Distribute, "split thread loops at their barriers"),
	required("interchange", method.Interchange, "move a loop or if out of the thread loop that it is alone in"),
}

// vectorising turns barrier-free thread loops into vector code.
var vectorising = []pass.Pass{
	optional("split-offsets", opt.SplitOffsets, "take constants out of indices, so that neighbouring accesses share a base"),
	optional("hoist", opt.Hoist, "move code that does not depend on the thread out of thread loops"),
	simplify,
	optional("narrow", opt.Narrow, "turn a guard on threadIdx.x into the bounds of its thread loop"),
	required("mark-in-step", method.MarkInStep, "flag the thread loops whose lanes may exchange data with no sync"),
	optional("transpose-shared", opt.TransposeShared, "store a shared array by columns, where threads mostly run down those"),
	optional("split-atomics", opt.SplitAtomics, "give a block or a worker partial results and one atomic in place of each thread's"),
	optional("test-flags", opt.TestFlags, "write a flag that the whole grid shares only if that changes it"),
	optional("partial-sums", opt.PartialSums, "give each worker its own copy of an array that atomics only add to"),
	optional("select-elements", opt.SelectElements, "select among the elements of a small private array, in place of gathering"),
	optional("follow-rows", opt.FollowRows, "run threads one at a time where each maps long rows, for vectors to follow those"),
	optional("buffer-rows", opt.BufferRows, "move a row that one thread walks along in chunks, through a buffer"),
	optional("sweep", opt.Sweep, "make each trip of a grid-stride loop for many blocks in turn"),
	optional("unit-strides", opt.UnitStrides, "add a version of a thread loop for launches whose strides are 1"),
	optional("look-ahead", opt.LookAhead, "prefetch the rows that a loop picks by a list of indices"),
	optional("prefetch", opt.Prefetch, "have tiles and grid-stride loops fetch what later blocks will use"),
	optional("shorten", opt.Shorten, "compute in 16 bits what fits, where a thread loop works mostly on bytes"),
	simplify,
	required("vectorise", method.Vectorise, "replace thread loops with loops over vectors of threads"),
	simplify,
	optional("vectorise-loops", opt.VectoriseLoops, "run vectors along the rows that a scalar loop walks"),
	optional("split-loops", opt.SplitLoops, "run scalar reduction loops as partial results and one final combine"),
	required("tiles-to-rows", method.TilesToRows, "lower tile transfers to a transfer for each row that is in bounds"),
	required("rows-to-masks", method.RowsToMasks, "lower the transfer of a row to a masked load or store"),
	required("drop-masks", method.DropMasks, "make an access plain where all of it is provably in bounds"),
	optional("stream-stores", opt.StreamStores, "write the far part of a large output past the caches"),
	simplify,
	required("pack-scratch", method.PackScratch, "place scratchpad allocations, reusing the space of dead ones"),
}

func required(name string, run func(*pass.Unit), summary string) pass.Pass {
	return pass.Pass{Name: name, Run: run, Summary: summary}
}

func optional(name string, run func(*pass.Unit), summary string) pass.Pass {
	return pass.Pass{Name: name, Run: run, Summary: summary, Optional: true}
}
