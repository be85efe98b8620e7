package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// raiseLoops turns a while that counts up by a constant to a bound that is the same for all threads into a for:
//
//	while %lo (%i) { A; %next = add nsw %i, 4; condition %next < %hi, %next }
//
// becomes
//
//	for %lo, max(%hi, %lo + 1), 4 (%i) { A }
func raiseLoops(u *unit) {
	u.requireRotated()
	a := u.analyse()
	var counted []count
	for _, loop := range rewrite.Collect(u.f.Body, rewrite.Is(parallel.OpWhile)) {
		if c, ok := findCount(loop); ok && a.Control(loop).Varies == 0 {
			counted = append(counted, c)
		}
	}
	for _, c := range counted {
		c.raise()
	}
}

// count describes how a while counts.
type count struct {
	loop  *parallel.Op
	index int          // of the counter among the carried values
	test  *parallel.Op // compares the next count with the bound
}

func findCount(loop *parallel.Op) (count, bool) {
	test := loop.Body().Terminator().Cond().DefinedBy(parallel.OpICmp)
	if test == nil || loop.Defines(test.Arg(1)) {
		return count{}, false
	}
	index := slices.Index(loop.Body().Yielded(), test.Arg(0))
	add := test.Arg(0).DefinedBy(parallel.OpAdd)
	if index < 0 || add == nil || add.Arg(0) != loop.Carried()[index] || len(loop.Results()[index].Uses()) > 0 {
		return count{}, false
	}
	step, _ := add.Arg(1).Int()
	// A count that cannot overflow and stops on equality must be coming from below.
	return count{loop, index, test}, step > 0 && add.Flags.Has(parallel.NSW) && (test.Kind == parallel.SLT || test.Kind == parallel.NE)
}

func (c count) raise() {
	without := func(values []*parallel.Value) []*parallel.Value {
		return slices.Delete(slices.Clone(values), c.index, c.index+1)
	}
	b := parallel.Before(c.loop)
	lower, step := c.loop.Inits()[c.index], c.test.Arg(0).Def().Arg(1)
	upper := b.Binary(parallel.OpSMax, c.test.Arg(1), b.Binary(parallel.OpAdd, lower, parallel.Const(lower.Type, 1)))
	raised := b.For(lower, upper, step, without(c.loop.Inits()),
		func(b *parallel.Builder, counter *parallel.Value, carried []*parallel.Value) []*parallel.Value {
			return without(b.Inline(c.loop.Body(), slices.Insert(slices.Clone(carried), c.index, counter)...)[1:])
		})
	c.loop.ReplaceWith(slices.Insert(slices.Clone(raised.Results()), c.index, parallel.Undef(lower.Type))...)
}
