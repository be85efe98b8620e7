package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

const (
	tripsAhead = 4
	// The processor runs far enough ahead by itself in a loop of fewer ops.
	shortTrip = 16
)

// lookAhead prefetches the rows that a loop will pick from a table by a list of indices, which no hardware foresees:
//
//	for (%k) { load %table[%list[%k]][threadIdx.x] }
//
// gains
//
//	prefetch %table[%list[min(%k + 4, last)]][threadIdx.x]
func lookAhead(u *unit) {
	a := parallel.Analyse(u.m, u.f, parallel.View{Lanes: u.vectoriserOptions().Width(), Together: true})
	for _, loop := range rewrite.Collect(u.f.Body, (*parallel.Op).IsLoop) {
		if outsideThreadLoops(loop) || rewrite.Size(loop.Body()) < shortTrip || loop.Body().Find((*parallel.Op).IsLoop) != nil {
			continue
		}
		counter, end := unitCount(loop)
		if counter == nil {
			continue
		}
		var bases []*parallel.Value
		for _, op := range slices.Collect(loop.Body().Ops()) {
			if op.Code != parallel.OpLoad || len(bases) == maxPrefetches {
				continue
			}
			addr := a.Of(op.Addr())
			base, _ := rewrite.StrippedOffset(op.Addr())
			if addr.Space != parallel.GlobalSpace || addr.Layout.IsDynamic || addr.Layout.Stride <= 0 || slices.Contains(bases, base) {
				continue
			}
			bases = append(bases, base)
			s := addressSlice{loop: loop, counter: counter}
			if !s.add(base, false) || !s.indirect {
				continue
			}
			b := parallel.Before(op)
			left := b.Binary(parallel.OpSub, rewrite.With(b, parallel.OpAdd, end, -1), counter)
			copies := parallel.Mapping{counter: b.Binary(parallel.OpAdd, counter, rewrite.With(b, parallel.OpUMin, left, tripsAhead))}
			for _, step := range s.ops {
				b.Clone(step, copies)
			}
			b.Op(parallel.OpPrefetch, parallel.Attrs{}, nil, copies[base])
			u.remark(op.Pos, diag.Optimised, "this load prefetches the row of a later trip")
		}
	}
}

// unitCount returns the counter of a loop that is sure to take every value up to end, or nil.
func unitCount(loop *parallel.Op) (counter, end *parallel.Value) {
	stops := func(op *parallel.Op) bool { return op.Effects().Has(parallel.Synchronises) }
	switch {
	case len(loop.Regions()) > 1 || loop.Body().Find(stops) != nil:
	case loop.Code == parallel.OpFor && loop.Step().IsInt(1):
		return loop.Counter(), loop.Upper()
	case loop.Code == parallel.OpWhile:
		if c, ok := findCount(loop); ok && c.test.Arg(0).Def().Arg(1).IsInt(1) {
			// A while makes its first trip whatever the bound is.
			first, b := loop.Inits()[c.index], parallel.Before(loop)
			return loop.Carried()[c.index], b.Binary(parallel.OpSMax, c.test.Arg(1), rewrite.With(b, parallel.OpAdd, first, 1))
		}
	}
	return nil, nil
}

// addressSlice is the ops of one trip that make an address from the counter, through one level of loads.
type addressSlice struct {
	loop     *parallel.Op
	counter  *parallel.Value
	ops      []*parallel.Op // operands first
	indirect bool
}

func (s *addressSlice) add(v *parallel.Value, underLoad bool) bool {
	const mostOps = 24
	op := v.Def()
	switch {
	case v == s.counter:
		s.indirect = s.indirect || underLoad
		return true
	case !s.loop.Defines(v):
		return true
	case op == nil || len(s.ops) > mostOps || !op.IsPure() && (op.Code != parallel.OpLoad || op.Flags != 0 || underLoad):
		return false
	}
	for _, arg := range op.Args() {
		if !s.add(arg, underLoad || op.Code == parallel.OpLoad) {
			return false
		}
	}
	s.ops = append(s.ops, op)
	return true
}
