package simd

import (
	"fmt"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// pattern is the way in which a group's addresses lie in memory.
type pattern int

const (
	scattered  pattern = iota
	single             // all one address
	contiguous         // in order
	reversed
	swizzled // contiguous once the lane numbers are xored
)

func (v *vectoriser) patternOf(op *parallel.Op) pattern {
	layout, size := v.layout(op.Addr()), op.AccessType().ElemSize()
	switch {
	case layout.IsDynamic:
	case layout.Swizzled && layout.Stride == size:
		return swizzled
	case layout.Swizzled:
	case layout.Stride == 0:
		return single
	case layout.Stride == size:
		return contiguous
	case layout.Stride == -size:
		return reversed
	}
	return scattered
}

func (v *vectoriser) load(b *parallel.Builder, op *parallel.Op, m mask) {
	result := op.Result()
	if t := v.tileOf(op, m); t != nil {
		rows := t.emit(b)
		v.define(result, func(g int) part { return part{vector: rows[g]} })
		return
	}
	v.remarkIfScattered(op)
	v.define(result, func(g int) part {
		active := v.activeLanes(b, m, g, v.a.Of(result).Varies)
		if v.layout(result).IsUniform() {
			return part{base: v.loadScalar(b, op, g, active)}
		}
		return part{vector: v.loadGroup(b, op, g, active)}
	})
}

func (v *vectoriser) loadScalar(b *parallel.Builder, op *parallel.Op, g int, active lanes) *parallel.Value {
	t := op.AccessType()
	return active.ifAny(b, []parallel.Type{t}, func(b *parallel.Builder) []*parallel.Value {
		return []*parallel.Value{b.Value(parallel.OpLoad, op.Attrs, t, v.part(op.Addr(), g).base)}
	})[0]
}

func (v *vectoriser) loadGroup(b *parallel.Builder, op *parallel.Op, g int, active lanes) *parallel.Value {
	t, addr, pattern := op.AccessType().Vector(v.lanes), v.part(op.Addr(), g), v.patternOf(op)
	plain := func(b *parallel.Builder) []*parallel.Value {
		return []*parallel.Value{maskedLoad(b, op.Attrs, t, v.vector(b, op.Addr(), g), active.on)}
	}
	lookedUp := func(b *parallel.Builder) []*parallel.Value {
		// A gather takes as long with no lane on.
		return active.ifAny(b, []parallel.Type{t}, func(b *parallel.Builder) []*parallel.Value {
			return gather{v, op.Addr(), []*parallel.Op{op}, []int64{0}, g, active.on}.emit(b, plain)
		})
	}
	if pattern == scattered {
		return lookedUp(b)[0]
	}
	general, table := plain, v.surveyor().lookupBytes(op)
	if addr.holds != nil && v.breaksAtEdges(op.Addr(), maxEdgeDepth) && (table > 0 || pattern == single && v.crossesRows()) {
		general = lookedUp
	}
	if last := general; v.triesTwoRuns(op) && (table == 0 || table > int64(2*v.opts.Machine.PermutedBytes())) {
		general = func(b *parallel.Builder) []*parallel.Value { return v.inTwoRuns(b, op, g, active.on, last) }
	}
	return checked(b, addr.holds, func(b *parallel.Builder) []*parallel.Value {
		if pattern == single {
			return []*parallel.Value{b.Splat(v.loadScalar(b, op, g, active), v.lanes)}
		}
		start, reorder := v.inMemoryOrder(b, op, addr)
		return []*parallel.Value{reorder(maskedLoad(b, op.Attrs, t, start, reorder(active.on)))}
	}, general)[0]
}

func (v *vectoriser) store(b *parallel.Builder, op *parallel.Op, m mask) {
	if t := v.tileOf(op, m); t != nil {
		t.emit(b)
		return
	}
	v.remarkIfScattered(op)
	varies := v.a.Of(op.Addr()).Varies | v.a.Of(op.Stored()).Varies
	for g := range v.leaders(varies) {
		v.storeGroup(b, op, g, v.activeLanes(b, m, g, varies))
	}
}

func (v *vectoriser) storeGroup(b *parallel.Builder, op *parallel.Op, g int, active lanes) {
	addr, pattern := v.part(op.Addr(), g), v.patternOf(op)
	scatter := func(b *parallel.Builder) []*parallel.Value {
		maskedStore(b, op.Attrs, v.vector(b, op.Addr(), g), v.vector(b, op.Stored(), g), active.on)
		return nil
	}
	if pattern == scattered {
		active.ifAny(b, nil, scatter)
		return
	}
	general := scatter
	if v.triesTwoRuns(op) {
		general = func(b *parallel.Builder) []*parallel.Value { return v.inTwoRuns(b, op, g, active.on, scatter) }
	}
	checked(b, addr.holds, func(b *parallel.Builder) []*parallel.Value {
		if pattern == single {
			return active.ifAny(b, nil, func(b *parallel.Builder) []*parallel.Value {
				last := v.laneReader(b, op.Stored(), g, 0)(b, v.lastLane(b, active.on))
				b.Op(parallel.OpStore, op.Attrs, nil, addr.base, last)
				return nil
			})
		}
		start, reorder := v.inMemoryOrder(b, op, addr)
		maskedStore(b, op.Attrs, start, reorder(v.vector(b, op.Stored(), g)), reorder(active.on))
		return nil
	}, general)
}

// inMemoryOrder returns the lowest of a group's addresses, and a function that takes a vector or mask from the order
// of the lanes to that of memory, and back.
func (v *vectoriser) inMemoryOrder(b *parallel.Builder, op *parallel.Op, addr part) (*parallel.Value, func(*parallel.Value) *parallel.Value) {
	pattern, start := v.patternOf(op), addr.base
	if pattern == reversed {
		start = b.Offset(start, rewrite.Int64(int64(1-v.lanes)), op.AccessType().ElemSize())
	}
	return start, func(x *parallel.Value) *parallel.Value {
		switch {
		case x == nil || pattern == contiguous:
			return x
		case pattern == reversed:
			return b.Shuffle(x, x, v.lanes, func(lane int) int { return v.lanes - 1 - lane })
		}
		t := parallel.I32.Vector(v.lanes)
		from := b.Binary(parallel.OpXor, b.Iota(t), b.Splat(addr.swizzle, v.lanes))
		if x.Type.Elem() == parallel.I1 {
			return b.ICmp(parallel.SLT, b.Permute(b.Convert(parallel.OpSExt, x, t), from), parallel.Const(t, 0))
		}
		return b.Permute(x, from)
	}
}

// lastLane returns the number of the highest lane that is on.
func (v *vectoriser) lastLane(b *parallel.Builder, on *parallel.Value) *parallel.Value {
	if on == nil {
		return rewrite.Int32(v.lanes - 1)
	}
	return b.Binary(parallel.OpSub, rewrite.Int32(31), b.Math(parallel.CLZ, maskBits(b, on)))
}

// checked emits the fast code if an address has its usual layout, and otherwise the general code.
func checked(b *parallel.Builder, holds *parallel.Value, fast, general func(*parallel.Builder) []*parallel.Value) []*parallel.Value {
	if holds == nil {
		return fast(b)
	}
	op := b.If(holds, fast, general)
	op.Flags = parallel.Likely
	return op.Results()
}

func maskedLoad(b *parallel.Builder, attrs parallel.Attrs, t parallel.Type, addr, on *parallel.Value) *parallel.Value {
	if on == nil {
		return b.Value(parallel.OpLoad, attrs, t, addr)
	}
	return b.Value(parallel.OpLoad, attrs, t, addr, on)
}

func maskedStore(b *parallel.Builder, attrs parallel.Attrs, addr, x, on *parallel.Value) {
	if store := b.Op(parallel.OpStore, attrs, nil, addr, x); on != nil {
		store.AddArg(on)
	}
}

func (v *vectoriser) remarkIfScattered(op *parallel.Op) {
	topic := diag.Gather
	if op.Code == parallel.OpStore {
		topic = diag.Scatter
	}
	if v.patternOf(op) == scattered && v.opts.Remark != nil && (topic == diag.Scatter || v.lanes < minTileRows || !v.surveyor().isTableLookup(op)) {
		v.remark(op, topic, "%s: %s", topic, v.whyScattered(op))
	}
}

func (v *vectoriser) whyScattered(op *parallel.Op) string {
	if layout := v.layout(op.Addr()); !layout.IsDynamic {
		return fmt.Sprintf("neighbouring threads are %d bytes apart", layout.Stride)
	}
	// Follow the address back to where its lanes stopped being evenly spaced.
	cause := op.Addr()
	for def := cause.Def(); def != nil && def.IsPure(); def = cause.Def() {
		i := slices.IndexFunc(def.Args(), func(arg *parallel.Value) bool { return v.layout(arg).IsDynamic })
		if i < 0 {
			return fmt.Sprintf("the %s at line %d leaves no constant distance between neighbouring threads", def.Code, def.Pos.Line)
		}
		cause = def.Arg(i)
	}
	if def := cause.Def(); def != nil && len(def.Regions()) == 0 {
		return fmt.Sprintf("the address depends on what each thread gets from the %s at line %d", def.Code, def.Pos.Line)
	}
	return "the address depends on the path that each thread took"
}

// dropPrefetches removes those that are for whole vectors from code that runs a thread at a time.
func dropPrefetches(whole *parallel.Analysis, loop *parallel.Op) {
	for _, op := range loop.Body().Collect(parallel.Is(parallel.OpPrefetch)) {
		if !whole.Of(op.Addr()).Layout.IsDynamic {
			op.Erase()
		}
	}
}

// prefetch fetches each cache line of a step once, whichever lanes are on.
func (v *vectoriser) prefetch(b *parallel.Builder, op *parallel.Op) {
	addr := v.a.Of(op.Addr())
	if addr.Layout.IsDynamic {
		return
	}
	bytes := addr.Layout.Stride * int64(v.lanes)
	if v.lanes == 1 {
		bytes = target.CacheLine
	}
	for g := range v.leaders(addr.Varies) {
		for at := int64(0); at < min(bytes, 8*target.CacheLine) && int64(g%v.across)*bytes%target.CacheLine == 0; at += target.CacheLine {
			b.Op(op.Code, op.Attrs, nil, b.Offset(v.part(op.Addr(), g).base, rewrite.Int64(at), 1))
		}
	}
}
