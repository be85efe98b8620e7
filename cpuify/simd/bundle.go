package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// maxFields is the longest stride, in elements, for which wide accesses beat gathers.
const maxFields = 8

// bundle is some loads, or some stores, of the fields of a small record, such as a float4. If the lanes' records are
// neighbours they become one wide access and shuffles, and otherwise fewer gathers or scatters.
type bundle struct {
	base      *parallel.Value
	fields    int64 // in a record
	scattered bool
	members   []*parallel.Op // in program order
	offsets   []int64        // of each, in elements from base
}

// findBundles maps the strided accesses of r to their bundles. Loads are all made at the first and stores at the
// last, so nothing that could conflict may come between them.
func (v *vectoriser) findBundles(r *parallel.Region) map[*parallel.Op]*bundle {
	found := map[*parallel.Op]*bundle{}
	var open []*bundle
	for op := range r.Ops() {
		if op.IsPure() || op.Code == parallel.OpPrefetch {
			continue
		}
		current := v.joinBundle(open, op)
		open = slices.DeleteFunc(open, func(other *bundle) bool { return other == current || v.mayConflict(op, other.members[0]) })
		if current != nil {
			found[op] = current
			open = append(open[max(len(open)-maxFields, 0):], current)
		}
	}
	for op, b := range found {
		// Gaps need masks, which are cheap with AVX-512 and for AVX2's loads.
		cheapMasks := v.opts.Machine.HasMaskRegisters() ||
			v.opts.Machine.Level == 3 && op.Code == parallel.OpLoad && op.AccessType().Bits >= 32
		used := int64(len(b.members))
		b.scattered = b.scattered || used < b.fields && (!cheapMasks || b.fields > 4*used)
		if b.scattered && (used == 1 || op.AccessType().Bits != 32) {
			delete(found, op)
		}
	}
	return found
}

// mayConflict reports whether an access could not be moved past op.
func (v *vectoriser) mayConflict(op, access *parallel.Op) bool {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore || op.Flags != 0 {
		return true
	}
	return (op.Code == parallel.OpStore || access.Code == parallel.OpStore) &&
		v.a.Of(op.Addr()).Pointer().MayAlias(v.a.Of(access.Addr()).Pointer())
}

// joinBundle adds op to one of the open bundles or to a new one, and returns that. It is nil if op is not strided.
func (v *vectoriser) joinBundle(open []*bundle, op *parallel.Op) *bundle {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore || op.Flags != 0 || !v.opts.enables(wideAccesses) ||
		v.tiled && isTransposed(v.a, op, v.loop) {
		return nil
	}
	layout, size := v.layout(op.Addr()), op.AccessType().ElemSize()
	base, bytes := rewrite.StrippedOffset(op.Addr())
	fields, offset := layout.Stride/size, bytes/size
	if v.patternOf(op) != scattered || bytes%size != 0 || op.AccessType().Class == parallel.Pointer {
		return nil
	}
	apart := layout.IsDynamic || layout.Swizzled || layout.Stride%size != 0 || fields < 2 || fields > maxFields
	if apart {
		fields = maxFields
	}
	for _, b := range open {
		first := b.members[0]
		if b.base == base && first.AccessType().Bits == op.AccessType().Bits && first.Code == op.Code &&
			first.Align == op.Align &&
			!slices.Contains(b.offsets, offset) && max(offset, slices.Max(b.offsets))-min(offset, slices.Min(b.offsets)) < fields {
			b.members, b.offsets = append(b.members, op), append(b.offsets, offset)
			return b
		}
	}
	return &bundle{base, fields, apart, []*parallel.Op{op}, []int64{offset}}
}

// bundled emits a whole bundle if op is the member at which that happens.
func (v *vectoriser) bundled(b *parallel.Builder, op *parallel.Op, all *bundle, m mask) {
	at := all.members[0]
	if op.Code == parallel.OpStore {
		at = all.members[len(all.members)-1]
	}
	if op != at {
		return
	}
	if all.scattered {
		v.remarkIfScattered(op)
	} else {
		v.remark(op, diag.Optimised, "records of %d elements move as whole vectors, with shuffles", all.fields)
	}
	varies := v.a.Of(all.base).Varies
	for _, member := range all.members {
		if op.Code == parallel.OpStore {
			varies |= v.a.Of(member.Stored()).Varies
		}
	}
	loaded := make([][]*parallel.Value, v.groups())
	for g := range v.leaders(varies) {
		active := v.needing(b, m, g, varies)
		if w := (wideAccess{v, all, g, active.on}); all.scattered {
			loaded[g] = active.ifAny(b, w.resultTypes(), w.piecemeal)
		} else {
			loaded[g] = checked(b, v.part(all.base, g).holds, w.whole, w.piecemeal)
		}
	}
	for i, member := range all.members {
		if op.Code == parallel.OpLoad {
			v.define(member.Result(), func(g int) part { return part{vector: loaded[g][i]} })
		}
	}
}

