package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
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
	if i := slices.IndexFunc(v.queues, func(q queue) bool { return q.op == op }); i >= 0 {
		v.enqueue(b, v.queues[i], m)
		return
	}
	addr := v.layout(op.Addr())
	switch combines := parallel.Identity(op.Kind, op.Result().Type) != nil && addr.IsExact() && v.lanes > 1; {
	case combines && addr.IsUniform() && (!op.IsUsed() || op.Kind == parallel.Add):
		v.remark(op, diag.Optimised, "the lanes of a vector combine their values and share one atomic")
		olds := make([]*parallel.Value, v.groups())
		for g := range v.leaders(v.a.Of(op.Addr()).Varies) {
			v.combinedAtomic(b, op, m, g, olds)
		}
		v.define(op.Result(), func(g int) part { return part{vector: olds[g]} })
	case combines && v.patternOf(op) == contiguous && v.attrsOf(op).Flags.Has(parallel.Unshared):
		v.define(op.Result(), func(g int) part {
			return part{vector: v.vectorAtomic(b, op, g, v.activeLanes(b, m, g, parallel.AlongAll))}
		})
	default:
		v.laneByLane(b, op, m)
	}
}

// combinedAtomic makes one atomic for all the groups that have their leader's address, and sets their old values.
// Those are only right for add: they are what they would be if the lanes went in order.
func (v *vectoriser) combinedAtomic(b *parallel.Builder, op *parallel.Op, m mask, leader int, olds []*parallel.Value) {
	t, varies := op.Result().Type, v.a.Of(op.Addr()).Varies
	identity := b.Splat(parallel.Identity(op.Kind, t), v.lanes)
	var members []int
	var all *parallel.Value
	for g := range olds {
		if v.leader(g, varies) != leader {
			continue
		}
		if members, olds[g] = append(members, g), v.vector(b, op.Stored(), g); !m.isFull() {
			olds[g] = b.Select(m.of(g), olds[g], identity)
		}
		if all == nil {
			all = olds[g]
		} else {
			all = b.Combine(op.Kind, all, olds[g])
		}
	}
	old := v.activeLanes(b, m, leader, varies).ifAny(b, []parallel.Type{t}, func(b *parallel.Builder) []*parallel.Value {
		return []*parallel.Value{b.Value(parallel.OpAtomic, v.attrsOf(op), t, v.part(op.Addr(), leader).base, b.Reduce(op.Kind, all))}
	})[0]
	if !op.IsUsed() {
		return
	}
	running := b.Splat(old, v.lanes)
	for _, g := range members {
		through := b.Binary(parallel.OpAdd, running, v.prefixSums(b, olds[g]))
		olds[g] = b.Binary(parallel.OpSub, through, olds[g])
		running = b.Shuffle(through, through, v.lanes, func(int) int { return v.lanes - 1 })
	}
}

// prefixSums adds to each lane all those before it.
func (v *vectoriser) prefixSums(b *parallel.Builder, x *parallel.Value) *parallel.Value {
	for by := 1; by < v.lanes; by *= 2 {
		x = b.Binary(parallel.OpAdd, x, b.Shuffle(parallel.Const(x.Type, 0), x, v.lanes, func(lane int) int { return v.lanes + lane - by }))
	}
	return x
}

// vectorAtomic updates neighbouring cells that no other worker can reach, all at once.
func (v *vectoriser) vectorAtomic(b *parallel.Builder, op *parallel.Op, g int, active lanes) *parallel.Value {
	addr, values := v.part(op.Addr(), g).base, v.vector(b, op.Stored(), g)
	old := maskedLoad(b, parallel.Attrs{}, values.Type, addr, active.on)
	maskedStore(b, parallel.Attrs{}, addr, b.Combine(op.Kind, old, values), active.on)
	return old
}

// canPad reports whether the lanes that are off could take part in an unshared atomic without changing anything.
func (v *vectoriser) canPad(op *parallel.Op, m mask) bool {
	return op.Code == parallel.OpAtomic && op.Result().Type.Class == parallel.Integer && parallel.Identity(op.Kind, op.Result().Type) != nil &&
		!m.isFull() && !v.ragged && v.lanes >= 8
}

// paddedAtomic runs all the lanes if most are on, since a loop over just those would end where no processor can predict.
// The others offer the identity to the address of an active one.
func (v *vectoriser) paddedAtomic(b *parallel.Builder, op *parallel.Op, g int, on *parallel.Value, code scalarCode) []*parallel.Value {
	bits := maskBits(b, on)
	most := b.ICmp(parallel.UGE, b.Math(parallel.PopCount, bits), rewrite.Int32(v.lanes*3/4))
	return b.If(most, func(b *parallel.Builder) []*parallel.Value {
		padded := func(vector, filler *parallel.Value) laneReader {
			return stage(b, b.Select(on, vector, b.Splat(filler, v.lanes)), parallel.Volatile)
		}
		addresses := v.laneReaderThrough(b, op.Addr(), g, func(vector *parallel.Value) laneReader {
			return padded(vector, b.Extract(vector, b.Math(parallel.CTZ, bits)))
		})
		values := padded(v.vector(b, op.Stored(), g), parallel.Identity(op.Kind, op.Result().Type))
		return laneRun{v.lanes, []laneReader{addresses, values}, op.Results(), code}.all(b)
	}, func(b *parallel.Builder) []*parallel.Value {
		return v.eachLane(b, op.Args(), op.Results(), g, on, false, code)
	}).Results()
}
