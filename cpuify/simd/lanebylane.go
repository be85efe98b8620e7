package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

func isLaneByLane(op *parallel.Op) bool {
	return op.Effects().Has(parallel.Writes) && op.Code != parallel.OpStore
}

// laneByLane runs an op that has no vector form once for each active lane.
func (v *vectoriser) laneByLane(b *parallel.Builder, op *parallel.Op, m mask) {
	if v.lanes > 1 {
		v.remark(op, diag.LaneByLane, "this %s runs for one thread at a time", op.Code)
	}
	results := make([][]*parallel.Value, v.groups())
	for g := range v.groups() {
		results[g] = v.eachLane(b, op, g, m.of(g))
	}
	for i, result := range op.Results() {
		v.define(result, func(g int) part { return v.fromVector(b, result, results[g][i]) })
	}
}

// fromVector returns the part of x whose lanes are given.
func (v *vectoriser) fromVector(b *parallel.Builder, x, lanes *parallel.Value) part {
	if v.layout(x).IsUniform() {
		return part{base: b.Extract(lanes, rewrite.Int32(0))}
	}
	return part{vector: lanes}
}

// eachLane runs op for the lanes of a group that are on, and returns its results as vectors.
func (v *vectoriser) eachLane(b *parallel.Builder, op *parallel.Op, g int, on *parallel.Value) []*parallel.Value {
	once := func(b *parallel.Builder, lane *parallel.Value, results []*parallel.Value) []*parallel.Value {
		args := make([]*parallel.Value, len(op.Args()))
		for slot, arg := range op.Args() {
			args[slot] = v.lane(b, arg, g, lane)
		}
		if op.Effects().Has(parallel.Controls) && op.Code != parallel.OpPrefetch {
			v.setThread(b, g, lane)
		}
		var updated []*parallel.Value
		for i, result := range b.Op(op.Code, v.attrsOf(op), parallel.TypesOf(op.Results()), args...).Results() {
			updated = append(updated, b.Value(parallel.OpInsert, parallel.Attrs{}, results[i].Type, results[i], result, lane))
		}
		return updated
	}
	var results []*parallel.Value
	for _, result := range op.Results() {
		results = append(results, parallel.Const(result.Type.Vector(v.lanes), 0))
	}
	everyLane := func(b *parallel.Builder) []*parallel.Value {
		updated := results
		for lane := range v.lanes {
			updated = once(b, rewrite.Int32(lane), updated)
		}
		return updated
	}
	// An unshared atomic is a few instructions, so a loop around it would cost more than it does.
	unrolls := v.lanes == 1 || v.attrsOf(op).Flags.Has(parallel.Unshared) && v.versions < maxNestedVersions
	if on == nil && unrolls {
		return everyLane(b)
	}
	bits := parallel.Const(parallel.I32, 1<<v.lanes-1)
	if on != nil {
		bits = maskBits(b, on)
	}
	activeLanes := func(b *parallel.Builder) []*parallel.Value {
		return b.If(b.ICmp(parallel.NE, bits, rewrite.Int32(0)), func(b *parallel.Builder) []*parallel.Value {
			return b.DoWhile(append([]*parallel.Value{bits}, results...),
				func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
					updated := once(b, b.Math(parallel.CTZ, args[0]), args[1:])
					rest := b.Binary(parallel.OpAnd, args[0], b.Binary(parallel.OpAdd, args[0], rewrite.Int32(-1)))
					return b.ICmp(parallel.NE, rest, rewrite.Int32(0)), append([]*parallel.Value{rest}, updated...)
				}).Results()[1:]
		}, rewrite.Yielding(results...)).Results()
	}
	if unrolls && !v.ragged {
		return checked(b, b.Reduce(parallel.And, on), everyLane, activeLanes)
	}
	return activeLanes(b)
}

func (v *vectoriser) setThread(b *parallel.Builder, g int, lane *parallel.Value) {
	index := v.origins[g].index
	index[0] = b.Binary(parallel.OpAdd, index[0], lane)
	if id := index[0]; v.linear {
		dims := blockDims(b, v.kernel)
		for axis := range index {
			index[axis] = indexOf(b, id, dims, axis)
		}
	}
	b.Op(parallel.OpSetThread, parallel.Attrs{}, nil, index[:]...)
}
