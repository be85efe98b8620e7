package facts

import (
	"slices"

	"gpu2cpu/parallel"
)

// maxEvaluated limits the values that are followed for one access, and so the code that bounds it.
const maxEvaluated = 128

// evaluator bounds values as one op sees them, over a whole launch, by interval arithmetic. It errs by an interval
// that is too wide, open or not valid.
type evaluator struct {
	arithmetic
	module *parallel.Module
	kernel *parallel.Func
	guards []Comparison
	ranges map[*parallel.Value]interval
	// constants holds each value's copy outside the block loop, or nil if it may change during a launch.
	constants parallel.Mapping
}

func newEvaluator(b *parallel.Builder, m *parallel.Module, kernel *parallel.Func, at *parallel.Op) *evaluator {
	return &evaluator{arithmetic{b}, m, kernel, Guards(at), map[*parallel.Value]interval{}, parallel.Mapping{}}
}

func (e *evaluator) rangeOf(v *parallel.Value) interval {
	if r, seen := e.ranges[v]; seen || len(e.ranges) > maxEvaluated || v.Type.Class == parallel.Float || v.Type.Bits > 64 {
		return r
	}
	e.ranges[v] = interval{} // for guards that bound values by each other
	if c := e.constant(v); c != nil {
		if c.Type.Class == parallel.Pointer {
			c = e.b.Convert(parallel.OpPtrToInt, c, parallel.I64)
		}
		e.ranges[v] = exactly(c)
		return e.ranges[v]
	}
	e.ranges[v] = e.defined(v)
	for _, guard := range e.guards {
		if guard.X == v && guard.Predicate != parallel.NE {
			e.ranges[v] = e.meet(e.ranges[v], e.satisfying(guard.Predicate, e.rangeOf(guard.Y)))
		}
	}
	return e.ranges[v]
}

// constant computes v outside the block loop, or returns nil if it may change during a launch.
func (e *evaluator) constant(v *parallel.Value) *parallel.Value {
	switch {
	case v.IsUndef():
		return nil
	case v.IsConst(), IsParameter(v):
		return v
	}
	if c, seen := e.constants[v]; seen || len(e.constants) > maxEvaluated {
		return c
	}
	e.constants[v] = nil
	varies := func(arg *parallel.Value) bool { return e.constant(arg) == nil }
	if op := v.Def(); op != nil && e.keepsConstant(op) && !slices.ContainsFunc(op.Args(), varies) {
		e.b.Clone(op, e.constants)
	}
	return e.constants[v]
}

// keepsConstant reports whether op gives one result throughout a launch for the same operands, and may run at its start.
func (e *evaluator) keepsConstant(op *parallel.Op) bool {
	switch op.Code {
	case parallel.OpThreadIdx, parallel.OpThreadID, parallel.OpBlockIdx, parallel.OpFromShared:
		return false
	case parallel.OpAddr:
		g := e.module.Global(op.Symbol)
		return g != nil && g.Space != parallel.SharedSpace
	}
	return op.IsPure()
}

var upperBounds = []parallel.Kind{parallel.SLT, parallel.SLE, parallel.ULT, parallel.ULE}

// defined bounds a value by how it is made.
func (e *evaluator) defined(v *parallel.Value) interval {
	if i, ok := InductionOf(v); ok {
		for _, c := range CountsOf(i.Loop()) {
			if c.Counter == v && c.AfterStep && slices.Contains(upperBounds, c.Predicate) {
				return e.induction(c)
			}
		}
	}
	switch op := v.Def(); {
	case v.IsLiteral():
	case op == nil:
		if loop := v.Region().Owner(); IsCounter(v) {
			return e.meet(e.satisfying(parallel.SGE, e.rangeOf(loop.Lower())), e.satisfying(parallel.SLT, e.rangeOf(loop.Upper())))
		}
	case op.Code == parallel.OpIf:
		return e.oneOf(op.Then().Yielded()[v.Index()], op.Else().Yielded()[v.Index()])
	case op.IsPure():
		return e.computed(op)
	}
	return interval{}
}

func (e *evaluator) oneOf(x, y *parallel.Value) interval {
	switch {
	case x.IsUndef():
		return e.rangeOf(y)
	case y.IsUndef():
		return e.rangeOf(x)
	}
	return e.hull(e.rangeOf(x), e.rangeOf(y))
}

// induction bounds a counter by its first value and its bound, provided that no step goes back or wraps.
func (e *evaluator) induction(i Count) interval {
	first, later := e.rangeOf(i.First), e.satisfying(i.Predicate, e.rangeOf(i.Bound))
	r := e.hull(first, interval{first.lo, later.hi, later.valid})
	next := e.corners(parallel.OpAdd, r, e.atLeast(e.rangeOf(i.Step), 0))
	if !next.bounded() {
		return interval{}
	}
	r.valid = next.valid
	return r
}

