package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// When addresses that are usually contiguous are not, a vector has most likely reached the end of a row, or an index
// was clamped or wrapped. Its lanes then form two contiguous runs, one with the first lane and one with the last.

const maxEdgeDepth = 12

// triesTwoRuns reports whether an access whose usual layout has failed should look for two runs.
func (v *vectoriser) triesTwoRuns(op *parallel.Op) bool {
	return !v.isRare(op.Addr()) && v.patternOf(op) == contiguous && v.lanes >= 8 && op.Flags == 0 && v.masksAreCheap(op) &&
		v.opts.enables(twoRuns) && v.breaksAtEdges(op.Addr(), maxEdgeDepth)
}

// breaksAtEdges reports whether x has a checked layout that often fails: one that comes from a division, a clamp or a
// mask, and not just from an extension that might overflow.
func (v *vectoriser) breaksAtEdges(x *parallel.Value, depth int) bool {
	op, layout := x.Def(), v.layout(x)
	switch {
	case !layout.Checked || op == nil || !op.IsPure() || depth == 0:
		return false
	case layout.Assumed && op.Code != parallel.OpSExt && op.Code != parallel.OpZExt:
		return true
	}
	// A check for overflow comes from the one extension that makes an index. If both operands are checked, the other
	// check is for an edge.
	checked := slices.DeleteFunc(slices.Clone(op.Args()), func(arg *parallel.Value) bool { return !v.layout(arg).Checked })
	return len(checked) > 1 || len(checked) == 1 && v.breaksAtEdges(checked[0], depth-1)
}

// inTwoRuns makes a group's load or store as two masked ones if that covers its lanes, and otherwise calls general.
func (v *vectoriser) inTwoRuns(b *parallel.Builder, op *parallel.Op, g int, on *parallel.Value,
	general func(*parallel.Builder) []*parallel.Value) []*parallel.Value {
	size, wide := op.AccessType().ElemSize(), parallel.I64.Vector(v.lanes)
	// Where lane 0 would be, if each lane's run reached back that far. As an index, that is often the same in every row.
	var starts *parallel.Value
	address := func(start *parallel.Value) *parallel.Value { return start }
	if x, ok := splitAddress(v.a, op.Addr()); ok && x.scale == size {
		starts = b.Binary(parallel.OpSub, b.Convert(x.extend, v.vector(b, x.index, g), wide), b.Iota(wide))
		address = func(start *parallel.Value) *parallel.Value { return b.Offset(v.uniformPart(b, x, g), start, size) }
	} else {
		starts = b.Offset(v.vector(b, op.Addr(), g), b.Iota(wide), -size)
	}
	var addresses, masks [2]*parallel.Value
	for i, lane := range []int{0, v.lanes - 1} {
		start := b.Extract(starts, rewrite.Int32(lane))
		addresses[i], masks[i] = address(start), b.ICmp(parallel.EQ, starts, b.Splat(start, v.lanes))
	}
	strays := rewrite.And(b, on, b.Not(b.Binary(parallel.OpOr, masks[0], masks[1])))
	return b.If(b.Reduce(parallel.Or, strays), general, func(b *parallel.Builder) []*parallel.Value {
		var loaded []*parallel.Value
		for i, addr := range addresses {
			if active := rewrite.And(b, on, masks[i]); op.Code == parallel.OpStore {
				maskedStore(b, op.Attrs, addr, v.vector(b, op.Stored(), g), active)
			} else {
				loaded = append(loaded, maskedLoad(b, op.Attrs, op.AccessType().Vector(v.lanes), addr, active))
			}
		}
		if loaded == nil {
			return nil
		}
		return []*parallel.Value{b.Select(masks[0], loaded[0], loaded[1])}
	}).Results()
}
