package simd

import (
	"math"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// A gather takes more than a cycle for each lane. If the lanes' addresses lie close together, it is quicker to load
// all the memory around them and pick from that in registers. That is known of a small table. Elsewhere it is tested
// for, since neighbouring threads often read near each other: in resampling, in merging, at the top of a tree.

const pageSize = 4096 // at least

// gather is one group's loads from scattered addresses: of one value, or of several fields of a record.
type gather struct {
	*vectoriser
	base    *parallel.Value // in the thread loop
	loads   []*parallel.Op  // of one size
	offsets []int64         // of each, in elements from base
	group   int
	on      *parallel.Value
}

// emit returns the vector of each load, and needs some lane to be on. Where it cannot pick them, it calls plain.
func (g gather) emit(b *parallel.Builder, plain func(*parallel.Builder) []*parallel.Value) []*parallel.Value {
	x, ok := splitAddress(g.a, g.base)
	if !ok || g.isRare(g.base) || g.lanes < minTileRows || !canPick(g.loads[0]) || x.scale%g.size() != 0 || !g.opts.enables(lookups) {
		return plain(b)
	}
	if t, ok := x.table(g.a, g.module, g.span(), g.opts); ok {
		g.remark(g.loads[0], diag.Optimised, "this table of %d bytes is looked up in registers", t.bytes)
		w := g.tableWindow(b, x, t)
		return checked(b, w.holds, func(b *parallel.Builder) []*parallel.Value { return g.pick(b, w) }, plain)
	}
	if g.triesNearby(x) {
		return g.nearby(b, x, plain)
	}
	return plain(b)
}

// nearby picks the lanes from memory near one of them, if they are all there.
func (g gather) nearby(b *parallel.Builder, x indexed, plain func(*parallel.Builder) []*parallel.Value) []*parallel.Value {
	// The test costs a fifth of a gather, so once it has failed many times in a row it is only made now and then.
	const patience, retry = 16, 64
	counter := g.missCounter(g.loads[0])
	misses := b.Load(parallel.I32, counter)
	b.Store(counter, rewrite.With(b, parallel.OpAdd, misses, 1))
	due := b.Binary(parallel.OpOr, b.ICmp(parallel.ULT, misses, rewrite.Int32(patience)),
		b.ICmp(parallel.EQ, rewrite.With(b, parallel.OpAnd, misses, retry-1), rewrite.Int32(0)))
	undefs := make([]*parallel.Value, len(g.loads))
	for i, load := range g.loads {
		undefs[i] = parallel.Undef(load.AccessType().Vector(g.lanes))
	}
	missed := rewrite.Yielding(append(undefs, parallel.Bool(false))...)
	tried := b.If(due, func(b *parallel.Builder) []*parallel.Value {
		w := g.nearbyWindow(b, x)
		return b.If(w.holds, func(b *parallel.Builder) []*parallel.Value {
			b.Store(counter, rewrite.Int32(0))
			return append(g.pick(b, w), parallel.Bool(true))
		}, missed).Results()
	}, missed).Results()
	return b.If(tried[len(undefs)], rewrite.Yielding(tried[:len(undefs)]...), plain).Results()
}

// missCounter returns the cell in which a worker keeps track of how often a quick way to make a load has failed.
func (v *vectoriser) missCounter(load *parallel.Op) *parallel.Value {
	if v.missCounters[load] == nil {
		top := v.loop
		for top.Outer() != nil {
			top = top.Outer()
		}
		b := parallel.Before(top)
		v.missCounters[load] = b.Private(4, 4)
		b.Store(v.missCounters[load], rewrite.Int32(0))
	}
	return v.missCounters[load]
}

func canPick(load *parallel.Op) bool {
	t := load.AccessType()
	return load.Flags == 0 && load.Align == 0 && t.Class != parallel.Pointer && t.Bits <= 64
}

func (g gather) size() int64 { return g.loads[0].AccessType().ElemSize() }

// span returns the bytes from the start of the lowest field to the end of the highest.
func (g gather) span() int64 { return (slices.Max(g.offsets) - slices.Min(g.offsets) + 1) * g.size() }

// window is some memory that holds what the lanes want.
type window struct {
	holds      *parallel.Value // whether it does, and can be read; nil if that is certain
	bytes      int64
	wholeWords bool                                                  // whether each lane's lowest field starts a word
	start      *parallel.Value                                       // an i64
	places     func(b *parallel.Builder, unit int64) *parallel.Value // of the lanes' lowest fields in it
}

func (g gather) tableWindow(b *parallel.Builder, x indexed, t table) window {
	base := g.scalarAddress(b, x)
	w := window{bytes: max(int64(powerOfTwoAbove(int(t.bytes))), 4)}
	w.wholeWords = g.size() >= 4 || x.scale%4 == 0 && t.variable == nil
	start := base
	if t.variable != nil {
		start = b.Convert(parallel.OpPtrToInt, b.Value(parallel.OpAddr, parallel.Attrs{Symbol: t.variable.Name}, parallel.Ptr), parallel.I64)
	}
	if g.a.Of(g.base).Space != parallel.SharedSpace { // that has a margin
		w.holds = inOnePage(b, start, w.bytes)
	}
	w.start = start
	w.places = func(b *parallel.Builder, unit int64) *parallel.Value {
		return g.places(b, g.indices(b, x, parallel.I32), x.scale, b.Binary(parallel.OpSub, base, start), unit)
	}
	return w
}

// triesNearby reports whether a test for nearby lanes is likely to pay.
func (g gather) triesNearby(x indexed) bool {
	return canTestNearby(x, g.lanes, g.opts) && !g.opts.beyondBudget[g.loads[0]] && mayBeNear(g.a, x.index)
}

func canTestNearby(x indexed, lanes int, opts Options) bool {
	return opts.Machine.HasMaskRegisters() && lanes >= 8 && x.scale <= 4
}

// nearbyWindow takes the cache lines around the address of one active lane.
func (g gather) nearbyWindow(b *parallel.Builder, x indexed) window {
	w := window{bytes: 4 * target.CacheLine}
	if x.scale == 1 {
		w.bytes /= 2
	}
	t := parallel.Int(max(x.index.Type.Bits, 32))
	reach, indices := (w.bytes-target.CacheLine-g.span())/x.scale, g.indices(b, x, t)
	lane := rewrite.Int32(g.lanes / 2)
	if g.on != nil {
		lane = b.Math(parallel.CTZ, maskBits(b, g.on))
	}
	// In 64 bits, and within the range of the index, so that the distances from it do not wrap.
	lowest := b.Binary(parallel.OpSub, b.Convert(x.extend, b.Extract(indices, lane), parallel.I64), rewrite.Int64(reach/2))
	if t == parallel.I32 {
		least := int64(0)
		if x.extend == parallel.OpSExt {
			least = math.MinInt32
		}
		lowest = b.Binary(parallel.OpSMin, b.Binary(parallel.OpSMax, lowest, rewrite.Int64(least)), rewrite.Int64(least+math.MaxUint32-reach))
	}
	distances := b.Binary(parallel.OpSub, indices, b.Splat(b.Convert(parallel.OpTrunc, lowest, t), g.lanes))
	far := rewrite.And(b, g.on, b.ICmp(parallel.UGT, distances, parallel.ConstInt(distances.Type, reach)))
	first := b.Binary(parallel.OpAdd, g.scalarAddress(b, x), b.Binary(parallel.OpMul, lowest, rewrite.Int64(x.scale)))
	// Records that are whole words apart should start words of the window.
	kept := int64(-target.CacheLine)
	if w.wholeWords = x.scale%4 == 0; w.wholeWords {
		kept |= 3
	}
	start := rewrite.With(b, parallel.OpAnd, first, kept)
	w.holds = rewrite.And(b, b.Not(b.Reduce(parallel.Or, far)), inOnePage(b, start, w.bytes))
	w.start = start
	w.places = func(b *parallel.Builder, unit int64) *parallel.Value {
		narrow := b.Convert(parallel.OpTrunc, distances, parallel.I32.Vector(g.lanes))
		return g.places(b, narrow, x.scale, b.Binary(parallel.OpSub, first, start), unit)
	}
	return w
}

func inOnePage(b *parallel.Builder, start *parallel.Value, bytes int64) *parallel.Value {
	return b.ICmp(parallel.ULE, b.Binary(parallel.OpAnd, start, rewrite.Int64(pageSize-1)), rewrite.Int64(pageSize-bytes))
}

// scalarAddress returns, as an i64, the lowest field's address for an index of zero.
func (g gather) scalarAddress(b *parallel.Builder, x indexed) *parallel.Value {
	return b.Convert(parallel.OpPtrToInt, b.Offset(g.uniformPart(b, x, g.group), rewrite.Int64(slices.Min(g.offsets)), g.size()), parallel.I64)
}

func (g gather) indices(b *parallel.Builder, x indexed, t parallel.Type) *parallel.Value {
	indices := g.vector(b, x.index, g.group)
	if t.Bits < x.index.Type.Bits {
		return b.Convert(parallel.OpTrunc, indices, t.Vector(g.lanes))
	}
	return b.Convert(x.extend, indices, t.Vector(g.lanes))
}

// places returns where indices lead, in units, if an index of zero leads so many bytes into the window.
func (g gather) places(b *parallel.Builder, indices *parallel.Value, scale int64, skipped *parallel.Value, unit int64) *parallel.Value {
	scaled := b.Binary(parallel.OpMul, indices, parallel.ConstInt(indices.Type, scale/unit))
	first := b.Binary(parallel.OpUDiv, skipped, rewrite.Int64(unit))
	return b.Binary(parallel.OpAdd, scaled, b.Splat(b.Convert(parallel.OpTrunc, first, parallel.I32), g.lanes))
}

// pick loads the window as 32-bit words, which are what the machines can permute, and gives each lane its bytes.
func (g gather) pick(b *parallel.Builder, w window) []*parallel.Value {
	start := b.Convert(parallel.OpIntToPtr, w.start, parallel.Ptr)
	words := b.Value(parallel.OpLoad, parallel.Attrs{Flags: parallel.Peeks, Align: 1}, parallel.I32.Vector(int(w.bytes/4)), start)
	unit := int64(1)
	if w.wholeWords {
		unit = 4
	}
	lowest, integer := w.places(b, unit), parallel.Int(8*int(g.size())).Vector(g.lanes)
	var values []*parallel.Value
	for i, load := range g.loads {
		bytes := (g.offsets[i] - slices.Min(g.offsets)) * g.size()
		at, skipped := rewrite.With(b, parallel.OpAdd, lowest, bytes/unit), parallel.ConstInt(lowest.Type, bytes%unit*8)
		if !w.wholeWords {
			at, skipped = rewrite.With(b, parallel.OpLShr, at, 2), rewrite.With(b, parallel.OpShl, rewrite.With(b, parallel.OpAnd, at, 3), 3)
		}
		value := b.Binary(parallel.OpLShr, b.Permute(words, at), skipped)
		if value = resize(b, value, integer); g.size() == 8 {
			high := resize(b, b.Permute(words, rewrite.With(b, parallel.OpAdd, at, 1)), integer)
			value = b.Binary(parallel.OpOr, value, rewrite.With(b, parallel.OpShl, high, 32))
		}
		values = append(values, b.Convert(parallel.OpBitcast, value, load.AccessType().Vector(g.lanes)))
	}
	return values
}
