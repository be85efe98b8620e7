package barrier

import (
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// NeedsNoWarps reports whether a kernel with no warp ops does the same however its threads are put into warps: either it
// has no Exchanges, or each lane keeps to its own element or row of those arrays, as in a[x * n + y] += 1. That holds for
// the launches that have the pitches which it returns. It errs by saying no.
func NeedsNoWarps(a *parallel.Analysis, f *parallel.Func) (pitches []parallel.Pitch, ok bool) {
	order, byObject := groupAccesses(a, AllExchanges(a, f))
	for _, o := range order {
		base, size, ok := oneElement(byObject[o])
		if !ok || o.isVague() && len(order) > 1 {
			return nil, false
		}
		subscripts, ok := subscriptsInWarp(a, f, base)
		if ok {
			pitches, ok = pitchesOf(f, subscripts, size, pitches)
		}
		if !ok {
			return nil, false
		}
	}
	return pitches, true
}

// BlockOrder returns the axes of the grid along which a block may read what an earlier row or plane has written. Along the
// others each block keeps to its own elements, in the launches that have the pitches. It errs by more axes.
func BlockOrder(a *parallel.Analysis, f *parallel.Func) (axes parallel.AxisSet, pitches []parallel.Pitch) {
	const either = parallel.AlongY | parallel.AlongZ
	order, byObject := groupAccesses(a, f.ThreadLoops())
	for _, o := range order {
		if o.space == parallel.SharedSpace {
			continue
		}
		if o.isVague() && len(order) > 1 {
			return either, nil
		}
		if !orderMatters(o, byObject[o]) {
			continue
		}
		base, size, ok := oneElement(byObject[o])
		var subscripts []subscript
		if ok {
			subscripts, ok = subscriptsInGrid(f, base, byObject[o])
		}
		if ok {
			pitches, ok = pitchesOf(f, subscripts, size, pitches)
		}
		if !ok {
			return either, nil
		}
		for _, axis := range parallel.Axes[1:] {
			if !slices.ContainsFunc(subscripts, func(s subscript) bool { return s.index.IsIndex(parallel.OpBlockIdx, axis) }) {
				axes |= 1 << axis.Axis()
			}
		}
	}
	for i := range pitches {
		pitches[i].ForOrder = true
	}
	return axes, pitches
}

// isVague reports whether o may be any object in its space.
func (o object) isVague() bool { return o == object{space: o.space} }

// oneElement returns the address from which all the accesses are constant distances, and how many bytes they span.
func oneElement(accesses []laneAccess) (base *parallel.Value, size int64, ok bool) {
	base, first := facts.BaseOf(accesses[0].addr)
	end := first
	for _, x := range accesses {
		other, offset := facts.BaseOf(x.addr)
		if other != base || x.size == 0 {
			return nil, 0, false
		}
		first, end = min(first, offset), max(end, offset+x.size)
	}
	return base, end - first, true
}
