package simd

import (
	"maps"
	"math/bits"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// The rows of a tile. Fewer save too little, and more would not fit in registers.
const (
	minTileRows = 4
	maxTileRows = 8
)

// tile is a load or store that all the rows of a step make together, under a mask that is a rectangle.
type tile struct {
	*vectoriser
	op         *parallel.Op
	m          mask
	transposed bool
	columns    []rangeTest       // each bounds the lanes
	rows       []facts.Condition // each holds for whole rows or not at all
}

// isTransposed reports whether neighbours along y, and not along x, access neighbouring elements.
func isTransposed(a *parallel.Analysis, op, loop *parallel.Op) bool {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore {
		return false
	}
	layout, size := a.Of(op.Addr()).Layout, op.AccessType().ElemSize()
	if layout.Swizzled || !layout.IsDynamic && layout.Stride < maxTileRows*size {
		return false
	}
	step, known := facts.StepOf(op.Addr(), loop, func(x *parallel.Value) bool { return x.IsIndex(parallel.OpThreadIdx, parallel.Y) })
	// A kernel with loops spends its time in those, and its plan should suit them.
	return known && step.Size == size && (!layout.IsDynamic || hasPitch(a, op.Addr(), loop) && loop.Body().Find((*parallel.Op).IsLoop) == nil)
}

// hasPitch reports whether the active lanes of an address are evenly spaced, by a distance that only the launch knows,
// as in a[x * n + y].
func hasPitch(a *parallel.Analysis, addr *parallel.Value, loop *parallel.Op) bool {
	form := facts.AffineOf(addr)
	varying := slices.DeleteFunc(slices.Collect(maps.Keys(form.Terms)), func(v *parallel.Value) bool {
		return !loop.Defines(v) || a.Of(v).Layout.IsUniform()
	})
	if form.Thread[0] != 0 || len(varying) != 1 || varying[0].DefinedBy(parallel.OpMul) == nil {
		return false
	}
	product := varying[0].Def()
	index, pitch := a.Of(product.Arg(0)).Layout, a.Of(product.Arg(1)).Layout
	if index.IsUniform() {
		index, pitch = pitch, index
	}
	// An aligned run of indices cannot wrap within a vector.
	counts := index.IsExact() && index.Stride == 1 && (varying[0].Type.Bits == 64 || 1<<min(index.Align, 8) >= a.Lanes)
	step, known := facts.CounterStepOf(addr, loop, varying[0])
	const mostOps = 16
	_, computable := facts.SliceOf(addr, mostOps, func(v *parallel.Value) bool { return a.Of(v).Layout.IsExact() }, (*parallel.Op).IsPure)
	return counts && pitch.IsUniform() && known && step.NoWrap && computable
}

// tileOf returns op as a tile, or nil. Rows that are contiguous and unmasked are plain accesses already.
func (v *vectoriser) tileOf(op *parallel.Op, m mask) *tile {
	if !v.tiled || op.Flags != 0 || op.Align != 0 || v.a.Of(op.Addr()).Varies&parallel.AlongY == 0 {
		return nil
	}
	t := &tile{vectoriser: v, op: op, m: m, transposed: isTransposed(v.a, op, v.loop)}
	if !t.transposed && (m.isFull() || v.patternOf(op) != contiguous) || !m.isFull() && m.guards == nil {
		return nil
	}
	for _, g := range m.guards {
		if !t.bound(g) {
			return nil
		}
	}
	return t
}

// bound adds a guard to the sides of the rectangle, and reports whether it is one.
func (t *tile) bound(g facts.Condition) bool {
	if t.layout(g.Value).IsUniform() {
		t.rows = append(t.rows, g)
		return true
	}
	r, ok := t.asRangeTest(g.Value, g.Truth)
	t.columns = append(t.columns, r)
	return ok && (r.predicate == parallel.SLT || r.predicate == parallel.ULT) && r.index.Type == parallel.I32 &&
		t.a.Of(g.Value).Varies&parallel.AlongY == 0 && t.layout(r.index).Stride == 1 &&
		t.layout(r.index).Align >= bits.TrailingZeros(uint(t.lanes))
}

// emit makes the transfer, and returns each row's vector if it is a load. Unless the rows turn out to be evenly
// spaced, and the active ones come first, they go one by one after all.
func (t *tile) emit(b *parallel.Builder) []*parallel.Value {
	if t.transposed {
		t.remark(t.op, diag.Optimised, "%d rows move as one tile, transposed with shuffles", t.down)
	}
	rows, leading := t.activeRows(b)
	pitch, even := t.rowPitch(b)
	return checked(b, rewrite.And(b, leading, even), func(b *parallel.Builder) []*parallel.Value {
		return t.transfer(b, rows, t.activeColumns(b), pitch)
	}, func(b *parallel.Builder) []*parallel.Value {
		var loaded []*parallel.Value
		for g := range t.down {
			if active := t.activeLanes(b, t.m, g, parallel.AlongAll); t.op.Code == parallel.OpLoad {
				loaded = append(loaded, t.loadGroup(b, t.op, g, active))
			} else {
				t.storeGroup(b, t.op, g, active)
			}
		}
		return loaded
	})
}

func (t *tile) activeRows(b *parallel.Builder) (count, leading *parallel.Value) {
	if len(t.rows) == 0 {
		return rewrite.Int32(t.down), nil
	}
	count, previous := rewrite.Int32(0), parallel.Bool(true)
	for g := range t.down {
		var on *parallel.Value
		for _, row := range t.rows {
			on = rewrite.And(b, on, t.throughoutGroup(b, row.Value, row.Truth, g))
		}
		count = b.Binary(parallel.OpAdd, count, b.Convert(parallel.OpZExt, on, parallel.I32))
		leading, previous = rewrite.And(b, leading, b.Binary(parallel.OpOr, previous, b.Not(on))), on
	}
	return count, leading
}

func (t *tile) activeColumns(b *parallel.Builder) *parallel.Value {
	count := rewrite.Int32(t.lanes)
	for _, r := range t.columns {
		first, bound := t.part(r.index, 0).base, t.part(r.bound, 0).base
		room := b.Select(b.ICmp(r.predicate, first, bound), b.Binary(parallel.OpSub, bound, first), rewrite.Int32(0))
		count = b.Binary(parallel.OpUMin, count, room)
	}
	return count
}

// address computes that of one lane of one row.
func (t *tile) address(b *parallel.Builder, g, lane int) *parallel.Value {
	return b.Recompute(t.op.Addr(), parallel.Mapping{}, func(v *parallel.Value) *parallel.Value {
		switch layout, base := t.layout(v), t.part(v, g).base; {
		case layout.IsDynamic || v != t.op.Addr() && !layout.IsExact():
			return nil
		case lane == 0 || layout.Stride == 0:
			return base
		case v.Type == parallel.Ptr:
			return b.Offset(base, rewrite.Int64(int64(lane)), layout.Stride)
		default:
			return rewrite.With(b, parallel.OpAdd, base, int64(lane)*layout.Stride)
		}
	})
}

// lanePitch returns the bytes between neighbouring lanes.
func (t *tile) lanePitch(b *parallel.Builder) *parallel.Value {
	if layout := t.layout(t.op.Addr()); !layout.IsDynamic {
		return rewrite.Int64(layout.Stride)
	}
	return b.Binary(parallel.OpSub, b.Convert(parallel.OpPtrToInt, t.address(b, 0, 1), parallel.I64), b.Convert(parallel.OpPtrToInt, t.address(b, 0, 0), parallel.I64))
}

func (t *tile) rowPitch(b *parallel.Builder) (pitch, even *parallel.Value) {
	address := func(g int) *parallel.Value { return b.Convert(parallel.OpPtrToInt, t.address(b, g, 0), parallel.I64) }
	if pitch = rewrite.Int64(t.op.AccessType().ElemSize()); !t.transposed {
		pitch = b.Binary(parallel.OpSub, address(1), address(0))
	}
	for g := range t.down {
		if even = rewrite.And(b, even, t.part(t.op.Addr(), g).holds); g > 0 {
			even = rewrite.And(b, even, b.ICmp(parallel.EQ, b.Binary(parallel.OpSub, address(g), address(g-1)), pitch))
		}
	}
	return pitch, even
}

func (t *tile) transfer(b *parallel.Builder, rows, columns, pitch *parallel.Value) []*parallel.Value {
	attrs, sides := parallel.Attrs{Lanes: []int{t.down, t.lanes}}, []*parallel.Value{rows, columns, pitch}
	if t.transposed {
		slices.Reverse(attrs.Lanes)
		sides = []*parallel.Value{columns, rows, t.lanePitch(b)}
	}
	start, elem, vectors := t.address(b, 0, 0), t.op.AccessType(), make([]*parallel.Value, t.down)
	if t.op.Code == parallel.OpStore {
		for g := range vectors {
			vectors[g] = t.vector(b, t.op.Stored(), g)
		}
		if t.transposed {
			vectors = interleave(b, vectors)
		}
		b.Op(parallel.OpWriteTile, attrs, nil, append([]*parallel.Value{start, rewrite.Concatenate(b, vectors)}, sides...)...)
		return nil
	}
	whole := b.Value(parallel.OpReadTile, attrs, elem.Vector(t.down*t.lanes), append([]*parallel.Value{start, parallel.Const(elem, 0)}, sides...)...)
	for g := range vectors {
		vectors[g] = rewrite.Subvector(b, whole, g*t.lanes, t.lanes)
	}
	if t.transposed {
		return deinterleave(b, vectors)
	}
	return vectors
}

// deinterleave takes n vectors that hold records of n fields, and returns a vector for each field.
// Each round separates the even elements from the odd.
func deinterleave(b *parallel.Builder, vectors []*parallel.Value) []*parallel.Value {
	n, lanes := len(vectors), vectors[0].Type.Lanes
	for range bits.TrailingZeros(uint(n)) {
		next := make([]*parallel.Value, n)
		for i := range next {
			pair, odd := 2*i%n, 2*i/n
			next[i] = b.Shuffle(vectors[pair], vectors[pair+1], lanes, func(lane int) int { return 2*lane + odd })
		}
		vectors = next
	}
	return vectors
}

// interleave is the inverse of deinterleave.
func interleave(b *parallel.Builder, vectors []*parallel.Value) []*parallel.Value {
	return interleaveWithin(b, vectors, vectors[0].Type.Lanes)
}

// interleaveWithin interleaves each run of so many lanes on its own. With as many vectors, that transposes squares.
func interleaveWithin(b *parallel.Builder, vectors []*parallel.Value, run int) []*parallel.Value {
	n, lanes := len(vectors), vectors[0].Type.Lanes
	for range bits.TrailingZeros(uint(n)) {
		next := make([]*parallel.Value, n)
		for i := range next {
			next[i] = b.Shuffle(vectors[i/2], vectors[i/2+n/2], lanes, func(lane int) int {
				return lane%2*lanes + lane - lane%run + (i%2*run+lane%run)/2
			})
		}
		vectors = next
	}
	return vectors
}