// wideAccess is one group's share of a bundle.
type wideAccess struct {
	*vectoriser
	*bundle
	group int
	on    *parallel.Value
}

func (w wideAccess) resultTypes() []parallel.Type {
	var types []parallel.Type
	for _, member := range w.members {
		for _, result := range member.Results() {
			types = append(types, result.Type.Vector(w.lanes))
		}
	}
	return types
}

// whole moves the records as one vector, with the gaps and the inactive lanes masked off.
func (w wideAccess) whole(b *parallel.Builder) []*parallel.Value {
	first, fields, lowest := w.members[0], int(w.fields), slices.Min(w.offsets)
	elem, length := first.AccessType(), fields*w.lanes
	start := b.Offset(w.part(w.base, w.group).base, rewrite.Int64(lowest), elem.ElemSize())
	memberAt := func(element int) int { return slices.Index(w.offsets, lowest+int64(element%fields)) }
	var wideMask *parallel.Value
	if on := w.on; on != nil || len(w.members) < fields {
		if on == nil {
			on = parallel.ConstInt(parallel.I1.Vector(w.lanes), -1)
		}
		wideMask = b.Shuffle(on, parallel.Const(on.Type, 0), length, func(element int) int {
			if memberAt(element) < 0 {
				return w.lanes
			}
			return element / fields
		})
	}
	var values []*parallel.Value
	if first.Code == parallel.OpStore {
		for _, member := range w.members {
			values = append(values, b.Convert(parallel.OpBitcast, w.vector(b, member.Stored(), w.group), elem.Vector(w.lanes)))
		}
		joined := rewrite.Concatenate(b, values)
		maskedStore(b, first.Attrs, start, b.Shuffle(joined, joined, length, func(element int) int {
			return max(memberAt(element), 0)*w.lanes + element/fields
		}), wideMask)
		return nil
	}
	records := maskedLoad(b, first.Attrs, elem.Vector(length), start, wideMask)
	for i, member := range w.members {
		field := b.Shuffle(records, records, w.lanes, func(lane int) int { return lane*fields + int(w.offsets[i]-lowest) })
		values = append(values, b.Convert(parallel.OpBitcast, field, member.Result().Type.Vector(w.lanes)))
	}
	return values
}

// piecemeal gathers or scatters the fields, two at a time where they are 32-bit neighbours.
func (w wideAccess) piecemeal(b *parallel.Builder) []*parallel.Value {
	values := make([]*parallel.Value, len(w.members))
	order := slices.Sorted(slices.Values(w.offsets))
	for len(order) > 0 {
		piece := []int{slices.Index(w.offsets, order[0])}
		if next := slices.Index(w.offsets, order[0]+1); next >= 0 && w.members[next].AccessType().Bits == 32 {
			piece = append(piece, next)
		}
		w.piece(b, piece, values)
		order = order[len(piece):]
	}
	if w.members[0].Code == parallel.OpStore {
		return nil
	}
	return values
}

// piece moves some neighbouring members as one integer, and puts what it loads in values.
func (w wideAccess) piece(b *parallel.Builder, members []int, values []*parallel.Value) {
	first, n := w.members[members[0]], len(members)
	elem, attrs := first.AccessType(), first.Attrs
	if attrs.Align == 0 && n > 1 {
		attrs.Align = elem.ElemSize()
	}
	whole := parallel.Int(n * elem.Bits).Vector(w.lanes)
	addr := b.Offset(w.vector(b, w.base, w.group), rewrite.Int64(w.offsets[members[0]]), elem.ElemSize())
	if first.Code == parallel.OpStore {
		stored := func(i int) *parallel.Value {
			return b.Convert(parallel.OpBitcast, w.vector(b, w.members[members[i]].Stored(), w.group), elem.Vector(w.lanes))
		}
		zipped := b.Shuffle(stored(0), stored(n-1), n*w.lanes, func(element int) int { return element%n*w.lanes + element/n })
		maskedStore(b, attrs, addr, b.Convert(parallel.OpBitcast, zipped, whole), w.on)
		return
	}
	zipped := b.Convert(parallel.OpBitcast, maskedLoad(b, attrs, whole, addr, w.on), elem.Vector(n*w.lanes))
	for i, member := range members {
		field := b.Shuffle(zipped, zipped, w.lanes, func(lane int) int { return lane*n + i })
		values[member] = b.Convert(parallel.OpBitcast, field, w.members[member].Result().Type.Vector(w.lanes))
	}
}
