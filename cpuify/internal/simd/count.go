package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// count adds to a counter once, for all the active lanes of the step.
func (v *vectoriser) count(b *parallel.Builder, op *parallel.Op, m mask) {
	total := rewrite.Int32(0)
	for g := range v.groups() {
		total = b.Binary(parallel.OpAdd, total, v.sumOver(b, op.Arg(0), g, m.of(g)))
	}
	b.Count(op.Offset, total)
}

// sumOver adds up a group's part of an i32 over the lanes that are on, which nil stands for all of.
func (v *vectoriser) sumOver(b *parallel.Builder, x *parallel.Value, g int, on *parallel.Value) *parallel.Value {
	if x.IsConst() {
		active := rewrite.Int32(v.lanes)
		if on != nil {
			active = b.Math(parallel.PopCount, maskBits(b, on))
		}
		return b.Binary(parallel.OpMul, active, x)
	}
	lanes := v.vector(b, x, g)
	if on != nil {
		lanes = b.Select(on, lanes, parallel.Const(lanes.Type, 0))
	}
	return b.Reduce(parallel.Add, lanes)
}
