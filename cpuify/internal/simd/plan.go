package simd

import (
	"math/bits"

	"gpu2cpu/barrier"
	"gpu2cpu/parallel"
)

// plan says how one step of a vectorised loop covers threads: with across × down groups of lanes.
type plan struct {
	lanes  int
	across int // groups side by side along x
	down   int // rows of those along y
	// linear takes the block as one row of thread ids, for warps that span rows and for very narrow blocks.
	linear bool
	// spansRows says that it is linear only to fill its vectors.
	spansRows bool
	// ragged says that the last step of a row may reach past its end.
	ragged bool
	// tiled says that the rows of a step are there to be moved as tiles.
	tiled bool
	// walksTrees says that each trip of some loop waits for the record that the last one chose.
	walksTrees bool
	// loopsAlone says that the step is a warp only to keep that in step, and that scalar code would be quicker.
	loopsAlone bool
}

func (p plan) groups() int { return p.across * p.down }

// Limits on running several vectors a step.
const (
	maxGroups   = 4
	maxStepSize = 1200 // ops in all the groups
)

// RowMultiple returns what the width of a block should be a multiple of, for f to need no masks at the ends of rows.
// inStep says that its lanes may exchange data with no sync.
func RowMultiple(f *parallel.Func, inStep bool, opts Options) int {
	switch {
	case f.Body.Find(needsWholeWarp) != nil:
		return parallel.WarpSize
	case f.Body.Find(readsY) == nil && (inStep || f.Body.Find((*parallel.Op).IsLoop) != nil):
		return max(opts.Width(), parallel.WarpSize) // room for several vectors a step
	}
	return opts.Width()
}

func readsY(op *parallel.Op) bool { return op.Code == parallel.OpThreadIdx && op.Kind != parallel.X }

// needsWholeWarp reports whether op works only if the 32 lanes of a warp run it together. Old code relies on that
// for volatile accesses.
func needsWholeWarp(op *parallel.Op) bool {
	return op.Code == parallel.OpWarp || op.Flags.Has(parallel.Volatile)
}

// choosePlan takes the quickest plan, unless that would part lanes which count on running together. flat says that
// the kernel cannot tell the rows of its block apart.
func choosePlan(m *parallel.Module, whole *parallel.Analysis, k *parallel.Kernel, loop *parallel.Op, flat bool, opts Options) plan {
	if loop.Body().Find(needsWholeWarp) != nil {
		return warpPlan(k, opts.Width())
	}
	if loop.Flags.Has(parallel.Serial) {
		return plan{lanes: 1, across: 1, down: 1}
	}
	p := quickestPlan(m, whole, k, loop, opts)
	if !loop.Flags.Has(parallel.InStep) || p.coversWarps(k, loop, flat) {
		return p
	}
	scalar := p.lanes == 1
	p = warpPlan(k, opts.Width())
	p.loopsAlone = scalar
	if width := k.Block[0]; flat && 0 < width && width < parallel.WarpSize {
		p.lanes = min(p.lanes, powerOfTwoAbove(width))
		p.across = (width + p.lanes - 1) / p.lanes
		p.ragged = width%p.lanes != 0
	}
	p.linear = p.linear && !flat
	return p
}

// coversWarps reports whether each step has all the lanes of its warps that the loop runs.
func (p plan) coversWarps(k *parallel.Kernel, loop *parallel.Op, flat bool) bool {
	step, width := p.lanes*p.across, k.Block[0]
	switch narrowed := narrowedWidth(loop); {
	case p.linear:
		return step%parallel.WarpSize == 0 || width*k.Block[1]*k.Block[2] <= step
	case flat || barrier.StayInRows(k, parallel.WarpSize):
		return step%parallel.WarpSize == 0 || 0 < width && width <= step ||
			narrowed == 1 || 0 < narrowed && narrowed <= step && loop.Lower().IsInt(0)
	}
	return 0 < width && width <= step && width*p.down%parallel.WarpSize == 0
}

func quickestPlan(m *parallel.Module, whole *parallel.Analysis, k *parallel.Kernel, loop *parallel.Op, opts Options) plan {
	p := plan{lanes: opts.Width(), across: 1, down: 1}
	width, threads := max(k.Block[0], k.XMultiple), k.Block[0]*k.Block[1]*k.Block[2]
	switch {
	case narrowedWidth(loop) > 0:
		p.lanes = min(p.lanes, powerOfTwoAbove(narrowedWidth(loop)))
		if threads > 0 {
			p.lanes = min(p.lanes, powerOfTwoAbove(width))
		}
	case runsLinearly(width, threads) && len(loop.Args()) == 0:
		p.linear, width = true, threads
	case threads > 0:
		p.lanes = min(p.lanes, powerOfTwoAbove(width))
	}
	if long := 2 * p.lanes; !p.linear && p.lanes == opts.Width() && len(loop.Args()) == 0 && max(width, 1)%long == 0 &&
		opts.Lanes == 0 && opts.enables(longVectors) && suitsLongVectors(whole, loop, long) {
		p.lanes = long
	}
	if !p.linear && p.lanes > 1 {
		var s summary
		p.lanes, s = cheapestWidth(p.lanes, opts, func(lanes int) summary {
			return surveyor{whole.Refine(loop, parallel.View{Lanes: lanes, Together: true}), m, k, opts}.survey(loop)
		})
		if across, ok := planAcrossRows(m, whole, k, loop, s, opts); ok {
			return across
		}
		// Several vectors a step would run threads that narrowing has ruled out, which only loops make up for.
		if fitted := p.fitted(s, k, opts); len(loop.Args()) == 0 || fitted.across == 1 || s.loops && narrowedWidth(loop) == 0 {
			p = fitted
		}
	}
	p.ragged = max(width, 1)%(p.lanes*p.across) != 0
	return p
}

