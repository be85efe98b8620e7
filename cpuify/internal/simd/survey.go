package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// summary is what planning needs to know about a thread loop.
type summary struct {
	size          int
	loops         bool
	calls         bool // something that is done out of line, or lane by lane
	liveWords     int  // the most 32-bit vectors that an innermost loop has live at once
	rowSharedOps  int  // loads and divisions that give each row the same values
	gathersOnly   bool // each inner loop diverges and does little but gather
	latencyBound  bool // the floating-point ops mostly wait for each other
	costs         costs
	scattered     int  // gathers and scatters
	transposes    bool // some access runs down a column of memory as threadIdx.x rises, and along a row as y does
	onlyCopies    bool // every store writes what a load read, or a constant
	guarded       bool
	walksRows     bool // in some loop each thread reads along its own row, which is a stream for the cache to follow
	walksTrees    bool // some loop loads what the choices of its earlier trips lead to
	sharesCounter bool // threads take tickets from one address
}

type surveyor struct {
	a      *parallel.Analysis
	module *parallel.Module
	kernel *parallel.Kernel
	opts   Options
}

func (v *vectoriser) surveyor() surveyor { return surveyor{v.a, v.module, v.kernel, v.opts} }

func (v surveyor) survey(loop *parallel.Op) summary {
	a := v.a
	s := summary{size: loop.Body().Size(), onlyCopies: true}
	vectorLoops := 0
	for op := range loop.Body().Walk() {
		s.transposes = s.transposes || isTransposed(a, op, loop)
		s.guarded = s.guarded || op.Code == parallel.OpIf
		s.onlyCopies = s.onlyCopies && (op.Code != parallel.OpStore || isCopied(op.Stored()) && a.Of(op.Addr()).Layout.Stride != 0)
		if IsScattered(a, op) {
			s.scattered++
		}
		s.walksRows = s.walksRows || IsScattered(a, op) && walksRow(op)
		s.walksTrees = s.walksTrees || op.Code == parallel.OpLoad && IsScattered(a, op) && takesFewValues(a, op.Addr()) && op.OutermostLoop(loop) != nil
		s.sharesCounter = s.sharesCounter || op.Code == parallel.OpAtomic && op.Kind == parallel.Add && a.Uniform(op.Addr())
		switch {
		case op.IsLoop():
			s.loops = true
			if op.Body().Find((*parallel.Op).IsLoop) != nil {
				break
			}
			if s.liveWords = max(s.liveWords, liveWords(a, op.Body())); !v.mostlyGathers(op) {
				vectorLoops++
			}
		case op.Code == parallel.OpLoad && a.Of(op.Addr()).Varies == parallel.AlongX,
			isDivision(op) && a.Of(op.Result()).Varies == parallel.AlongX:
			s.rowSharedOps++
		case isLaneByLane(op) && op.Code != parallel.OpAtomic, op.IsLibraryMath() && !isRareCase(op):
			s.calls = true
		}
	}
	s.gathersOnly = s.loops && vectorLoops == 0
	s.latencyBound = isLatencyBound(a, loop)
	s.costs = v.costsOf(loop.Body(), false)
	return s
}

func isDivision(op *parallel.Op) bool {
	return op.Code.Divides() && !rewrite.IsCheap(op)
}

// IsScattered reports whether op is an access that will be a gather or scatter.
func IsScattered(a *parallel.Analysis, op *parallel.Op) bool {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore {
		return false
	}
	layout, size := a.Of(op.Addr()).Layout, op.AccessType().ElemSize()
	if a.Of(op.Addr()).Space == parallel.PrivateSpace { // nearly always interleaved by lane, when the plan is known
		return layout.IsDynamic
	}
	return layout.IsDynamic || layout.Stride < -size || layout.Stride > maxFields*size
}

// walksRow reports whether an access is in a loop over chunks of a row, such as buffer-rows makes.
func walksRow(op *parallel.Op) bool {
	loop := op.Outer()
	if loop.Code != parallel.OpFor || loop.Step().IsInt(1) {
		return false
	}
	step, _ := facts.CounterStepOf(op.Addr(), loop, loop.Counter())
	size := op.AccessType().ElemSize()
	return max(step.Size, -step.Size) == size && size >= 4
}

// isLatencyBound reports whether one long chain holds so many of the floating-point ops that the processor would idle.
func isLatencyBound(a *parallel.Analysis, loop *parallel.Op) bool {
	const latency, longChain = 4, 16
	depths, longest, count := map[*parallel.Value]int{}, 0, 0
	for op := range loop.Body().Walk() {
		if !op.IsPure() || op.Result().Type.Class != parallel.Float || !a.Of(op.Result()).Layout.IsDynamic {
			continue
		}
		for _, arg := range op.Args() {
			depths[op.Result()] = max(depths[op.Result()], depths[arg]+1)
		}
		longest, count = max(longest, depths[op.Result()]), count+1
	}
	return longest >= longChain && longest*latency > count
}

func isCopied(v *parallel.Value) bool {
	if op := v.DefinedBy(parallel.OpIf); op != nil {
		return isCopied(op.Then().Yielded()[v.Index()]) && isCopied(op.Else().Yielded()[v.Index()])
	}
	return v.IsLiteral() || v.DefinedBy(parallel.OpLoad) != nil
}

// isRareCase reports whether op is all that an arm does, as where inline math hands over its hard cases.
func isRareCase(op *parallel.Op) bool {
	return op.Outer().Code == parallel.OpIf && op.Prev() == nil && op.Next().IsTerminator()
}

// mostlyGathers reports whether a loop diverges and does little but gather, from memory that each thread walks in
// order, as along a row of a sparse matrix. Each thread is then better off running it alone.
func (v surveyor) mostlyGathers(loop *parallel.Op) bool {
	a, gathers, others, walks := v.a, 0, 0, false
	for op := range loop.Body().Walk() {
		switch {
		case IsScattered(a, op) && !v.isLikelyNear(op):
			step, known := facts.StepOf(op.Addr(), loop, func(x *parallel.Value) bool { return countsUp(loop, x) })
			gathers, walks = gathers+1, walks || known && 0 < step.Size && step.Size <= maxFields*op.AccessType().ElemSize()
		case len(op.Results()) > 0 && a.Of(op.Result()).Layout.IsDynamic:
			others++
		}
	}
	const opsWorthAGather = 4
	return !a.Control(loop).Layout.IsUniform() && walks && gathers*opsWorthAGather >= others
}

// countsUp reports whether x is a value that the loop carries and adds a small constant to.
func countsUp(loop *parallel.Op, x *parallel.Value) bool {
	i, ok := facts.InductionOf(x)
	return ok && i.Loop() == loop && i.Step.IsConst() && i.Step.Bits() <= maxFields
}
