package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Limits on mask-free versions, which each repeat the code under the guard.
const (
	maxVersionedSize  = 600
	maxNestedVersions = 2
)

func (v *vectoriser) branch(b *parallel.Builder, op *parallel.Op, m mask) {
	whole := func(arm *parallel.Region) func(*parallel.Builder) []*parallel.Value {
		return func(b *parallel.Builder) []*parallel.Value {
			v.region(b, arm, m)
			return v.packAll(b, arm.Yielded(), op.Results())
		}
	}
	var packed []*parallel.Value
	if v.isScalar(v.a.Control(op)) {
		packed = b.If(v.part(op.Cond(), 0).base, whole(op.Then()), whole(op.Else())).Results()
	} else if arm := v.usualArm(op, m); arm != nil {
		v.remark(op, diag.Optimised, "vectors whose lanes all pass this guard run without masks")
		v.versions++
		all := v.allActive(b, v.restrict(b, m, op.Cond(), arm == op.Then()))
		versioned := b.If(all, whole(arm), func(b *parallel.Builder) []*parallel.Value {
			v.versions += maxNestedVersions
			defer func() { v.versions -= maxNestedVersions }()
			return v.divergentBranch(b, op, m)
		})
		v.versions--
		versioned.Flags, packed = parallel.Likely, versioned.Results()
	} else {
		packed = v.divergentBranch(b, op, m)
	}
	v.unpack(op.Results(), packed)
}

// usualArm returns the arm that whole vectors are likely to take, if a version of it without masks would pay.
func (v *vectoriser) usualArm(op *parallel.Op, m mask) *parallel.Region {
	if !m.isFull() || v.versions >= maxNestedVersions || !v.opts.enables(maskFree) {
		return nil
	}
	arm := op.Then()
	if rewrite.Size(op.Else()) > rewrite.Size(arm) {
		arm = op.Else()
	}
	accesses := func(op *parallel.Op) bool { return op.Code == parallel.OpLoad || op.Code == parallel.OpStore }
	if !v.isRangeTest(op.Cond(), arm == op.Then(), 4) || arm.Find(accesses) == nil ||
		rewrite.Size(arm)*v.groups() > maxVersionedSize {
		return nil
	}
	return arm
}

// isRangeTest reports whether cond is built from comparisons of indices that give the wanted answer for long runs of
// threads.
func (v *vectoriser) isRangeTest(cond *parallel.Value, want bool, depth int) bool {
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
		return v.isRangeTest(op.Arg(0), !want, depth)
	}
	return (op.Code == parallel.OpAnd || op.Code == parallel.OpOr) &&
		!slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return !v.isRangeTest(arg, want, depth-1) })
}

// divergentBranch runs each arm under its mask, and blends their results.
func (v *vectoriser) divergentBranch(b *parallel.Builder, op *parallel.Op, m mask) []*parallel.Value {
	xs, ys := v.maskedArm(b, op.Then(), m), v.maskedArm(b, op.Else(), m)
	b.Pos = op.Pos
	var packed []*parallel.Value
	for i, result := range op.Results() {
		switch x, y := op.Then().Yielded()[i], op.Else().Yielded()[i]; {
		case y.IsUndef() || x.Same(y):
			packed = append(packed, xs[i]...)
		case x.IsUndef():
			packed = append(packed, ys[i]...)
		default:
			packed = append(packed, v.blend(b, result, xs[i], ys[i], func(g int) *parallel.Value {
				if v.layout(op.Cond()).IsUniform() {
					return v.part(op.Cond(), g).base
				}
				return v.vector(b, op.Cond(), g)
			})...)
		}
	}
	return packed
}

// maskedArm runs an arm for the lanes that take it, skipping it if there are none, and returns each result packed.
func (v *vectoriser) maskedArm(b *parallel.Builder, arm *parallel.Region, m mask) [][]*parallel.Value {
	op := arm.Owner()
	results := make([][]*parallel.Value, len(op.Results()))
	if !arm.IsEmpty() {
		taking := v.restrict(b, m, op.Cond(), arm == op.Then())
		var inside []*parallel.Value
		skippable := b.If(v.anyActive(b, taking), func(b *parallel.Builder) []*parallel.Value {
			v.region(b, arm, taking)
			for i, x := range arm.Yielded() {
				if op.Defines(x) {
					results[i] = v.pack(b, x, op.Results()[i])
					inside = append(inside, results[i]...)
				}
			}
			return inside
		}, func(*parallel.Builder) []*parallel.Value { return rewrite.Undefs(inside) })
		outside := skippable.Results()
		for i, packed := range results {
			results[i], outside = outside[:len(packed)], outside[len(packed):]
		}
	}
	for i, x := range arm.Yielded() {
		if !op.Defines(x) {
			results[i] = v.pack(b, x, op.Results()[i])
		}
	}
	return results
}
