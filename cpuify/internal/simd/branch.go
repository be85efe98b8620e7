package simd

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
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
		all := v.throughout(b, op.Cond(), arm == op.Then())
		versioned := b.If(all, whole(arm), v.atEdge(func(b *parallel.Builder) []*parallel.Value { return v.divergentBranch(b, op, m) }))
		v.versions--
		versioned.Flags, packed = parallel.Likely, versioned.Results()
	} else {
		packed = v.divergentBranch(b, op, m)
	}
	v.unpack(op.Results(), packed)
}

// divergentBranch runs each arm under its mask, and blends their results.
func (v *vectoriser) divergentBranch(b *parallel.Builder, op *parallel.Op, m mask) []*parallel.Value {
	var xs, ys [][]*parallel.Value
	if op.Then().Find(barrier.IsSync) != nil { // lanes that leave must be done before the others pass a sync
		ys, xs = v.maskedArm(b, op.Else(), m), v.maskedArm(b, op.Then(), m)
	} else {
		xs, ys = v.maskedArm(b, op.Then(), m), v.maskedArm(b, op.Else(), m)
	}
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
		needed := parallel.Bool(true)
		if v.paysToSkip(arm) {
			needed = v.anyActive(b, taking)
		}
		skippable := b.If(needed, func(b *parallel.Builder) []*parallel.Value {
			v.region(b, arm, taking)
			for i, x := range arm.Yielded() {
				if op.Defines(x) {
					results[i] = v.pack(b, x, op.Results()[i])
					inside = append(inside, results[i]...)
				}
			}
			return inside
		}, func(*parallel.Builder) []*parallel.Value { return rewrite.Undefs(inside) })
		if arm.First().IsLibraryMath() && isRareCase(arm.First()) {
			skippable.Flags = parallel.Unlikely
		}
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

// paysToSkip reports whether to test that some lane takes an arm. A test of data is often mispredicted, which costs
// more than a short arm does, and most in a tree walk, where each trip waits for the last. Such an arm may do nothing
// that needs a lane to be on, as reading a whole table does.
func (v *vectoriser) paysToSkip(arm *parallel.Region) bool {
	const shortArm, shortArmInWalk = 8, 24
	switch {
	case !v.opts.Machine.HasMaskRegisters() || !dependsOnData(v.a, arm.Owner().Cond(), 4):
		return true
	case v.walksTrees && arm.Size() <= shortArmInWalk && arm.Find(v.leavesThread) == nil:
		return false
	}
	return arm.Size() > shortArm || arm.Find(func(op *parallel.Op) bool {
		if op.Code == parallel.OpLoad || op.Code == parallel.OpStore {
			return v.patternOf(op) != contiguous || op.Flags != 0 || op.Code == parallel.OpLoad && v.surveyor().isTableLookup(op)
		}
		return !rewrite.IsCheap(op) && !op.IsTerminator() && op.Code != parallel.OpPrefetch && op.Code != parallel.OpCount
	}) != nil
}

// leavesThread reports whether op does more than compute inline, choose, or push on a private stack.
func (v *vectoriser) leavesThread(op *parallel.Op) bool {
	if op.Code == parallel.OpStore {
		return v.a.Of(op.Addr()).Space != parallel.PrivateSpace || !v.layout(op.Addr()).IsDynamic || op.Flags != 0
	}
	return op.IsLibraryMath() || !op.IsPure() && op.Code != parallel.OpIf && op.Code != parallel.OpYield
}
