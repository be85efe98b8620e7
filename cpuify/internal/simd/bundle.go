package simd

import (
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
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
	few       bool           // whether the lanes are likely to want only a few records
	members   []*parallel.Op // in program order
	offsets   []int64        // of each, in elements from base
}

// findBundles maps the strided accesses of r to their bundles. Loads are all made at the first and stores at the
// last, so nothing that could conflict may come between them.
func (v *vectoriser) findBundles(r *parallel.Region) map[*parallel.Op]*bundle {
	found := map[*parallel.Op]*bundle{}
	var open []*bundle
	for op := range r.Ops() {
		if op.IsPure() || op.Code == parallel.OpPrefetch || op.Code == parallel.OpCount {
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
		used := int64(len(b.members))
		b.scattered = b.scattered || used < b.fields && (!v.masksAreCheap(op) || b.fields > 4*used)
		if b.scattered && used == 1 {
			delete(found, op)
		}
	}
	return found
}

// masksAreCheap reports whether an access like op can afford a mask, as it needs to skip the gaps in a record.
func (v *vectoriser) masksAreCheap(op *parallel.Op) bool {
	return v.opts.Machine.HasMaskRegisters() || v.opts.Machine.Level == 3 && op.Code == parallel.OpLoad && op.AccessType().Bits >= 32
}

// mayConflict reports whether an access could not be moved past op.
func (v *vectoriser) mayConflict(op, access *parallel.Op) bool {
	if op.Code == parallel.OpIf {
		inArm := func(inner *parallel.Op) bool {
			return !inner.IsPure() && !inner.IsTerminator() && inner.Code != parallel.OpIf && v.mayConflict(inner, access)
		}
		return op.Then().Find(inArm) != nil || op.Else().Find(inArm) != nil
	}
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
	base, bytes := facts.BaseOf(op.Addr())
	fields, offset := layout.Stride/size, bytes/size
	if v.patternOf(op) != scattered || bytes%size != 0 || op.AccessType().Class == parallel.Pointer {
		return nil
	}
	apart := layout.IsDynamic || layout.Swizzled || layout.Stride%size != 0 || fields < 2 || fields > maxFields
	few := v.surveyor().suitsWaterfall(op)
	if few {
		fields = maxRecordFields
	} else if apart {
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
	return &bundle{base, fields, apart, few, []*parallel.Op{op}, []int64{offset}}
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
	groups := slices.Collect(v.leaders(varies))
	eachGroup := func(b *parallel.Builder) (loaded []*parallel.Value) {
		for _, g := range groups {
			active := v.activeLanes(b, m, g, varies)
			if w := (wideAccess{v, all, g, active.on}); all.scattered {
				loaded = append(loaded, active.ifAny(b, w.resultTypes(), w.apart)...)
			} else {
				loaded = append(loaded, checked(b, v.part(all.base, g).holds, w.whole, w.piecemeal)...)
			}
		}
		return loaded
	}
	var loaded []*parallel.Value
	if all.few && !v.isRare(all.base) && fitsWaterfall(len(groups)*v.lanes) {
		loaded = v.loadByWaterfall(b, all, groups, m, eachGroup)
	} else {
		loaded = eachGroup(b)
	}
	for i, member := range all.members {
		if op.Code == parallel.OpLoad {
			v.define(member.Result(), func(g int) part { return part{vector: loaded[slices.Index(groups, g)*len(all.members)+i]} })
		}
	}
}
