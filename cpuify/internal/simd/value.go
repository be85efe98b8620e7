package simd

import (
	"iter"

	"gpu2cpu/parallel"
)

// part is one group's share of a value. Which fields are set follows from the value's layout.
type part struct {
	base    *parallel.Value // unless dynamic
	vector  *parallel.Value // unless exact
	holds   *parallel.Value // if checked: whether base and stride give the lanes this time
	swizzle *parallel.Value // if swizzled: the i32 that lane numbers are xored with
}

// spanned returns the axes along which a step has more than one group.
func (v *vectoriser) spanned() parallel.AxisSet {
	var axes parallel.AxisSet
	if v.across > 1 {
		axes |= parallel.AlongX
	}
	if v.down > 1 {
		axes |= parallel.AlongY
	}
	return axes
}

// leader returns the first group that agrees with g along the given axes. Groups with one leader share their part
// of a value that varies along those axes only.
func (v *vectoriser) leader(g int, axes parallel.AxisSet) int {
	leader := 0
	if axes&parallel.AlongX != 0 {
		leader += g % v.across
	}
	if axes&parallel.AlongY != 0 {
		leader += g - g%v.across
	}
	return leader
}

// leaders visits the groups that are their own leader.
func (v *vectoriser) leaders(axes parallel.AxisSet) iter.Seq[int] {
	return func(yield func(int) bool) {
		for g := range v.groups() {
			if v.leader(g, axes) == g && !yield(g) {
				return
			}
		}
	}
}

// isScalar reports whether the whole step agrees on a value.
func (v *vectoriser) isScalar(f parallel.Fact) bool {
	return f.Layout.IsUniform() && f.Varies&v.spanned() == 0
}

func (v *vectoriser) layout(x *parallel.Value) parallel.Layout { return v.a.Of(x).Layout }

func (v *vectoriser) part(x *parallel.Value, g int) part {
	if parts, ok := v.values[x]; ok {
		return parts[v.leader(g, v.a.Of(x).Varies)]
	}
	return part{base: x}
}

// define sets each leader's part of x.
func (v *vectoriser) define(x *parallel.Value, partOf func(g int) part) {
	parts := make([]part, v.groups())
	for g := range v.leaders(v.a.Of(x).Varies) {
		parts[g] = partOf(g)
	}
	v.values[x] = parts
}

// vector returns all the lanes of a group's part of x.
func (v *vectoriser) vector(b *parallel.Builder, x *parallel.Value, g int) *parallel.Value {
	if p := v.part(x, g); p.vector != nil {
		return p.vector
	}
	return v.spread(b, v.part(x, g).base, v.layout(x).Stride)
}

// spread returns the lanes that a base and a stride describe.
func (v *vectoriser) spread(b *parallel.Builder, base *parallel.Value, stride int64) *parallel.Value {
	if stride == 0 {
		return b.Splat(base, v.lanes)
	}
	t := parallel.Int(base.Type.Bits).Vector(v.lanes)
	distances := b.Binary(parallel.OpMul, b.Iota(t), parallel.ConstInt(t, stride))
	if base.Type.Class == parallel.Pointer {
		return b.Offset(base, distances, 1)
	}
	return b.Binary(parallel.OpAdd, b.Splat(base, v.lanes), distances)
}

// pack lists the IR values that carry x through a yield, in the form that suits the value like, which it flows to.
func (v *vectoriser) pack(b *parallel.Builder, x, like *parallel.Value) []*parallel.Value {
	var packed []*parallel.Value
	fact := v.a.Of(like)
	for g := range v.leaders(fact.Varies) {
		p := v.part(x, g)
		if p.holds == nil {
			p.holds = parallel.Bool(true)
		}
		switch {
		case fact.Layout.IsDynamic:
			packed = append(packed, v.vector(b, x, g))
		case fact.Layout.Checked:
			packed = append(packed, p.base, p.holds, v.vector(b, x, g))
		default:
			packed = append(packed, p.base)
		}
	}
	return packed
}

func (v *vectoriser) packAll(b *parallel.Builder, xs, like []*parallel.Value) []*parallel.Value {
	var packed []*parallel.Value
	for i, x := range xs {
		packed = append(packed, v.pack(b, x, like[i])...)
	}
	return packed
}

// unpack defines each of xs from the front of a packed list, and returns the rest of the list.
func (v *vectoriser) unpack(xs, packed []*parallel.Value) []*parallel.Value {
	take := func() *parallel.Value {
		first := packed[0]
		packed = packed[1:]
		return first
	}
	for _, x := range xs {
		v.define(x, func(int) part {
			switch layout := v.layout(x); {
			case layout.IsDynamic:
				return part{vector: take()}
			case layout.Checked:
				return part{base: take(), holds: take(), vector: take()}
			}
			return part{base: take()}
		})
	}
	return packed
}

// blend chooses between two packed forms of like, by a condition for each group.
func (v *vectoriser) blend(b *parallel.Builder, like *parallel.Value, x, y []*parallel.Value, cond func(g int) *parallel.Value) []*parallel.Value {
	var conds []*parallel.Value
	for g := range v.leaders(v.a.Of(like).Varies) {
		conds = append(conds, cond(g))
	}
	blended := make([]*parallel.Value, len(x))
	for i := range x {
		blended[i] = b.Select(conds[i*len(conds)/len(x)], x[i], y[i])
	}
	return blended
}
