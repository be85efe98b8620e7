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
	for _, op := range loop.Body().Collect(parallel.Is(parallel.OpThreadIdx)) {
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
	step := v.lanes * v.across
	v.eachRow(b, dims, func(b *parallel.Builder, y, z, row *parallel.Value) {
		body := func(b *parallel.Builder, x *parallel.Value) { v.emitStep(b, [3]*parallel.Value{x, y, z}, row, dims[0]) }
		if len(v.loop.Args()) == 0 || v.linear {
			repeat(b, dims[0], step, body)
			return
		}
		from := b.Binary(parallel.OpAnd, b.Binary(parallel.OpSMax, v.loop.Lower(), rewrite.Int32(0)), rewrite.Int32(-step))
		b.For(from, b.Binary(parallel.OpSMin, v.loop.Upper(), dims[0]), rewrite.Int32(step), nil,
			func(b *parallel.Builder, x *parallel.Value, _ []*parallel.Value) []*parallel.Value {
				body(b, x)
				return nil
			})
	})
}

// eachRow loops over the rows at which steps start, giving their y and z indices and their number in the block.
func (v *vectoriser) eachRow(b *parallel.Builder, dims [3]*parallel.Value, body func(b *parallel.Builder, y, z, row *parallel.Value)) {
	if dims[1].IsConst() {
		repeat(b, dims[2], 1, func(b *parallel.Builder, z *parallel.Value) {
			repeat(b, dims[1], v.down, func(b *parallel.Builder, y *parallel.Value) {
				body(b, y, z, b.Binary(parallel.OpAdd, b.Binary(parallel.OpMul, z, dims[1]), y))
			})
		})
		return
	}
	// One loop for both axes: LLVM's time goes on loops, and most blocks have one plane.
	zero, one := rewrite.Int32(0), rewrite.Int32(1)
	b.DoWhile([]*parallel.Value{zero, zero, zero}, func(b *parallel.Builder, at []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		body(b, at[0], at[1], at[2])
		y, row := b.Binary(parallel.OpAdd, at[0], one), b.Binary(parallel.OpAdd, at[2], one)
		wraps := b.ICmp(parallel.EQ, y, dims[1])
		z := b.Binary(parallel.OpAdd, at[1], b.Convert(parallel.OpZExt, wraps, parallel.I32))
		return b.ICmp(parallel.NE, row, b.Binary(parallel.OpMul, dims[1], dims[2])), []*parallel.Value{b.Select(wraps, zero, y), z, row}
	})
}

// repeat counts from zero to an extent, which is at least 1.
func repeat(b *parallel.Builder, extent *parallel.Value, step int, body func(*parallel.Builder, *parallel.Value)) {
	if n, constant := extent.Int(); constant && n <= int64(step) {
		body(b, rewrite.Int32(0))
		return
	}
	b.DoWhile([]*parallel.Value{rewrite.Int32(0)}, func(b *parallel.Builder, at []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		body(b, at[0])
		next := b.Value(parallel.OpAdd, parallel.Attrs{Flags: parallel.NSW | parallel.NUW}, parallel.I32, at[0], rewrite.Int32(step))
		return b.ICmp(parallel.ULT, next, extent), []*parallel.Value{next}
	})
}

func (v *vectoriser) emitStep(b *parallel.Builder, first [3]*parallel.Value, firstRow, width *parallel.Value) {
	v.origins = make([]origin, v.groups())
	for g := range v.origins {
		x := b.Binary(parallel.OpAdd, first[0], rewrite.Int32(g%v.across*v.lanes))
		y := b.Binary(parallel.OpAdd, first[1], rewrite.Int32(g/v.across))
		row := b.Binary(parallel.OpAdd, firstRow, rewrite.Int32(g/v.across))
		v.origins[g] = origin{[3]*parallel.Value{x, y, first[2]}, b.Binary(parallel.OpAdd, b.Binary(parallel.OpMul, row, width), x)}
	}
	var active mask
	if v.ragged {
		active = v.newMask(parallel.AlongX, func(g int) *parallel.Value {
			return b.ICmp(parallel.SLT, v.spread(b, v.origins[g].index[0], 1), b.Splat(width, v.lanes))
		})
	}
	v.region(b, v.loop.Body(), active)
}

func (v *vectoriser) describe() {
	if v.spansRows {
		v.remark(v.loop, diag.Optimised, "a vector takes its threads from several rows of the block")
	}
	switch {
	case v.lanes == 1:
		v.remark(v.loop, diag.Vectorised, "threads run one at a time here")
	case v.groups() == 1:
		v.remark(v.loop, diag.Vectorised, "vectorised: %d threads a step", v.lanes)
	default:
		v.remark(v.loop, diag.Vectorised, "vectorised: %d vectors of %d threads a step", v.groups(), v.lanes)
	}
}
