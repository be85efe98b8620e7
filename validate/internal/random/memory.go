package random

import (
	"math"
	"slices"
)

// storage is the memory of one array; for a private array, that of every thread in turn.
type storage struct {
	*array
	data    []byte
	defined []bool // by byte; nil in global and constant memory
	grain   int    // the bytes that one history covers
	history []history
}

// place is the cell that an access touches.
type place struct {
	*storage
	offset int
	typ    scalar
}

// allocate makes the memory for a new block.
func (e *evaluator) allocate() {
	e.stores = slices.Clone(e.globals)
	for _, a := range e.arrays {
		if a.alias != nil || e.stores[a.id] != nil {
			continue
		}
		s, size := &storage{array: a, grain: a.elem.size()}, a.size()
		switch a.space {
		case inputSpace, globalSpace, constantSpace:
			s.data, e.globals[a.id] = e.buffer(a).Initial(), s
		case privateSpace:
			size *= volume(e.block)
			fallthrough
		default:
			s.data, s.defined = make([]byte, size), make([]bool, size)
		}
		if a.punned {
			s.grain = 1
		}
		if !a.isReadOnly() && a.space != privateSpace {
			s.history = make([]history, size/s.grain)
		}
		e.stores[a.id] = s
	}
}

func (e *evaluator) advance(address, by, elemSize uint64) uint64 {
	moved := address + by*elemSize
	if address == 0 || moved>>32 != address>>32 || by+1<<20 > 1<<21 || int(uint32(moved)) > e.arrays[address>>32-1].size() {
		e.object("a pointer leaves its array")
	}
	return moved
}

func (e *evaluator) locate(x *expr, t int) place { return e.locateAfter(x, t, 0) }

// locateAfter returns the place that is some elements beyond an element.
func (e *evaluator) locateAfter(x *expr, t, beyond int) place {
	base, index := e.value(x.args[0], t), e.value(x.args[1], t)
	if index >= x.bits {
		x.guarded, index = true, uint64(uint32(index))%x.bits
	}
	end := e.advance(base, index+uint64(beyond)+1, uint64(x.typ.size()))
	p := place{e.stores[end>>32-1], int(uint32(end)) - x.typ.size(), x.typ}
	if p.space == privateSpace {
		p.offset += t * p.size()
	}
	return p
}

func (p place) bytes() []byte { return p.data[p.offset : p.offset+p.typ.size()] }

func decode(cell []byte, typ scalar) uint64 {
	var x uint64
	for i, b := range cell {
		x |= uint64(b) << (8 * i)
	}
	if typ == f32 {
		return math.Float64bits(float64(math.Float32frombits(uint32(x))))
	}
	return wrap(x, typ)
}

func encode(cell []byte, x uint64, typ scalar) {
	if typ == f32 {
		x = uint64(math.Float32bits(float32(float(x))))
	}
	for i := range cell {
		cell[i] = byte(x >> (8 * i))
	}
}

func (e *evaluator) contents(p place) uint64 {
	if p.defined != nil && slices.Contains(p.defined[p.offset:p.offset+p.typ.size()], false) {
		e.object("%s is read before it is written", p.name)
	}
	return decode(p.bytes(), p.typ)
}

func (e *evaluator) load(p place, t int) uint64 {
	e.record(p, t, access{name: "load"})
	return e.contents(p)
}

func (e *evaluator) store(p place, t int, x uint64) {
	e.record(p, t, access{name: "store", typ: p.typ, value: x})
	if p.isReadOnly() {
		e.object("%s is read-only", p.name)
	}
	p.write(x)
}

func (p place) write(x uint64) {
	encode(p.bytes(), x, p.typ)
	for i := 0; p.defined != nil && i < p.typ.size(); i++ {
		p.defined[p.offset+i] = true
	}
}

func (e *evaluator) copy(s *stmt, t int) {
	for i := range s.count {
		var x uint64
		if s.kind == copyStmt {
			x = e.load(e.locateAfter(s.value, t, i), t)
		}
		e.store(e.locateAfter(s.target, t, i), t, x)
	}
}
