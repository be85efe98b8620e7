package simd

import (
	"math/bits"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// plan says how one step of a vectorised loop covers threads: with across × down groups of lanes.
type plan struct {
	lanes  int
	across int // groups side by side along x
	down   int // rows of those along y
	// linear takes the block as one row of thread ids, for warps that span rows and for very narrow blocks.
	linear bool
	// ragged says that the last step of a row may reach past its end.
	ragged bool
}

func (p plan) groups() int { return p.across * p.down }

// Limits on running several vectors a step.
const (
	maxGroups   = 4
	maxStepSize = 1200 // ops in all the groups
)

// RowMultiple returns what the width of a block should be a multiple of, for f to need no masks at the ends of rows.
func RowMultiple(f *parallel.Func, opts Options) int {
	readsY := func(op *parallel.Op) bool { return op.Code == parallel.OpThreadIdx && op.Kind != parallel.X }
	switch {
	case f.Body.Find(needsWholeWarp) != nil:
		return parallel.WarpSize
	case f.Body.Find(readsY) == nil && f.Body.Find((*parallel.Op).IsLoop) != nil:
		return max(opts.Width(), parallel.WarpSize) // room for several vectors a step
	}
	return opts.Width()
}

// needsWholeWarp reports whether op works only if the 32 lanes of a warp run it together. Old code relies on that
// for volatile accesses.
func needsWholeWarp(op *parallel.Op) bool {
	return op.Code == parallel.OpWarp || op.Flags.Has(parallel.Volatile)
}

func choosePlan(whole *parallel.Analysis, k *parallel.Kernel, loop *parallel.Op, opts Options) plan {
	p := plan{lanes: opts.Width(), across: 1, down: 1}
	width, threads := max(k.Block[0], k.XMultiple), k.Block[0]*k.Block[1]*k.Block[2]
	switch {
	case loop.Body().Find(needsWholeWarp) != nil:
		return warpPlan(k, p.lanes)
	case narrowedWidth(loop) > 0:
		p.lanes = min(p.lanes, powerOfTwoAbove(narrowedWidth(loop)))
		if threads > 0 {
			p.lanes = min(p.lanes, powerOfTwoAbove(width))
		}
	case threads > width && width <= 2 && len(loop.Args()) == 0:
		p.linear, width = true, threads
	case threads > 0:
		p.lanes = min(p.lanes, powerOfTwoAbove(width))
	}
	if !p.linear && len(loop.Args()) == 0 {
		p = p.fitted(survey(whole.Refine(loop, parallel.View{Lanes: p.lanes, Together: true}), loop), k, opts)
	}
	p.ragged = max(width, 1)%(p.lanes*p.across) != 0
	return p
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
	if s.gathersOnly && opts.enables(scalarLoops) && opts.Lanes == 0 {
		p.lanes = 1
		return p
	}
	const sharedLoadsWorthRows = 4
	if !opts.enables(severalVectors) || s.calls || !s.loops && s.rowSharedLoads < sharedLoadsWorthRows {
		return p
	}
	// A quarter of the registers is left for temporaries.
	registers := opts.Machine.VectorRegisters() * 3 / 4
	groups := maxGroups
	for groups > 1 && (groups*s.heldWords > registers || groups*s.size > maxStepSize) {
		groups /= 2
	}
	width := max(k.Block[0], k.XMultiple, 1)
	for p.groups() < groups {
		wider, taller := width%(2*p.lanes*p.across) == 0, k.Block[1] > 0 && k.Block[1]%(2*p.down) == 0
		switch {
		case taller && (!wider || p.across > 1) && width%p.lanes == 0:
			p.down *= 2
		case wider:
			p.across *= 2
		default:
			return p
		}
	}
	return p
}

// summary is what planning needs to know about a thread loop.
type summary struct {
	size           int
	loops          bool
	calls          bool // something that is done out of line, or lane by lane
	heldWords      int  // 32-bit vectors that stay live throughout the hungriest inner loop
	rowSharedLoads int  // vector loads that give each row the same values
	gathersOnly    bool // each inner loop diverges and does little but gather
}

func survey(a *parallel.Analysis, loop *parallel.Op) summary {
	s := summary{size: rewrite.Size(loop.Body())}
	vectorLoops := 0
	for op := range loop.Body().Walk() {
		switch {
		case op.IsLoop():
			s.loops = true
			s.heldWords = max(s.heldWords, heldWords(a, op))
			if op.Body().Find((*parallel.Op).IsLoop) == nil && !mostlyGathers(a, op) {
				vectorLoops++
			}
		case op.Code == parallel.OpLoad && a.Of(op.Addr()).Varies == parallel.AlongX:
			s.rowSharedLoads++
		case isLaneByLane(op) && op.Code != parallel.OpAtomic, isLibraryCall(op):
			s.calls = true
		}
	}
	s.gathersOnly = s.loops && vectorLoops == 0
	return s
}

func isLibraryCall(op *parallel.Op) bool {
	if op.Code != parallel.OpMath || op.Arg(0).Type.Class != parallel.Float || rewrite.IsCheap(op) {
		return false
	}
	switch op.Kind {
	case "sqrt", "rsqrt", "floor", "ceil", "trunc", "rint", "round", "copysign", parallel.FloatToHalf:
		return false
	}
	return true
}

func heldWords(a *parallel.Analysis, loop *parallel.Op) int {
	held := map[*parallel.Value]bool{}
	for op := range loop.Body().Walk() {
		for _, arg := range op.Args() {
			if a.Of(arg).Layout.IsDynamic && (!loop.Defines(arg) || arg.Region() == loop.Body() && arg.Def() == nil) {
				held[arg] = true
			}
		}
	}
	words := 0
	for v := range held {
		words += (v.Type.Bits + 31) / 32
	}
	return words
}

// mostlyGathers reports whether a loop diverges and spends its time on accesses that vectors do lane by lane anyway.
// Each thread is then better off running it alone, where its accesses are often sequential.
func mostlyGathers(a *parallel.Analysis, loop *parallel.Op) bool {
	gathers, others := 0, 0
	for op := range loop.Body().Walk() {
		switch {
		case op.Code != parallel.OpLoad && op.Code != parallel.OpStore:
			if len(op.Results()) > 0 && a.Of(op.Result()).Layout.IsDynamic {
				others++
			}
		case a.Of(op.Addr()).Layout.IsDynamic:
			gathers++
		case !a.Of(op.Addr()).Layout.IsUniform():
			return false
		}
	}
	const opsWorthAGather = 6
	return !a.Control(loop).Layout.IsUniform() && gathers*opsWorthAGather >= others && gathers > 0
}