// planAcrossRows fills the vectors of a narrow block from several rows, if that gains more than the gathers cost which it
// makes of accesses along a row.
func planAcrossRows(m *parallel.Module, whole *parallel.Analysis, k *parallel.Kernel, loop *parallel.Op, inRows summary, opts Options) (plan, bool) {
	const worthwhile = 0.7
	p, threads := plan{lanes: opts.Width(), across: 1, down: 1, linear: true, spansRows: true}, k.Block[0]*k.Block[1]*k.Block[2]
	if k.Block[0] >= p.lanes || threads < p.lanes || !inRows.loops || len(loop.Args()) > 0 || !opts.enables(spanRows) {
		return p, false
	}
	s := surveyor{whole.Refine(loop, parallel.View{Lanes: p.lanes, Linear: true, Together: true}), m, k, opts}.survey(loop)
	p = p.fitted(s, &parallel.Kernel{Block: [3]int{threads, 1, 1}}, opts)
	p.ragged = threads%(p.lanes*p.across) != 0
	return p, p.lanes > 1 && s.costs.vector < worthwhile*inRows.costs.vector
}

// runsLinearly reports whether a block is so narrow that its vectors should span rows.
func runsLinearly(width, threads int) bool { return threads > width && width <= 2 }

// cheapestWidth takes shorter vectors where that saves enough gathers, as when threads are numbered in rows of eight.
func cheapestWidth(lanes int, opts Options, survey func(lanes int) summary) (int, summary) {
	const shortest, worthwhile = 4, 0.8
	best := survey(lanes)
	for shorter := lanes / 2; shorter >= shortest && best.scattered > 0 && opts.Lanes == 0 && opts.enables(shortVectors); shorter /= 2 {
		if s := survey(shorter); s.scattered < best.scattered && s.costs.vector < worthwhile*best.costs.vector {
			lanes, best = shorter, s
		}
	}
	return lanes, best
}

func powerOfTwoAbove(n int) int { return 1 << bits.Len(uint(n-1)) }

// narrowedWidth returns how many threads of a row a narrowed loop covers at most, or 0 if that is not known.
func narrowedWidth(loop *parallel.Op) int {
	if len(loop.Args()) == 0 {
		return 0
	}
	if add := loop.Upper().DefinedBy(parallel.OpAdd); add != nil && add.Arg(0) == loop.Lower() && add.Arg(1).IsInt(1) {
		return 1
	}
	lower, _ := loop.Lower().Int()
	if upper, constant := loop.Upper().Int(); constant {
		return int(max(upper-max(lower, 0), 1))
	}
	return 0
}

// warpPlan makes each step exactly one warp.
func warpPlan(k *parallel.Kernel, lanes int) plan {
	width := max(k.Block[0], k.XMultiple)
	switch {
	case width > 0 && width%parallel.WarpSize == 0:
		return plan{lanes: lanes, across: parallel.WarpSize / lanes, down: 1}
	case k.Block[0] >= 8 && parallel.WarpSize%width == 0 && width*k.Block[1]%parallel.WarpSize == 0:
		lanes = min(lanes, width)
		return plan{lanes: lanes, across: width / lanes, down: parallel.WarpSize / width}
	}
	return plan{lanes: lanes, across: parallel.WarpSize / lanes, down: 1, linear: k.Block[1]*k.Block[2] != 1, ragged: true}
}

// fitted adjusts the lanes and groups to what the loop does.
func (p plan) fitted(s summary, k *parallel.Kernel, opts Options) plan {
	scalarIsCheaper := s.scattered > 0 && !s.calls && !s.transposes && s.costs.scalar < s.costs.vector
	if (s.gathersOnly || scalarIsCheaper) && opts.enables(scalarLoops) && opts.Lanes == 0 {
		p.lanes = 1
		return p
	}
	p.walksTrees = s.walksTrees
	if rows := tileRows(s, p.lanes, k); rows > 1 && opts.enables(tiles) {
		p.down, p.tiled = rows, true
		return p
	}
	const sharedOpsWorthRows = 4
	gains := s.loops || s.latencyBound || s.sharesCounter || s.rowSharedOps >= sharedOpsWorthRows
	if !gains || s.calls || s.walksRows || !opts.enables(severalVectors) {
		return p
	}
	registers := opts.Machine.VectorRegisters()
	groups := maxGroups
	for groups > 1 && (groups*s.liveWords > registers || groups*s.size > maxStepSize) {
		groups /= 2
	}
	width := max(k.Block[0], k.XMultiple, 1)
	for p.groups() < groups {
		wider, taller := width%(2*p.lanes*p.across) == 0, k.Block[1] > 0 && k.Block[1]%(2*p.down) == 0
		switch {
		case taller && (!wider || p.across > 1 || k.Parts[0] > 0) && width%p.lanes == 0:
			p.down *= 2
		case wider:
			p.across *= 2
		default:
			return p
		}
	}
	return p
}

// tileRows returns how many rows a step should have to move as tiles, or 1 if tiles would not help.
func tileRows(s summary, lanes int, k *parallel.Kernel) int {
	rows := 1
	switch {
	case k.Block[0] == 0 || k.Block[0]%lanes != 0 || lanes < minTileRows || s.calls:
	case s.transposes:
		rows = min(lanes, maxTileRows)
	case s.onlyCopies && s.guarded && !s.loops:
		rows = minTileRows
	}
	for rows > 1 && (k.Block[1]%rows != 0 || rows*s.size > maxStepSize) {
		rows /= 2
	}
	if rows < minTileRows {
		return 1
	}
	return rows
}
