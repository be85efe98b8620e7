package opt

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/parallel"
)

// FuseBlocks is the name of this optimisation, which is no pass.
const FuseBlocks = "fuse-blocks"

const (
	fusedWidth   = 128 // threads
	maxFusedSize = 800 // ops, since the version is an extra one
)

// BlocksToFuse returns how many neighbours along x a version for one shape could run as one wide block, or 0.
//
// A narrow 2-D block touches a short piece of many rows, and may not fill a vector. If the kernel sees its place only
// as blockIdx.x * blockDim.x + threadIdx.x, then running more threads of the first block runs the neighbours too.
func BlocksToFuse(u *pass.Unit) int {
	k := u.Func.Kernel
	width := k.Block[0]
	if width < 4 || width > fusedWidth/4 || fusedWidth%width != 0 || k.Block[1] == 1 || 0 < k.MaxThreads && k.MaxThreads < fusedWidth ||
		u.Options.Disables(FuseBlocks) || u.Func.Body.Size() > maxFusedSize {
		return 0
	}
	a := u.AnalyseVectors()
	if u.Func.Body.Find(func(op *parallel.Op) bool { return !streams(a, op) }) != nil || !seesOnlyGlobalX(u.Func, int64(width)) {
		return 0
	}
	if width < parallel.WarpSize && len(barrier.AllExchanges(a, u.Func)) > 0 { // a wide block has other warps
		return 0
	}
	return fusedWidth / width
}

// streams reports whether op suits a kernel that just streams through rows of global memory. Loops and gathers gain
// more from what a square block keeps in the cache.
func streams(a *parallel.Analysis, op *parallel.Op) bool {
	switch op.Code {
	case parallel.OpLoad, parallel.OpStore:
		const longStride = 32 // bytes
		addr := a.Of(op.Addr())
		inRows := !addr.Layout.IsDynamic && max(addr.Layout.Stride, -addr.Layout.Stride) <= longStride
		return op.Flags == 0 && addr.Space != parallel.SharedSpace && addr.Space != parallel.GenericSpace &&
			(inRows || addr.Space != parallel.GlobalSpace)
	case parallel.OpIf, parallel.OpParallel, parallel.OpPrivate, parallel.OpYield:
		return true
	}
	return op.IsPure() && op.Code != parallel.OpThreadID
}

// seesOnlyGlobalX reports whether f does the same if blockIdx.x is one less and threadIdx.x is a block's width more.
func seesOnlyGlobalX(f *parallel.Func, width int64) bool {
	isIndex := func(op *parallel.Op, code parallel.Opcode) bool { return op.Code == code && op.Kind == parallel.X }
	changes := map[*parallel.Value]int64{}
	for op := range f.Body.Walk() {
		switch {
		case isIndex(op, parallel.OpThreadIdx):
			changes[op.Result()] = width
		case isIndex(op, parallel.OpBlockIdx):
			changes[op.Result()] = -1
		case slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return changes[arg] != 0 }):
			// Only the indices themselves are sure not to wrap before they are extended.
			if source := op.Arg(0); (op.Code == parallel.OpSExt || op.Code == parallel.OpZExt) &&
				!source.IsIndex(parallel.OpThreadIdx, parallel.X) && !source.IsIndex(parallel.OpBlockIdx, parallel.X) {
				return false
			}
			for slot, arg := range op.Args() {
				factor, linear := op.LinearFactor(slot)
				if !linear {
					return false
				}
				changes[op.Result()] += factor * changes[arg]
			}
		}
	}
	return true
}
