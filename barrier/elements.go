package barrier

import (
	"cmp"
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
		if !ok || !differsInRow(f, subscripts, size) {
			return nil, false
		}
		more, ok := pitchesOf(f, subscripts, size)
		if !ok {
			return nil, false
		}
		pitches = append(pitches, slices.DeleteFunc(more, func(p parallel.Pitch) bool { return slices.Contains(pitches, p) })...)
	}
	return pitches, true
}

// NeedsNoBlockOrder reports whether no block can be reading what another has written. It errs by saying no.
func NeedsNoBlockOrder(a *parallel.Analysis, f *parallel.Func) bool {
	order, byObject := groupAccesses(a, f.ThreadLoops())
	return !slices.ContainsFunc(order, func(o object) bool {
		return o.space != parallel.SharedSpace && (o.isVague() && len(order) > 1 || orderMatters(o, byObject[o]))
	})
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

// subscript is a value that moves an address by a constant, times some pitches that only the launch knows.
type subscript struct {
	index   *parallel.Value // a thread's or block's index, or a value that is uniform but changes in a loop
	factor  int64
	pitches []*parallel.Value
}

// subscriptsInWarp takes an address apart into the indices that differ in a warp, and what changes in the thread's loops.
// It fails if the address has any other term, or lacks one of those indices.
func subscriptsInWarp(a *parallel.Analysis, f *parallel.Func, addr *parallel.Value) ([]subscript, bool) {
	const depth = 6
	subscripts, ok := split(a, subscript{addr, 1, nil}, depth)
	block := f.Kernel.Block
	for axis, kind := range parallel.Axes {
		isRead := f.Body.Find(func(op *parallel.Op) bool { return op.Code == parallel.OpThreadIdx && op.Kind == kind }) != nil
		isAxis := func(s subscript) bool { return s.index.IsIndex(parallel.OpThreadIdx, kind) }
		if inWarp := (isRead || block[axis] > 1) && (axis == 0 || max(block[0], 1)%parallel.WarpSize != 0); inWarp {
			ok = ok && slices.ContainsFunc(subscripts, isAxis)
		} else {
			subscripts = slices.DeleteFunc(subscripts, isAxis)
		}
	}
	return subscripts, ok
}

// differsInRow reports whether subscripts with the same pitches tell elements apart: each must step over all that the
// lesser ones reach. The least one's whole step is taken, by an element or by the rows within it.
func differsInRow(f *parallel.Func, subscripts []subscript, size int64) bool {
	for i, s := range subscripts {
		least, reach := s.step(), 0.0
		for j, other := range subscripts {
			if i == j || !slices.Equal(s.pitches, other.pitches) || other.step() > s.step() {
				continue
			}
			if other.extent(f) <= 0 {
				return false
			}
			least, reach = min(least, other.step()), reach+float64(other.step())*float64(other.extent(f)-1)
		}
		if least < size || float64(s.step()-least) < reach || !s.isThread() && !staysInRow(s, subscripts) {
			return false
		}
	}
	return true
}

// extent returns how many values the index takes at most, or 0 if that is not known.
func (s subscript) extent(f *parallel.Func) int64 {
	if s.isThread() {
		return int64(cmp.Or(f.Kernel.Block[s.index.Def().Kind.Axis()], parallel.MaxBlockThreads))
	}
	extent, _ := countsBelow(s.index).Int()
	return extent
}

func (s subscript) step() int64 { return max(s.factor, -s.factor) }

func (s subscript) isThread() bool { return s.index.DefinedBy(parallel.OpThreadIdx) != nil }

// staysInRow reports whether a subscript that changes in a loop ends before each pitch that parts the threads.
func staysInRow(s subscript, all []subscript) bool {
	bound := countsBelow(s.index)
	return len(s.pitches) == 0 && !bound.IsUndef() && !slices.ContainsFunc(all, func(row subscript) bool {
		return len(row.pitches) > 0 && (row.step() < s.step() || !slices.ContainsFunc(row.pitches, bound.Same))
	})
}

// countsBelow returns the bound of a loop's counter that rises from zero, or else undef.
func countsBelow(v *parallel.Value) *parallel.Value {
	if !v.IsLiteral() && v.Def() == nil && v.Region().Owner() != nil {
		loop := v.Region().Owner()
		if loop.Code == parallel.OpFor && v == loop.Counter() && loop.Lower().IsInt(0) {
			if raised := loop.Upper().DefinedBy(parallel.OpSMax); raised != nil && raised.Arg(1).IsInt(1) {
				return facts.Unextended(raised.Arg(0))
			}
			return facts.Unextended(loop.Upper())
		}
		c, counts := facts.SoleCount(loop)
		rises := c.Predicate == parallel.SLT || c.Predicate == parallel.ULT || c.Predicate == parallel.NE
		if counts && c.Counter == v && c.AfterStep && rises && c.First.IsInt(0) && c.Step.IsInt(1) {
			return facts.Unextended(c.Bound)
		}
	}
	return parallel.Undef(v.Type)
}

// split takes a subscript apart, and leaves out what is fixed while the threads of a block run.
func split(a *parallel.Analysis, whole subscript, depth int) (parts []subscript, ok bool) {
	isFixed := func(v *parallel.Value) bool {
		return facts.IsBlockConstant(v) || a.Uniform(v) && v.Def() != nil && v.Def().OutermostLoop(nil) == nil
	}
	for _, term := range facts.TermsOf(whole.index) {
		s := subscript{term.Value, whole.factor * term.Factor, whole.pitches}
		switch product := s.index.DefinedBy(parallel.OpMul); {
		case isFixed(s.index):
		case depth > 0 && product != nil && slices.ContainsFunc(product.Args(), isFixed):
			pitch := slices.IndexFunc(product.Args(), isFixed)
			s.index, s.pitches = product.Arg(1-pitch), slices.Concat(s.pitches, factorsOf(product.Arg(pitch)))
			inner, ok := split(a, s, depth-1)
			if !ok {
				return nil, false
			}
			parts = append(parts, inner...)
		case a.Uniform(s.index) || s.isThread():
			parts = append(parts, s)
		default:
			return nil, false
		}
	}
	return parts, true
}

// factorsOf takes a product of a few values apart.
func factorsOf(v *parallel.Value) []*parallel.Value {
	v = facts.Unextended(v)
	if op := v.DefinedBy(parallel.OpMul); op != nil && op.Arg(1).DefinedBy(parallel.OpMul) == nil {
		return append(factorsOf(op.Arg(0)), facts.Unextended(op.Arg(1)))
	}
	return []*parallel.Value{v}
}
