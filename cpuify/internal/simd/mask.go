package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// mask says which lanes of a step are active. The zero mask has them all on.
// Code with effects, masked accesses aside, runs only while at least one lane of the step is active.
type mask struct {
	groups []*parallel.Value
	varies parallel.AxisSet // groups that agree along these axes have the same mask
	// guards holds the conditions of the ifs that the mask is the conjunction of. It is nil if the mask has other causes
	// too, such as a loop or the end of a row.
	guards []facts.Condition
}

func (m mask) isFull() bool { return m.groups == nil }

// of returns a group's mask, or nil if all of its lanes are on.
func (m mask) of(g int) *parallel.Value {
	if m.isFull() {
		return nil
	}
	return m.groups[g]
}

func (v *vectoriser) newMask(varies parallel.AxisSet, groupMask func(g int) *parallel.Value) mask {
	m := mask{groups: make([]*parallel.Value, v.groups()), varies: varies}
	for g := range m.groups {
		if m.groups[g] = m.groups[v.leader(g, varies)]; m.groups[g] == nil {
			m.groups[g] = groupMask(g)
		}
	}
	return m
}

// restrict returns the lanes of m in which cond has the given value.
func (v *vectoriser) restrict(b *parallel.Builder, m mask, cond *parallel.Value, truth bool) mask {
	restricted := v.newMask(m.varies|v.a.Of(cond).Varies, func(g int) *parallel.Value {
		lanes := v.vector(b, cond, g)
		if !truth {
			lanes = b.Not(lanes)
		}
		return rewrite.And(b, m.of(g), lanes)
	})
	if m.isFull() || m.guards != nil {
		restricted.guards = slices.Concat(m.guards, facts.Conjuncts(cond, truth))
	}
	return restricted
}

// merged returns the union of the masks of the groups that g leads along the given axes. It is nil if m is full.
func (v *vectoriser) merged(b *parallel.Builder, m mask, g int, axes parallel.AxisSet) *parallel.Value {
	var seen []*parallel.Value
	var merged *parallel.Value
	for member, lanes := range m.groups {
		switch {
		case v.leader(member, axes) != g || slices.Contains(seen, lanes):
			continue
		case merged == nil:
			merged = lanes
		default:
			merged = b.Binary(parallel.OpOr, merged, lanes)
		}
		seen = append(seen, lanes)
	}
	return merged
}

func (v *vectoriser) anyActive(b *parallel.Builder, m mask) *parallel.Value {
	return b.Reduce(parallel.Or, v.merged(b, m, 0, 0))
}

// lanes is the mask for an op that one group performs, perhaps on behalf of others too.
type lanes struct {
	on       *parallel.Value // nil if all are
	mayBeOff bool            // whether all of them may be off
}

// activeLanes returns the lanes in which some group that g leads along the given axes is active.
func (v *vectoriser) activeLanes(b *parallel.Builder, m mask, g int, axes parallel.AxisSet) lanes {
	return lanes{v.merged(b, m, g, axes), m.varies&axes&v.spanned() != 0}
}

// ifAny emits code on behalf of the lanes, skipping it if none is on.
func (l lanes) ifAny(b *parallel.Builder, results []parallel.Type, emit func(*parallel.Builder) []*parallel.Value) []*parallel.Value {
	if !l.mayBeOff {
		return emit(b)
	}
	zeros := make([]*parallel.Value, len(results))
	for i, t := range results {
		zeros[i] = parallel.Const(t, 0)
	}
	return b.If(b.Reduce(parallel.Or, l.on), emit, rewrite.Yielding(zeros...)).Results()
}

// maskBits returns a mask of at most 32 lanes as an i32, lane 0 lowest.
func maskBits(b *parallel.Builder, on *parallel.Value) *parallel.Value {
	return maskAs(b, on, parallel.I32)
}

func maskAs(b *parallel.Builder, on *parallel.Value, t parallel.Type) *parallel.Value {
	return b.Convert(parallel.OpZExt, b.Convert(parallel.OpBitcast, on, parallel.Int(on.Type.Lanes)), t)
}