func (e *evaluator) computed(op *parallel.Op) interval {
	arg := func(slot int) interval { return e.rangeOf(op.Arg(slot)) }
	switch t := op.Result().Type; op.Code {
	case parallel.OpThreadIdx:
		return e.below(exactly(e.blockExtent(op.Kind)))
	case parallel.OpThreadID:
		plane := e.b.Binary(parallel.OpMul, e.blockExtent(parallel.X), e.blockExtent(parallel.Y))
		return e.below(exactly(e.b.Binary(parallel.OpMul, plane, e.blockExtent(parallel.Z))))
	case parallel.OpBlockIdx:
		return e.below(exactly(e.gridExtent(op.Kind)))
	case parallel.OpAdd, parallel.OpSub, parallel.OpMul:
		return e.corners(op.Code, arg(0), arg(1))
	case parallel.OpOffset:
		return e.corners(parallel.OpAdd, arg(0), e.corners(parallel.OpMul, arg(1), exactly(parallel.ConstInt(parallel.I64, op.Scale))))
	case parallel.OpShl:
		if by, constant := op.Arg(1).Int(); constant && 0 <= by && by < int64(t.Bits)-1 {
			return e.corners(parallel.OpMul, arg(0), exactly(parallel.ConstInt(t, 1<<by)))
		}
	case parallel.OpSDiv:
		return e.corners(parallel.OpSDiv, arg(0), e.atLeast(arg(1), 1))
	case parallel.OpUDiv:
		return e.corners(parallel.OpSDiv, e.atLeast(arg(0), 0), e.atLeast(arg(1), 1))
	case parallel.OpAShr:
		return e.corners(parallel.OpAShr, arg(0), e.atLeast(arg(1), 0))
	case parallel.OpLShr:
		return e.corners(parallel.OpAShr, e.atLeast(arg(0), 0), e.atLeast(arg(1), 0))
	case parallel.OpURem:
		return e.below(e.atLeast(arg(1), 1))
	case parallel.OpSRem:
		if arg(0).bounded() {
			return e.meet(e.upTo(arg(0)), e.below(e.atLeast(arg(1), 1)))
		}
	case parallel.OpAnd, parallel.OpUMin:
		return e.masked(arg(0), arg(1))
	case parallel.OpOr, parallel.OpXor:
		return e.upTo(e.corners(parallel.OpAdd, e.atLeast(arg(0), 0), e.atLeast(arg(1), 0)))
	case parallel.OpSMin:
		x, y := arg(0), arg(1)
		return interval{e.both(op.Code, x.lo, y.lo), e.either(op.Code, x.hi, y.hi), all(e.b, x.valid, y.valid)}
	case parallel.OpSMax:
		x, y := arg(0), arg(1)
		return interval{e.either(op.Code, x.lo, y.lo), e.both(op.Code, x.hi, y.hi), all(e.b, x.valid, y.valid)}
	case parallel.OpSelect:
		return e.oneOf(op.Arg(1), op.Arg(2))
	case parallel.OpTrunc:
		return e.narrow(arg(0), t)
	case parallel.OpSExt, parallel.OpZExt:
		return e.extended(op)
	case parallel.OpPtrToInt, parallel.OpIntToPtr:
		return arg(0)
	}
	return interval{}
}

// masked bounds an and or an unsigned minimum, which is at most either operand, by the one that is likelier to be small.
func (e *evaluator) masked(x, y interval) interval {
	const hugeMask = 1 << 24 // it only rounds down, or drops a sign
	if !y.bounded() || y.lo.IsConst() && y.isExact() && y.lo.Bits() >= hugeMask || x.isExact() {
		return e.upTo(x)
	}
	return e.upTo(y)
}

// extended bounds a sext or zext. The type of a short operand is bound enough.
func (e *evaluator) extended(op *parallel.Op) interval {
	t, bits := op.Result().Type, op.Arg(0).Type.Bits
	if bits < 32 && op.Code == parallel.OpZExt {
		return interval{lo: parallel.ConstInt(t, 0), hi: parallel.ConstInt(t, 1<<bits-1)}
	}
	if bits < 32 {
		return interval{lo: parallel.ConstInt(t, -1<<(bits-1)), hi: parallel.ConstInt(t, 1<<(bits-1)-1)}
	}
	r := e.rangeOf(op.Arg(0))
	if op.Code == parallel.OpZExt {
		r = e.atLeast(r, 0)
	}
	if !r.bounded() {
		return interval{}
	}
	return interval{e.b.Convert(parallel.OpSExt, r.lo, t), e.b.Convert(parallel.OpSExt, r.hi, t), r.valid}
}

func (e *evaluator) blockExtent(axis parallel.Kind) *parallel.Value {
	k := e.kernel.Kernel
	extent := k.Block[axis.Axis()]
	if extent == 0 {
		return e.b.Index(parallel.OpBlockDim, axis)
	}
	return parallel.ConstInt(parallel.I32, int64(extent))
}

// gridExtent returns how many blocks there are along an axis, or more. Where they are fused, it counts the wide ones.
func (e *evaluator) gridExtent(axis parallel.Kind) *parallel.Value {
	blocks, width := e.b.Index(parallel.OpGridDim, axis), int64(e.kernel.Kernel.Parts[0])
	if axis != parallel.X || width == 0 {
		return blocks
	}
	one := parallel.ConstInt(parallel.I32, 1)
	last := e.b.Binary(parallel.OpSub, e.b.Binary(parallel.OpMul, blocks, parallel.ConstInt(parallel.I32, width)), one)
	return e.b.Binary(parallel.OpAdd, e.b.Binary(parallel.OpUDiv, last, e.b.Index(parallel.OpBlockDim, axis)), one)
}
