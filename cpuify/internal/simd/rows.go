package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// rowBytes is the part of a vector register within which all machines shuffle cheaply.
const rowBytes = 16

// rowOf returns the members, by field, that share the row which starts at the first of the given offsets. A gap is -1.
// It is nil unless moving each lane's row whole beats gathering them.
func (w wideAccess) rowOf(offsets []int64) []int {
	first := w.members[0]
	size := first.AccessType().ElemSize()
	row, used := make([]int, rowBytes/size), int64(0)
	for field := range row {
		if row[field] = slices.Index(w.offsets, offsets[0]+int64(field)); row[field] >= 0 {
			used += size
		}
	}
	if size < 4 || w.lanes < len(row) || len(row) < 2 || used <= 8 || used < rowBytes && !w.masksAreCheap(first) {
		return nil
	}
	return row
}

// moveRows moves one row of each lane's record with a plain access, transposes, and puts what it loads in values.
func (w wideAccess) moveRows(b *parallel.Builder, address laneReader, offset int64, row []int, values []*parallel.Value) {
	first, n := w.members[row[0]], len(row)
	elem := first.AccessType()
	var present *parallel.Value
	if slices.Contains(row, -1) {
		t := parallel.I1.Vector(n)
		present = b.Shuffle(parallel.ConstInt(t, -1), parallel.Const(t, 0), n, func(field int) int { return -min(row[field], 0) * n })
	}
	at := func(lane int) *parallel.Value {
		return b.Offset(address(b, rewrite.Int32(lane)), rewrite.Int64(offset), elem.ElemSize())
	}
	// Lane l's row is in vector l%n, at its place l/n.
	vectors := make([]*parallel.Value, n)
	if first.Code == parallel.OpStore {
		for field, member := range row {
			vectors[field] = b.Convert(parallel.OpBitcast, w.vector(b, w.members[max(member, 0)].Stored(), w.group), elem.Vector(w.lanes))
		}
		vectors = interleaveWithin(b, vectors, n)
		for lane := range w.lanes {
			maskedStore(b, first.Attrs, at(lane), rewrite.Subvector(b, vectors[lane%n], lane-lane%n, n), present)
		}
		return
	}
	for i := range vectors {
		var rows []*parallel.Value
		for lane := i; lane < w.lanes; lane += n {
			rows = append(rows, maskedLoad(b, first.Attrs, elem.Vector(n), at(lane), present))
		}
		vectors[i] = rewrite.Concatenate(b, rows)
	}
	for field, vector := range interleaveWithin(b, vectors, n) {
		if member := row[field]; member >= 0 {
			values[member] = b.Convert(parallel.OpBitcast, vector, w.members[member].Result().Type.Vector(w.lanes))
		}
	}
}

// recordAddresses prepares to read each lane's base. Lanes that are off get a spare record instead.
func (w wideAccess) recordAddresses(b *parallel.Builder) laneReader {
	switch layout := w.layout(w.base); {
	case w.on == nil && layout.IsExact():
		return func(b *parallel.Builder, lane *parallel.Value) *parallel.Value {
			return rewrite.Element(b, w.part(w.base, w.group).base, lane, layout.Stride)
		}
	case w.on == nil:
		return w.laneReader(b, w.base, w.group, parallel.Volatile)
	}
	size := w.members[0].AccessType().ElemSize()
	spare := b.Offset(b.Private(w.fields*size+rowBytes, rowBytes), rewrite.Int64(-slices.Min(w.offsets)), size)
	return stage(b, b.Select(w.on, w.vector(b, w.base, w.group), b.Splat(spare, w.lanes)), parallel.Volatile)
}
