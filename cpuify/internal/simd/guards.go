package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// groupGuards joins the terms of each long guard by the axes that they vary along:
//
//	left <= x && top <= y && x < right && y < bottom    =>    (left <= x && x < right) && (top <= y && y < bottom)
//
// The first part is then one mask for all the rows, and the second a scalar that is spread over the lanes once.
func groupGuards(whole *parallel.Analysis, loop *parallel.Op) {
	const longGuard = 4
	for _, op := range loop.Body().Collect(parallel.Is(parallel.OpIf)) {
		cond := op.Cond()
		terms := facts.Conjuncts(cond, true)
		if len(terms) < longGuard || !loop.Defines(cond) || whole.Of(cond).Varies&^parallel.AlongX == 0 {
			continue
		}
		b := parallel.Before(cond.Def())
		var alongX, perRow, others *parallel.Value
		for _, term := range terms {
			group, x := &others, term.Value
			if varies := whole.Of(x).Varies; varies == parallel.AlongX {
				group = &alongX
			} else if varies&parallel.AlongX == 0 {
				group = &perRow
			}
			if !term.Truth {
				x = b.Not(x)
			}
			*group = rewrite.And(b, *group, x)
		}
		cond.ReplaceWith(rewrite.And(b, rewrite.And(b, alongX, perRow), others))
	}
}
