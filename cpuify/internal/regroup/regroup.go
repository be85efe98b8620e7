// Package regroup chooses which threads of a launch share a vector. The vectoriser takes neighbours along x in one block,
// which suits most launches. For the others a version of the kernel can turn the launch, so that another axis is x, and
// fuse neighbouring blocks into a wide one. The runtime then launches it in that shape.
//
// CUDA promises no order among blocks, nor among threads between barriers. So turning is sound unless the kernel counts on
// its warps, and fusing unless it also counts on its blocks.
package regroup

import (
	"fmt"
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// The names of these optimisations, which are no passes.
const (
	TurnAxes   = "turn-axes"
	FuseBlocks = "fuse-blocks"
)

const (
	worthwhile = 0.7 // of a thread's cost
	// In ops, since a fused version may be an extra one.
	maxFusedSize     = 3000
	maxStreamingSize = 800
)

// Versions returns what is to stand for a version with one block shape: itself, or a regrouped copy. If that may leave
// blocks over or decline a launch, the version follows it.
func Versions(u *pass.Unit) []*pass.Unit {
	p, free := newPlanner(u)
	if !free {
		return []*pass.Unit{u}
	}
	best := p.cheapest(slices.Concat(p.turnings(), p.fusings()))
	if p.mayFuse && p.size <= maxStreamingSize && isShortRow(best.Func.Kernel.Block) && best.Func.Body.Find((*parallel.Op).IsLoop) == nil {
		if wide := fused(best); streams(wide) {
			best = wide
		}
	}
	if best == u || !best.Func.Kernel.KeepsWarps() && !p.mayPartWarps(best) {
		return []*pass.Unit{u}
	}
	if announce(best); best.Func.Kernel.LeavesBlocks() || best.Func.Kernel.MayDecline() {
		return []*pass.Unit{best, u}
	}
	return []*pass.Unit{best}
}

// Rows returns what is to stand for a version whose blocks have rows of whole vectors. It is turned if that pays, and fuses
// other blocks if it can. The version for any shape must follow it.
func Rows(u *pass.Unit) *pass.Unit {
	p, free := newPlanner(u)
	if !free {
		return u
	}
	best := p.cheapest(p.turnings())
	fuses := p.mayFuse && seesOnlyGlobal(best.Func, 0, 0) && !reads(best.Func, parallel.OpGridDim, 0)
	if best == u && !fuses || !p.mayPartWarps(best) {
		return u
	}
	if fuses {
		letFuse(best.Func)
	}
	announce(best)
	return best
}

// planner weighs the ways to regroup one version.
type planner struct {
	*pass.Unit
	size             int
	cost             simd.Cost
	mayTurn, mayFuse bool
}

// newPlanner fails for a kernel that cannot be regrouped at all.
func newPlanner(u *pass.Unit) (p planner, free bool) {
	f := u.Func
	if u.Module.Debug != nil || u.VectoriserOptions().Width() == 1 || !isAsImported(f) || f.Body.Find(seesLaunch) != nil {
		return p, false
	}
	p = planner{Unit: u, size: f.Body.Size(), cost: estimate(u), mayTurn: !u.Options.Disables(TurnAxes)}
	p.mayFuse = !u.Options.Disables(FuseBlocks) && f.Body.Find(func(op *parallel.Op) bool { return needsBlock(u.Module, op) }) == nil
	return p, true
}

// isAsImported reports whether a kernel is one whole thread loop, in which all that depends on the block is computed.
func isAsImported(f *parallel.Func) bool {
	loops := f.ThreadLoops()
	return len(loops) == 1 && len(loops[0].Args()) == 0 && f.Body.Find(func(op *parallel.Op) bool {
		inPlace := op.Code == parallel.OpParallel || op.IsTerminator() || op.IsPure() && op.Code != parallel.OpBlockIdx
		return !inPlace && !loops[0].Contains(op)
	}) == nil
}

// seesLaunch reports whether op may tell, other than by the indices, how the threads are grouped or when they run.
func seesLaunch(op *parallel.Op) bool {
	return op.Code == parallel.OpThreadID || op.Code == parallel.OpCount || op.Flags.Has(parallel.Polls) ||
		op.Code != parallel.OpBarrier && op.Effects().Has(parallel.Synchronises)
}

// needsBlock reports whether op uses what the threads of one block have to themselves.
func needsBlock(m *parallel.Module, op *parallel.Op) bool {
	if op.Code == parallel.OpAddr {
		g := m.Global(op.Symbol)
		return g != nil && g.Space == parallel.SharedSpace
	}
	return op.Code == parallel.OpBarrier || op.Code == parallel.OpFromShared
}

// mayPartWarps reports whether the kernel does not count on which threads run in step. It gives the candidate the
// pitches that this takes.
func (p planner) mayPartWarps(candidate *pass.Unit) bool {
	if p.Func.Kernel.Block == [3]int{1, 1, 1} {
		return true
	}
	pitches, ok := barrier.NeedsNoWarps(p.Analyse(), p.Func)
	candidate.Func.Kernel.Pitches = slices.Concat(candidate.Func.Kernel.Pitches, pitches)
	return ok
}

func estimate(u *pass.Unit) simd.Cost { return simd.Estimate(u.Module, u.Func, u.VectoriserOptions()) }

// isNarrow reports whether a block's rows leave so many lanes idle that another version is worth its compile time.
func (p planner) isNarrow(block [3]int) bool {
	const halfWidestVector = 8
	return 0 < block[0] && block[0] < p.VectoriserOptions().Width() && (block[0] < halfWidestVector || block[1]*block[2] == 1)
}

// isShortRow reports whether a block touches too little of each row of memory for the hardware to prefetch.
func isShortRow(block [3]int) bool {
	return 0 < block[0] && block[0] < parallel.WarpSize || block[0] == parallel.WarpSize && block[1] > 1
}

// turnings returns the version with each other axis of its blocks for x. The grid turns to match where it can.
func (p planner) turnings() (candidates []*pass.Unit) {
	block := p.Func.Kernel.Block
	for axis := 1; axis < 3 && p.mayTurn && (p.cost.Scattered > 0 || p.isNarrow(block)); axis++ {
		if !reads(p.Func, parallel.OpThreadIdx, axis) {
			continue
		}
		blockAxes := p.blockAxes()
		match := slices.IndexFunc(blockAxes, func(blockAxis int) bool { return seesOnlyGlobal(p.Func, axis, blockAxis) })
		blockAxis := 0
		if match >= 0 {
			blockAxis = blockAxes[match]
		}
		candidates = append(candidates, turned(p.Unit, axis, blockAxis))
	}
	return candidates
}

// fusings returns the version fused along each axis of the grid, and each axis of its blocks that is narrow.
func (p planner) fusings() (candidates []*pass.Unit) {
	block := p.Func.Kernel.Block
	if !p.mayFuse || p.size > maxFusedSize || p.cost.Scattered == 0 && !p.isNarrow(block) {
		return nil
	}
	for axis, extent := range block {
		narrow := p.isNarrow(block)
		if axis > 0 {
			narrow = p.mayTurn && extent < p.VectoriserOptions().Width()
		}
		// One axis of a single thread is as good as another.
		if !narrow || extent == 1 && slices.Index(block[:], 1) != axis {
			continue
		}
		for _, blockAxis := range p.blockAxes() {
			candidates = append(candidates, fused(turned(p.Unit, axis, blockAxis)))
		}
	}
	return candidates
}

// blockAxes returns the axes along which the grid's blocks may be taken first.
func (p planner) blockAxes() (axes []int) {
	for axis := range 3 {
		if reads(p.Func, parallel.OpBlockIdx, axis) && (axis == 0 || p.mayTurn) {
			axes = append(axes, axis)
		}
	}
	return axes
}

func reads(f *parallel.Func, code parallel.Opcode, axis int) bool {
	return f.Body.Find(func(op *parallel.Op) bool { return op.Code == code && op.Kind.Axis() == axis }) != nil
}

// cheapest returns the first of the candidates that gain most, or the version itself if none gains enough.
func (p planner) cheapest(candidates []*pass.Unit) *pass.Unit {
	block := p.Func.Kernel.Block
	best, least := p.Unit, 0.0
	for _, candidate := range candidates {
		cost, before := estimate(candidate), p.cost.Vector
		if block == [3]int{1, 1, 1} {
			before = cost.Scalar // nothing in the version itself varies, so nothing was counted
		}
		// Trading gathers for scatters, as in a transposition, gains nothing that tiles do not.
		gains := cost.Vector < worthwhile*before && (p.isNarrow(block) || cost.Scattered < p.cost.Scattered/2)
		if gains && (best == p.Unit || cost.Vector < worthwhile*least) {
			best, least = candidate, cost.Vector
		}
	}
	return best
}

// streams reports whether a kernel with no loops just streams through rows of global memory. Loops and gathers gain more from what a
// square block keeps in the cache.
func streams(u *pass.Unit) bool {
	const longStride = 32 // bytes
	a := u.AnalyseVectors()
	return reads(u.Func, parallel.OpBlockIdx, 0) && u.Func.Body.Find(func(op *parallel.Op) bool {
		if op.Code != parallel.OpLoad && op.Code != parallel.OpStore {
			return op.Effects().Has(parallel.Reads | parallel.Writes)
		}
		addr := a.Of(op.Addr())
		inRows := !addr.Layout.IsDynamic && max(addr.Layout.Stride, -addr.Layout.Stride) <= longStride
		return addr.Space == parallel.GenericSpace || addr.Space == parallel.GlobalSpace && !inRows
	}) == nil
}

// announce names a regrouped version, and tells the user of it.
func announce(u *pass.Unit) {
	f, k := u.Func, u.Func.Kernel
	if k.IsTurned() {
		f.Name += ".turned"
	}
	var along string
	switch threads, blocks := parallel.Axes[k.ThreadAxis], parallel.Axes[k.BlockAxis]; {
	case k.Parts[0] == 1:
		along = fmt.Sprintf("blockIdx.%s", blocks)
	case k.Parts[0] > 1:
		along = fmt.Sprintf("threadIdx.%s and blockIdx.%s", threads, blocks)
	case k.IsTurned():
		along = fmt.Sprintf("threadIdx.%s", threads)
	default:
		return
	}
	if k.Parts[0] > 0 {
		f.Name += ".fused"
	}
	u.Remark(f.Pos, diag.Optimised, "vectors run along %s, to fill their lanes from neighbouring addresses", along)
}
