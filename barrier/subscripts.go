package barrier

import (
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// subscript is an index that counts from zero, and moves an address by a constant times some pitches that only the launch knows.
type subscript struct {
	index   *parallel.Value // a thread's or block's, or a loop's counter
	factor  int64
	pitches []*parallel.Value
	// It stays below extent, unless that is 0, times the dimensions in per. It also stays below each of bounds.
	extent int64
	per    parallel.Dims
	bounds []*parallel.Value
}

func (s subscript) step() int64 { return max(s.factor, -s.factor) }

// subscriptsInWarp takes an address apart into the indices that differ in a warp, and what changes in the thread's loops.
// It fails if the address has any other term, or lacks one of those indices.
func subscriptsInWarp(a *parallel.Analysis, f *parallel.Func, addr *parallel.Value) ([]subscript, bool) {
	subscripts, ok := subscripter{kernel: f, isIndex: a.Uniform, isFixed: func(v *parallel.Value) bool {
		return facts.IsBlockConstant(v) || a.Uniform(v) && v.Def() != nil && v.Def().OutermostLoop(nil) == nil
	}}.of(addr)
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

// subscriptsInGrid takes the address of some accesses apart into the indices of threads and blocks. A pair that counts the
// threads along the grid is one subscript. It fails if the address has any other term.
func subscriptsInGrid(f *parallel.Func, addr *parallel.Value, accesses []laneAccess) ([]subscript, bool) {
	r := subscripter{
		kernel:  f,
		isFixed: func(v *parallel.Value) bool { return facts.IsLaunchConstant(v) || v.DefinedBy(parallel.OpAddr) != nil },
		isIndex: func(v *parallel.Value) bool { return v.DefinedBy(parallel.OpBlockIdx) != nil },
	}
	exact := r
	exact.refusesFixed = true
	subscripts, ok := r.of(addr)
	subscripts = joinAlongGrid(f, subscripts)
	for _, c := range facts.Guards(accesses[0].op) {
		guardsAll := !slices.ContainsFunc(accesses, func(x laneAccess) bool { return !slices.Contains(facts.Guards(x.op), c) })
		if !guardsAll || c.Predicate != parallel.SLT && c.Predicate != parallel.ULT {
			continue
		}
		guarded, _ := exact.of(c.X)
		if guarded = joinAlongGrid(f, guarded); len(guarded) != 1 || guarded[0].factor != 1 || len(guarded[0].pitches) > 0 {
			continue
		}
		for i, s := range subscripts {
			if s.index.IsIndex(guarded[0].index.Def().Code, guarded[0].index.Def().Kind) && s.per == guarded[0].per && s.extent == guarded[0].extent {
				subscripts[i].bounds = append(s.bounds, facts.Unextended(c.Y))
			}
		}
	}
	return subscripts, ok
}

// joinAlongGrid makes one subscript of each blockIdx * blockDim + threadIdx.
func joinAlongGrid(f *parallel.Func, subscripts []subscript) (joined []subscript) {
	subscripts = slices.Clone(subscripts)
	for i, s := range subscripts {
		thread := s.index.DefinedBy(parallel.OpThreadIdx)
		if thread == nil {
			continue
		}
		isWidth := func(v *parallel.Value) bool { return v.IsIndex(parallel.OpBlockDim, thread.Kind) }
		block := slices.IndexFunc(subscripts, func(b subscript) bool {
			extra, nests := without(b.pitches, s.pitches)
			isTimesWidth := s.per == 0 && len(extra) == 0 || s.per != 0 && len(extra) == 1 && isWidth(extra[0])
			return b.index.IsIndex(parallel.OpBlockIdx, thread.Kind) && b.extent == 1 && b.per == parallel.GridDim(thread.Kind) &&
				nests && isTimesWidth && b.factor == s.factor*s.extent
		})
		if block >= 0 {
			s.index, s.per = subscripts[block].index, s.per|subscripts[block].per
			subscripts[i], subscripts[block].factor = s, 0
		}
	}
	return slices.DeleteFunc(subscripts, func(s subscript) bool { return s.factor == 0 })
}

// subscripter takes addresses apart, and leaves out what is fixed. The threads' indices are always subscripts.
type subscripter struct {
	kernel           *parallel.Func
	isFixed, isIndex func(*parallel.Value) bool
	refusesFixed     bool // but as pitches
}

// of fails if the address has any other term.
func (r subscripter) of(addr *parallel.Value) (parts []subscript, ok bool) {
	const depth = 6
	return r.split(subscript{index: addr, factor: 1}, depth)
}

func (r subscripter) split(whole subscript, depth int) (parts []subscript, ok bool) {
	for _, term := range facts.TermsOf(whole.index) {
		s := subscript{index: term.Value, factor: whole.factor * term.Factor, pitches: whole.pitches}
		switch product := s.index.DefinedBy(parallel.OpMul); {
		case r.isFixed(s.index):
			if r.refusesFixed {
				return nil, false
			}
		case depth > 0 && product != nil && slices.ContainsFunc(product.Args(), r.isFixed):
			pitch := slices.IndexFunc(product.Args(), r.isFixed)
			s.index, s.pitches = product.Arg(1-pitch), slices.Concat(s.pitches, factorsOf(product.Arg(pitch)))
			inner, ok := r.split(s, depth-1)
			if !ok {
				return nil, false
			}
			parts = append(parts, inner...)
		case s.index.DefinedBy(parallel.OpThreadIdx) != nil || r.isIndex(s.index):
			parts = append(parts, r.bounded(s))
		default:
			return nil, false
		}
	}
	return parts, true
}

// bounded adds what is known of how far an index goes.
func (r subscripter) bounded(s subscript) subscript {
	switch op, block := s.index.Def(), r.kernel.Kernel.Block; {
	case op != nil && op.Code == parallel.OpBlockIdx:
		s.extent, s.per = 1, parallel.GridDim(op.Kind)
	case op != nil && op.Code == parallel.OpThreadIdx && block[0] == 0:
		s.extent, s.per = 1, parallel.BlockDim(op.Kind)
	case op != nil && op.Code == parallel.OpThreadIdx:
		s.extent = int64(block[op.Kind.Axis()])
	default:
		if bound := countsBelow(s.index); bound != nil {
			s.extent, _ = bound.Int()
			s.extent, s.bounds = max(s.extent, 0), []*parallel.Value{bound}
		}
	}
	return s
}

// countsBelow returns the bound of a loop's counter that rises from zero, or else nil.
func countsBelow(v *parallel.Value) *parallel.Value {
	if v.IsLiteral() || v.Def() != nil || facts.IsParameter(v) {
		return nil
	}
	loop := v.Region().Owner()
	if facts.IsCounter(v) && loop.Lower().IsInt(0) {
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
	return nil
}

// factorsOf takes a product of a few values apart.
func factorsOf(v *parallel.Value) []*parallel.Value {
	v = facts.Unextended(v)
	if op := v.DefinedBy(parallel.OpMul); op != nil && op.Arg(1).DefinedBy(parallel.OpMul) == nil {
		return append(factorsOf(op.Arg(0)), facts.Unextended(op.Arg(1)))
	}
	return []*parallel.Value{v}
}

// without takes some values out of a list, and reports whether all were in it.
func without(list, some []*parallel.Value) ([]*parallel.Value, bool) {
	list = slices.Clone(list)
	for _, v := range some {
		i := slices.IndexFunc(list, v.Same)
		if i < 0 {
			return nil, false
		}
		list = slices.Delete(list, i, i+1)
	}
	return list, true
}
