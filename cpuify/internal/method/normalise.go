package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Normalise makes the loops that hold barriers count from zero, as parallel loops always do:
//
//	for %lo, %hi, %s (%i) { ... }    =>    for 0, ceil((%hi - %lo) / %s), 1 (%k) { %i = %lo + %k * %s; ... }
//
// Likewise a carried value that differs between threads but grows by the same amount in all becomes its start plus
// a uniform distance. It then needs no per-thread slot, and keeps its stride.
func Normalise(u *pass.Unit) {
	u.RequireRotated()
	nest, a := barrier.Find(u.Func), u.Analyse()
	loops := u.Func.Body.Collect(func(op *parallel.Op) bool { return nest[op] && op.IsLoop() })
	for _, loop := range loops {
		for i := range loop.Carried() {
			carryDistance(a, loop, i)
		}
	}
	for _, loop := range loops {
		if loop.Code == parallel.OpFor && loop.Lower().Type.Bits <= 64 && (!loop.Lower().IsInt(0) || !loop.Step().IsInt(1)) {
			countFromZero(loop)
		}
	}
}

func countFromZero(loop *parallel.Op) {
	lower, upper, step, t := loop.Lower(), loop.Upper(), loop.Step(), loop.Lower().Type
	// Count in 64 bits: there may be more trips than the counter's own type can hold.
	b := parallel.Before(loop)
	widen := func(v *parallel.Value) *parallel.Value { return b.Convert(parallel.OpSExt, v, parallel.I64) }
	zero, one := rewrite.Int64(0), rewrite.Int64(1)
	last := b.Binary(parallel.OpSub, b.Binary(parallel.OpSub, widen(upper), widen(lower)), one)
	trips := b.Binary(parallel.OpAdd, b.Binary(parallel.OpUDiv, last, widen(step)), one)
	trips = b.Select(b.ICmp(parallel.SLT, lower, upper), trips, zero)
	normal := b.For(zero, trips, one, loop.Inits(),
		func(b *parallel.Builder, k *parallel.Value, carried []*parallel.Value) []*parallel.Value {
			i := b.Binary(parallel.OpAdd, lower, b.Binary(parallel.OpMul, b.Convert(parallel.OpTrunc, k, t), step))
			return b.Inline(loop.Body(), append([]*parallel.Value{i}, carried...)...)
		})
	loop.ReplaceWith(normal.Results()...)
}

func carryDistance(a *parallel.Analysis, loop *parallel.Op, index int) {
	i, ok := facts.InductionOf(loop.Carried()[index])
	if !ok || a.Uniform(i.Counter) || !a.Uniform(i.Step) {
		return
	}
	carried, start, grow, step := i.Counter, i.First, i.Add, i.Step
	at := func(b *parallel.Builder, distance *parallel.Value) *parallel.Value {
		return b.Value(grow.Code, parallel.Attrs{Scale: grow.Scale}, start.Type, start, distance)
	}
	distance := loop.AddCarried(parallel.Const(step.Type, 0))
	last := len(loop.Results()) - 1
	loop.Body().SetYielded(last, parallel.Before(loop.Body().Terminator()).Binary(parallel.OpAdd, distance, step))
	carried.ReplaceWith(at(parallel.AtStart(loop.Body(), grow.Pos), distance))
	loop.Results()[index].ReplaceWith(at(parallel.After(loop), loop.Results()[last]))
}
