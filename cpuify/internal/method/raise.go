package method

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// RaiseLoops turns a while that counts up by a constant to a bound that is the same for all threads into a for:
//
//	while %lo (%i) { A; %next = add nsw %i, 4; condition %next < %hi, %next }
//
// becomes
//
//	for %lo, max(%hi, %lo + 1), 4 (%i) { A }
func RaiseLoops(u *pass.Unit) {
	u.RequireRotated()
	a := u.Analyse()
	var counted []*parallel.Op
	for _, loop := range u.Func.Body.Collect(parallel.Is(parallel.OpWhile)) {
		if c, ok := facts.SoleCount(loop); ok && c.IsLikeFor() && len(loop.Results()[c.Index()].Uses()) == 0 && a.Control(loop).Varies == 0 {
			counted = append(counted, loop)
		}
	}
	for _, loop := range counted {
		raise(loop)
	}
}

func raise(loop *parallel.Op) {
	c, _ := facts.SoleCount(loop) // afresh, since raising an outer loop replaces its values
	b, index := parallel.Before(loop), c.Index()
	without := func(values []*parallel.Value) []*parallel.Value {
		return slices.Delete(slices.Clone(values), index, index+1)
	}
	upper := b.Binary(parallel.OpSMax, c.Bound, rewrite.With(b, parallel.OpAdd, c.First, 1))
	raised := b.For(c.First, upper, c.Step, without(loop.Inits()),
		func(b *parallel.Builder, counter *parallel.Value, carried []*parallel.Value) []*parallel.Value {
			return without(b.Inline(loop.Body(), slices.Insert(slices.Clone(carried), index, counter)...)[1:])
		})
	loop.ReplaceWith(slices.Insert(slices.Clone(raised.Results()), index, parallel.Undef(c.First.Type))...)
}
