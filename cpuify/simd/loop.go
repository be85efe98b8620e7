package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// origin is the thread in a group's first lane. In a linear plan only its id is set.
type origin struct {
	index [3]*parallel.Value
	id    *parallel.Value
}

func blockDims(b *parallel.Builder, k *parallel.Kernel) (dims [3]*parallel.Value) {
	for i, axis := range parallel.Axes {
		if dims[i] = rewrite.Int32(k.Block[i]); k.Block[i] == 0 {
			dims[i] = b.Index(parallel.OpBlockDim, axis)
		}
	}
	return dims
}

// indexOf splits a linear thread id into its indices.
func indexOf(b *parallel.Builder, id *parallel.Value, dims [3]*parallel.Value, axis int) *parallel.Value {
	for _, dim := range dims[:axis] {
		if !dim.IsInt(1) {
			id = b.Binary(parallel.OpUDiv, id, dim)
		}
	}
	for _, dim := range dims[axis+1:] {
		if !dim.IsInt(1) {
			return b.Binary(parallel.OpURem, id, dims[axis])
		}
	}
	return id
}

// indexLinearly derives every thread index in a loop from the thread id.
func indexLinearly(loop *parallel.Op, k *parallel.Kernel) {
	b := parallel.AtStart(loop.Body(), loop.Pos)
	id, dims := rewrite.ThreadID(b), blockDims(b, k)
	var index [3]*parallel.Value
	for axis := range index {
		index[axis] = indexOf(b, id, dims, axis)
	}
	for _, op := range rewrite.Collect(loop.Body(), rewrite.Is(parallel.OpThreadIdx)) {
		op.ReplaceWith(index[op.Kind.Axis()])
	}
}

// emitLoop writes the loops over planes, rows and steps in front of the thread loop.
func (v *vectoriser) emitLoop() {
	v.describe()
	b := parallel.Before(v.loop)
	dims := blockDims(b, v.kernel)
	if v.linear {
		one := rewrite.Int32(1)
		dims = [3]*parallel.Value{b.Binary(parallel.OpMul, b.Binary(parallel.OpMul, dims[0], dims[1]), dims[2]), one, one}
	}
	zero, from, to := rewrite.Int32(0), rewrite.Int32(0), dims[0]
	if len(v.loop.Args()) > 0 && !v.linear {
		from, to = b.Binary(parallel.OpSMax, v.loop.Lower(), zero), b.Binary(parallel.OpSMin, v.loop.Upper(), to)
	}
	step := v.lanes * v.across
	from = b.Binary(parallel.OpAnd, from, rewrite.Int32(-step))
	repeat(b, zero, dims[2], 1, func(b *parallel.Builder, z *parallel.Value) {
		repeat(b, zero, dims[1], v.down, func(b *parallel.Builder, y *parallel.Value) {
			repeat(b, from, to, step, func(b *parallel.Builder, x *parallel.Value) {
				v.emitStep(b, [3]*parallel.Value{x, y, z}, dims)
			})
		})
	})
}

// repeat emits a counted loop, or just its body if it certainly runs once from zero.
func repeat(b *parallel.Builder, from, to *parallel.Value, step int, body func(*parallel.Builder, *parallel.Value)) {
	if n, constant := to.Int(); constant && 0 < n && n <= int64(step) && from.IsInt(0) {
		body(b, from)
		return
	}
	b.For(from, to, rewrite.Int32(step), nil, func(b *parallel.Builder, i *parallel.Value, _ []*parallel.Value) []*parallel.Value {
		body(b, i)
		return nil
	})
}

func (v *vectoriser) emitStep(b *parallel.Builder, first, dims [3]*parallel.Value) {
	v.origins = make([]origin, v.groups())
	for g := range v.origins {
		x := b.Binary(parallel.OpAdd, first[0], rewrite.Int32(g%v.across*v.lanes))
		y := b.Binary(parallel.OpAdd, first[1], rewrite.Int32(g/v.across))
		row := b.Binary(parallel.OpAdd, b.Binary(parallel.OpMul, first[2], dims[1]), y)
		v.origins[g] = origin{[3]*parallel.Value{x, y, first[2]}, b.Binary(parallel.OpAdd, b.Binary(parallel.OpMul, row, dims[0]), x)}
	}
	var active mask
	if v.ragged {
		active = v.newMask(parallel.AlongX, func(g int) *parallel.Value {
			return b.ICmp(parallel.SLT, v.spread(b, v.origins[g].index[0], 1), b.Splat(dims[0], v.lanes))
		})
	}
	v.region(b, v.loop.Body(), active)
}

func (v *vectoriser) describe() {
	switch {
	case v.lanes == 1:
		v.remark(v.loop, diag.Vectorised, "threads run one at a time here")
	case v.groups() == 1:
		v.remark(v.loop, diag.Vectorised, "vectorised: %d threads a step", v.lanes)
	default:
		v.remark(v.loop, diag.Vectorised, "vectorised: %d vectors of %d threads a step", v.groups(), v.lanes)
	}
}
