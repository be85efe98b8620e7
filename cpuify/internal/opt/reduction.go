package opt

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// splitting says how reductions become partial results along a new parallel dimension. Each partial result starts at
// the identity, and they are combined once at the end.
type splitting struct {
	ratio int // the length of the new dimension
	// position is where the new dimension goes among the two of the array of partial results, the other being the
	// reductions that are split together: 0 keeps each part's results side by side, 1 each reduction's.
	position int
	// inner deals the elements out in turn, so that the parts are the lanes of a vertical accumulator.
	// Otherwise each part is one contiguous chunk.
	inner bool
}

// element returns which element a part takes on one of its steps, if each part takes the given number.
func (s splitting) element(b *parallel.Builder, part, step, steps *parallel.Value) *parallel.Value {
	major, extent, minor := part, steps, step
	if s.inner {
		major, extent, minor = step, parallel.ConstInt(part.Type, int64(s.ratio)), part
	}
	return b.NSW(parallel.OpAdd, b.NSW(parallel.OpMul, major, extent), minor)
}

// reduction is one value being combined.
type reduction struct {
	kind parallel.Kind
	typ  parallel.Type
}

func (r reduction) identity() *parallel.Value { return parallel.Identity(r.kind, r.typ) }

// partials is the block's array of partial results.
type partials struct {
	splitting
	reductions []reduction
	base       *parallel.Value
}

const partialSize = 8 // bytes, enough for any type

func (s splitting) allocate(b *parallel.Builder, reductions []reduction) partials {
	return partials{s, reductions, b.Private(int64(s.ratio*len(reductions))*partialSize, 64)}
}

// at returns the address of one part of one reduction.
func (p partials) at(b *parallel.Builder, index int, part *parallel.Value) *parallel.Value {
	distance, stride := int64(p.ratio)*partialSize, p.reductions[index].typ.ElemSize()
	if p.position == 0 {
		distance, stride = partialSize, int64(len(p.reductions))*partialSize
	}
	return rewrite.Element(b, b.Offset(p.base, rewrite.Int64(int64(index)), distance), part, stride)
}

// all returns the address of all the parts of a reduction, and their type as a vector.
func (p partials) all(b *parallel.Builder, index int) (*parallel.Value, parallel.Type) {
	parts := rewrite.Int32(0)
	if p.position == 0 {
		parts = b.Iota(parallel.I32.Vector(p.ratio))
	}
	return p.at(b, index, parts), p.reductions[index].typ.Vector(p.ratio)
}

func (p partials) reset(b *parallel.Builder, index int) {
	addr, _ := p.all(b, index)
	b.Store(addr, b.Splat(p.reductions[index].identity(), p.ratio))
}

func (p partials) combine(b *parallel.Builder, index int) *parallel.Value {
	addr, t := p.all(b, index)
	return b.Reduce(p.reductions[index].kind, b.Load(t, addr))
}
