package simd

import (
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// attrsOf returns op's attributes for vector code. One worker runs the whole block, so atomics on its shared memory
// need no lock.
func (v *vectoriser) attrsOf(op *parallel.Op) parallel.Attrs {
	attrs := op.Attrs
	if op.Code == parallel.OpAtomic || op.Code == parallel.OpCAS {
		if space := v.a.Of(op.Addr()).Space; space == parallel.SharedSpace || space == parallel.PrivateSpace {
			attrs.Flags |= parallel.Unshared
		}
	}
	return attrs
}

func (v *vectoriser) atomic(b *parallel.Builder, op *parallel.Op, m mask) {
	identity, addr := parallel.Identity(op.Kind, op.Result().Type), v.layout(op.Addr())
	var emit func(b *parallel.Builder, op *parallel.Op, g int, active lanes) *parallel.Value
	switch {
	case identity == nil || !addr.IsExact() || v.lanes == 1:
	case addr.IsUniform() && (!op.IsUsed() || op.Kind == parallel.Add):
		v.remark(op, diag.Optimised, "the lanes of a vector combine their values and share one atomic")
		emit = v.combinedAtomic
	case v.patternOf(op) == contiguous && v.attrsOf(op).Flags.Has(parallel.Unshared):
		emit = v.vectorAtomic
	}
	if emit == nil {
		v.laneByLane(b, op, m)
		return
	}
	v.define(op.Result(), func(g int) part {
		return part{vector: emit(b, op, g, v.needing(b, m, g, parallel.AlongAll))}
	})
}

// combinedAtomic makes one atomic for lanes that have one address. Each lane's old value, which is only right for
// add, is what it would be if the lanes went in order.
func (v *vectoriser) combinedAtomic(b *parallel.Builder, op *parallel.Op, g int, active lanes) *parallel.Value {
	t := op.Result().Type
	values, identity := v.vector(b, op.Stored(), g), b.Splat(parallel.Identity(op.Kind, t), v.lanes)
	if active.on != nil {
		values = b.Select(active.on, values, identity)
	}
	old := active.ifAny(b, []parallel.Type{t}, func(b *parallel.Builder) []*parallel.Value {
		return []*parallel.Value{b.Value(parallel.OpAtomic, v.attrsOf(op), t, v.part(op.Addr(), g).base, b.Reduce(op.Kind, values))}
	})[0]
	if !op.IsUsed() {
		return identity
	}
	shifted := func(x *parallel.Value, by int) *parallel.Value {
		return b.Shuffle(identity, x, v.lanes, func(lane int) int { return v.lanes + lane - by })
	}
	before := shifted(values, 1)
	for by := 1; by < v.lanes; by *= 2 {
		before = b.Binary(parallel.OpAdd, before, shifted(before, by))
	}
	return b.Binary(parallel.OpAdd, b.Splat(old, v.lanes), before)
}

// vectorAtomic updates neighbouring cells that no other worker can reach, all at once.
func (v *vectoriser) vectorAtomic(b *parallel.Builder, op *parallel.Op, g int, active lanes) *parallel.Value {
	addr, values := v.part(op.Addr(), g).base, v.vector(b, op.Stored(), g)
	old := maskedLoad(b, parallel.Attrs{}, values.Type, addr, active.on)
	maskedStore(b, parallel.Attrs{}, addr, b.Combine(op.Kind, old, values), active.on)
	return old
}
