package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// summary is what planning needs to know about a thread loop.
type summary struct {
	size            int
	loops           bool
	calls           bool // something that is done out of line, or lane by lane
	heldWords       int  // 32-bit vectors that stay live throughout the hungriest inner loop
	rowSharedLoads  int  // vector loads that give each row the same values
	gathersOnly     bool // each inner loop diverges and does little but gather
	latencyBound    bool // the floating-point ops mostly wait for each other
	scalarIsCheaper bool // with no inner loop, the gathers and scatters cost more than vectors save
	transposes      bool // some access runs down a column of memory as threadIdx.x rises, and along a row as y does
	onlyCopies      bool // every store writes what a load read, or a constant
	guarded         bool
}

func survey(a *parallel.Analysis, loop *parallel.Op) summary {
	s := summary{size: rewrite.Size(loop.Body()), onlyCopies: true}
	vectorLoops := 0
	for op := range loop.Body().Walk() {
		s.transposes = s.transposes || isTransposed(a, op, loop)
		s.guarded = s.guarded || op.Code == parallel.OpIf
		s.onlyCopies = s.onlyCopies && (op.Code != parallel.OpStore || isCopied(op.Stored()) && a.Of(op.Addr()).Layout.Stride != 0)
		switch {
		case op.IsLoop():
			s.loops = true
			s.heldWords = max(s.heldWords, heldWords(a, op))
			if op.Body().Find((*parallel.Op).IsLoop) == nil && !mostlyGathers(a, op) {
				vectorLoops++
			}
		case op.Code == parallel.OpLoad && a.Of(op.Addr()).Varies == parallel.AlongX:
			s.rowSharedLoads++
		case isLaneByLane(op) && op.Code != parallel.OpAtomic, isLibraryCall(op) && !isRareCase(op):
			s.calls = true
		}
	}
	s.gathersOnly = s.loops && vectorLoops == 0
	s.latencyBound = isLatencyBound(a, loop)
	s.scalarIsCheaper = !s.loops && !s.calls && !s.transposes && scalarIsCheaper(a, loop)
	return s
}

// isScattered reports whether op is an access that will be a gather or scatter.
func isScattered(a *parallel.Analysis, op *parallel.Op) bool {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore {
		return false
	}
	layout, size := a.Of(op.Addr()).Layout, op.AccessType().ElemSize()
	return layout.IsDynamic || layout.Stride < -size || layout.Stride > maxFields*size
}

// scalarIsCheaper compares rough costs for each thread, in twelfths of a cycle.
func scalarIsCheaper(a *parallel.Analysis, loop *parallel.Op) bool {
	const gather, scatter, instruction, slowOp, unpredictable = 15, 36, 4, 40, 60
	vector, scalar := 0, 0
	for op := range loop.Body().Walk() {
		switch {
		case isScattered(a, op) && op.Code == parallel.OpLoad:
			vector, scalar = vector+gather, scalar+instruction
		case isScattered(a, op):
			vector, scalar = vector+scatter, scalar+instruction
		case op.Code == parallel.OpIf && dependsOnData(a, op.Cond(), 4):
			scalar += unpredictable
		case op.IsTerminator(), op.Code == parallel.OpOffset, op.Code == parallel.OpSExt, op.Code == parallel.OpZExt,
			len(op.Results()) > 0 && a.Of(op.Result()).Layout.IsUniform():
		case op.IsPure() && !rewrite.IsCheap(op):
			scalar += slowOp
		default:
			scalar += instruction
		}
	}
	return scalar < vector
}

func dependsOnData(a *parallel.Analysis, x *parallel.Value, depth int) bool {
	op := x.Def()
	return a.Of(x).Layout.IsDynamic && (op == nil || !op.IsPure() || depth == 0 ||
		slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return dependsOnData(a, arg, depth-1) }))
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

// mostlyGathers reports whether a loop diverges and does little but gather, from memory that each thread walks in
// order, as along a row of a sparse matrix. Each thread is then better off running it alone.
func mostlyGathers(a *parallel.Analysis, loop *parallel.Op) bool {
	gathers, others, walks := 0, 0, false
	for op := range loop.Body().Walk() {
		switch {
		case isScattered(a, op):
			step, known := rewrite.StepOf(op.Addr(), func(x *parallel.Value) bool { return countsUp(loop, x) }, loop)
			gathers, walks = gathers+1, walks || known && 0 < step && step <= maxFields*op.AccessType().ElemSize()
		case len(op.Results()) > 0 && a.Of(op.Result()).Layout.IsDynamic:
			others++
		}
	}
	const opsWorthAGather = 6
	return !a.Control(loop).Layout.IsUniform() && walks && gathers*opsWorthAGather >= others
}

// countsUp reports whether x is a value that the loop carries and adds a small constant to.
func countsUp(loop *parallel.Op, x *parallel.Value) bool {
	index := slices.Index(loop.Carried(), x)
	if index < 0 {
		return false
	}
	next := loop.Body().Yielded()[index].Def()
	return next != nil && (next.Code == parallel.OpAdd || next.Code == parallel.OpOffset) && next.Arg(0) == x &&
		next.Arg(1).IsConst() && next.Arg(1).Bits() <= maxFields
}
