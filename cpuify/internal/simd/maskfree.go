package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Limits on mask-free versions, which each repeat the code under the guard.
const (
	maxVersionedSize  = 600
	maxNestedVersions = 3
)

// atEdge marks code that runs only for the few vectors that miss a mask-free version, so that it is kept small.
func (v *vectoriser) atEdge(emit func(*parallel.Builder) []*parallel.Value) func(*parallel.Builder) []*parallel.Value {
	return func(b *parallel.Builder) []*parallel.Value {
		outer := v.edge
		v.edge = true
		defer func() { v.edge = outer }()
		return emit(b)
	}
}

// isRare reports whether an access is in code that few vectors run. A tile in shared memory is so narrow that most
// are at its edge.
func (v *vectoriser) isRare(addr *parallel.Value) bool {
	return v.edge && v.a.Of(addr).Space != parallel.SharedSpace
}

// usualArm returns the arm that whole vectors are likely to take, if a version of it without masks would pay.
func (v *vectoriser) usualArm(op *parallel.Op, m mask) *parallel.Region {
	arm := op.Then()
	if op.Else().Size() > arm.Size() {
		arm = op.Else()
	}
	if !v.paysWithoutMasks(arm, op.Cond(), arm == op.Then(), m) {
		return nil
	}
	return arm
}

// paysWithoutMasks reports whether to emit r a second time, for when cond has the wanted value in every lane.
func (v *vectoriser) paysWithoutMasks(r *parallel.Region, cond *parallel.Value, want bool, m mask) bool {
	accesses := func(op *parallel.Op) bool { return op.Code == parallel.OpLoad || op.Code == parallel.OpStore }
	return m.isFull() && !v.edge && v.versions < maxNestedVersions && v.opts.enables(maskFree) && v.holdsInRuns(cond, want, 4) &&
		r.Find(accesses) != nil && r.Size()*v.groups() <= maxVersionedSize
}

// holdsInRuns reports whether cond is built from comparisons of indices that give the wanted answer for long runs of
// threads.
func (v *vectoriser) holdsInRuns(cond *parallel.Value, want bool, depth int) bool {
	op := cond.Def()
	switch {
	case v.layout(cond).IsUniform():
		return true
	case op == nil || depth == 0:
		return false
	case op.Code == parallel.OpICmp:
		onlyOne := op.Kind == parallel.EQ && want || op.Kind == parallel.NE && !want
		return !onlyOne && !v.layout(op.Arg(0)).IsDynamic && !v.layout(op.Arg(1)).IsDynamic
	case op.Code == parallel.OpXor && op.Arg(1).IsInt(-1):
		return v.holdsInRuns(op.Arg(0), !want, depth)
	case op.Code == parallel.OpIf: // as after a break that all lanes take or none
		return v.layout(op.Cond()).IsUniform() && !slices.ContainsFunc(op.Regions(), func(arm *parallel.Region) bool {
			return !v.holdsInRuns(arm.Yielded()[cond.Index()], want, depth-1)
		})
	}
	return (op.Code == parallel.OpAnd || op.Code == parallel.OpOr) &&
		!slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return !v.holdsInRuns(arg, want, depth-1) })
}

// throughout returns a scalar that is true only if cond has the wanted value in every lane of the step.
// Where it can, it looks at the lanes at the two ends only.
func (v *vectoriser) throughout(b *parallel.Builder, cond *parallel.Value, want bool) *parallel.Value {
	var all *parallel.Value
	for _, c := range facts.Conjuncts(cond, want) {
		for g := range v.leaders(v.a.Of(c.Value).Varies) {
			all = rewrite.And(b, all, v.throughoutGroup(b, c.Value, c.Truth, g))
		}
	}
	return all
}

func (v *vectoriser) throughoutGroup(b *parallel.Builder, cond *parallel.Value, want bool, g int) *parallel.Value {
	if r, ok := v.asRangeTest(cond, want); ok {
		first, bound := v.part(r.index, g).base, v.part(r.bound, g).base
		last := b.Binary(parallel.OpAdd, first, parallel.ConstInt(first.Type, v.layout(r.index).Stride*int64(v.lanes-1)))
		unwrapped := parallel.ULT
		if r.predicate.IsSigned() {
			unwrapped = parallel.SLT
		}
		nearest := first
		if r.isUpperBound() {
			nearest = last
		}
		return rewrite.And(b, b.ICmp(unwrapped, first, last), b.ICmp(r.predicate, nearest, bound))
	}
	lanes := v.part(cond, g).base
	if !v.layout(cond).IsUniform() {
		lanes = v.vector(b, cond, g)
	}
	if !want {
		lanes = b.Not(lanes)
	}
	if lanes.Type.IsVector() {
		return b.Reduce(parallel.And, lanes)
	}
	return lanes
}

// rangeTest orders an index that rises by a small step across the lanes against a uniform bound.
type rangeTest struct {
	index, bound *parallel.Value
	predicate    parallel.Kind
}

func (r rangeTest) isUpperBound() bool {
	return slices.Contains([]parallel.Kind{parallel.SLT, parallel.SLE, parallel.ULT, parallel.ULE}, r.predicate)
}

// asRangeTest returns the test that is true where cond has the wanted value, if there is one.
func (v *vectoriser) asRangeTest(cond *parallel.Value, want bool) (rangeTest, bool) {
	op := cond.DefinedBy(parallel.OpICmp)
	if op == nil || op.Kind == parallel.EQ || op.Kind == parallel.NE || op.Arg(0).Type.Class != parallel.Integer {
		return rangeTest{}, false
	}
	r := rangeTest{op.Arg(0), op.Arg(1), op.Kind}
	if v.layout(r.index).IsUniform() {
		r = rangeTest{r.bound, r.index, r.predicate.Swapped()}
	}
	if !want {
		r.predicate = r.predicate.Negated()
	}
	const smallStep = 1 << 16
	index := v.layout(r.index)
	return r, index.IsExact() && 0 < index.Stride && index.Stride < smallStep && r.index.Type.Bits >= 32 && v.layout(r.bound).IsUniform()
}
