package method

import (
	"math/bits"

	"gpu2cpu/parallel"
)

// slot is private memory that holds one value of any scalar type.
type slot struct {
	addr *parallel.Value
	typ  parallel.Type
}

// newSlot allocates a slot at the top of r.
func newSlot(r *parallel.Region, t parallel.Type, pos parallel.Pos) slot {
	size := storedAs(t).ElemSize()
	return slot{parallel.AtStart(r, pos).Private(size, size), t}
}

// storedAs returns the narrowest type that fits in memory and can hold t.
func storedAs(t parallel.Type) parallel.Type {
	if t.Storable() {
		return t
	}
	return parallel.Int(max(8, 1<<bits.Len(uint(t.Bits-1))))
}

func (s slot) store(b *parallel.Builder, v *parallel.Value) {
	if !v.IsUndef() {
		b.Store(s.addr, b.Convert(parallel.OpZExt, v, storedAs(s.typ)))
	}
}

func (s slot) load(b *parallel.Builder) *parallel.Value {
	return b.Convert(parallel.OpTrunc, b.Load(storedAs(s.typ), s.addr), s.typ)
}
