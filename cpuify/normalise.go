package cpuify

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// normalise makes the loops that hold barriers count from zero, as parallel loops always do:
//
//	for %lo, %hi, %s (%i) { ... }    =>    for 0, ceil((%hi - %lo) / %s), 1 (%k) { %i = %lo + %k * %s; ... }
//
// Likewise a carried value that differs between threads but grows by the same amount in all becomes its start plus
// a uniform distance. It then needs no per-thread slot, and keeps its stride.
func normalise(u *unit) {
	u.requireRotated()
	nest, a := barrier.Find(u.f), u.analyse()
	loops := rewrite.Collect(u.f.Body, func(op *parallel.Op) bool { return nest[op] && op.IsLoop() })
	for _, loop := range loops {
		for i := range loop.Carried() {
			splitInduction(a, loop, i)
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

func splitInduction(a *parallel.Analysis, loop *parallel.Op, index int) {
	carried, start := loop.Carried()[index], loop.Inits()[index]
	grow := loop.Body().Yielded()[index].Def()
	if a.Uniform(carried) || grow == nil || grow.Code != parallel.OpAdd && grow.Code != parallel.OpOffset {
		return
	}
	from, step := grow.Arg(0), grow.Arg(1)
	if step == carried {
		from, step = step, from
	}
	if from != carried || !a.Uniform(step) {
		return
	}
	at := func(b *parallel.Builder, distance *parallel.Value) *parallel.Value {
		return b.Value(grow.Code, parallel.Attrs{Number: grow.Number}, start.Type, start, distance)
	}
	distance := loop.AddCarried(parallel.Const(step.Type, 0))
	last := len(loop.Results()) - 1
	loop.Body().SetYielded(last, parallel.Before(loop.Body().Terminator()).Binary(parallel.OpAdd, distance, step))
	carried.ReplaceWith(at(parallel.AtStart(loop.Body(), grow.Pos), distance))
	loop.Results()[index].ReplaceWith(at(parallel.After(loop), loop.Results()[last]))
}
