package frontend

import (
	"cmp"
	"math/bits"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// private allocates memory at the top of the thread loop or function.
func (f *funcImporter) private(size, align int64) *parallel.Value {
	b := parallel.AtStart(f.top, f.Pos)
	if f.lastPrivate != nil {
		b = parallel.After(f.lastPrivate)
	}
	memory := b.Private(size, align)
	f.lastPrivate = memory.Def()
	return memory
}

func (f *funcImporter) alloca(in *llvm.Instr) *parallel.Value {
	count, constant := int64(1), true
	if len(in.Args) > 0 {
		count, constant = in.Args[0].Int()
	}
	if !constant || count < 0 || f.Region() != f.top {
		f.unsupported("allocating stack memory at run time")
	}
	memory := f.private(count*in.Elem.Size, cmp.Or(in.Align, in.Elem.Align))
	memory.Def().Symbol = f.module.mode.variableName(in)
	return memory
}

// privateCopy copies a struct that is passed by value.
func (f *funcImporter) privateCopy(arg *llvm.Value) *parallel.Value {
	size, align := arg.ByVal.Size, cmp.Or(arg.Align, arg.ByVal.Align)
	to := place{base: f.private(size, align), align: align}
	f.copyBytes(to, place{base: f.scalar(arg), align: align}, parallel.ConstInt(parallel.I64, size))
	return to.base
}

func (f *funcImporter) elementAddress(in *llvm.Instr) *parallel.Value {
	if in.Type.Kind == llvm.Vector {
		f.unsupported("a vector of addresses")
	}
	pointer := f.scalar(in.Args[0])
	steps, offset := in.AddressSteps()
	for _, step := range steps {
		pointer = f.Offset(pointer, f.resize(parallel.OpSExt, f.scalar(step.Index), 64), step.Scale)
	}
	return f.address(place{base: pointer, offset: offset})
}

// place is memory at a constant offset from a pointer, and how to access it.
type place struct {
	base     *parallel.Value
	offset   int64
	align    int64 // of base
	volatile bool
	rereads  bool
}

func (p place) plus(offset int64) place {
	p.offset += offset
	return p
}

func (f *funcImporter) address(p place) *parallel.Value {
	if p.offset == 0 {
		return p.base
	}
	return f.Offset(p.base, parallel.ConstInt(parallel.I64, p.offset), 1)
}

func (p place) attrs(t parallel.Type) parallel.Attrs {
	var attrs parallel.Attrs
	if known := p.align | p.offset; known&-known < t.ElemSize() {
		attrs.Align = max(known&-known, 1)
	}
	if p.volatile {
		attrs.Flags = parallel.Volatile
	} else if p.rereads {
		attrs.Flags = parallel.Rereads
	}
	return attrs
}

// pieces cuts a number of bytes into integers of at most widest bytes, and calls visit with the offset of each.
func pieces(size, widest int64, visit func(offset int64, t parallel.Type)) {
	for offset := int64(0); offset < size; {
		width := min(widest, 1<<(bits.Len64(uint64(size-offset))-1))
		visit(offset, parallel.Int(int(8*width)))
		offset += width
	}
}

func (f *funcImporter) load(from place, t parallel.Type) *parallel.Value {
	if t.Storable() {
		return f.Value(parallel.OpLoad, from.attrs(t), t, f.address(from))
	}
	var whole *parallel.Value
	pieces(int64(t.Bits+7)/8, 8, func(offset int64, piece parallel.Type) {
		whole = f.either(whole, f.placeBits(f.load(from.plus(offset), piece), int(8*offset), t.Bits))
	})
	return whole
}

func (f *funcImporter) store(to place, v *parallel.Value) {
	if v.Type.Storable() {
		f.Op(parallel.OpStore, to.attrs(v.Type), nil, f.address(to), v)
		return
	}
	pieces(int64(v.Type.Bits+7)/8, 8, func(offset int64, piece parallel.Type) {
		part := v
		if offset > 0 {
			part = f.with(parallel.OpLShr, v, 8*offset)
		}
		f.store(to.plus(offset), f.resize(parallel.OpZExt, part, piece.Bits))
	})
}

// accessed returns the memory that a load or store of the given type touches.
func (f *funcImporter) accessed(in *llvm.Instr, t *llvm.Type) place {
	if t.Kind == llvm.Vector && !f.scalarType(t).Storable() {
		f.unsupported("keeping a value of type " + t.String() + " in memory")
	}
	return place{
		base: f.scalar(in.Args[len(in.Args)-1]), align: cmp.Or(in.Align, t.Align),
		volatile: f.module.mode.isVolatile(in),
	}
}

func (f *funcImporter) loadAll(from place, t *llvm.Type) scalars {
	var values scalars
	for offset, scalar := range f.layout(t) {
		values = append(values, f.load(from.plus(offset), scalar))
	}
	return values
}

func (f *funcImporter) storeAll(to place, v *llvm.Value) {
	values := f.operand(v)
	for offset := range f.layout(v.Type) {
		f.store(to.plus(offset), values[0])
		values = values[1:]
	}
}

// Small copies and fills become loads and stores of words, which vectorise and give a private array one access width.
const (
	wordSize       = 4
	maxUnrolledOps = 32
)

// unrolledWidth returns the bytes that each access of a small copy or fill should move, or 0 if it is not small.
func unrolledWidth(size *parallel.Value, align int64) int64 {
	width := min(max(align, 1), wordSize)
	switch n, constant := size.Int(); {
	case !constant || n < 0:
	case n <= width*maxUnrolledOps && (width > 1 || n < wordSize):
		return width
	case n <= wordSize*maxUnrolledOps:
		return wordSize
	}
	return 0
}

func (f *funcImporter) copyBytes(to, from place, size *parallel.Value) {
	width := unrolledWidth(size, min(to.align, from.align))
	if width == 0 {
		f.Op(parallel.OpCopy, parallel.Attrs{}, nil, to.base, from.base, size)
		return
	}
	var words scalars // all are read first, since the places may overlap
	pieces(int64(size.Bits()), width, func(offset int64, t parallel.Type) {
		words = append(words, f.load(from.plus(offset), t))
	})
	for _, word := range words {
		f.store(to, word)
		to = to.plus(word.Type.ElemSize())
	}
}

func (f *funcImporter) fillBytes(to place, filler, size *parallel.Value) {
	width := unrolledWidth(size, to.align)
	if width == 0 || !filler.IsConst() {
		f.Op(parallel.OpFill, parallel.Attrs{}, nil, to.base, filler, size)
		return
	}
	pieces(int64(size.Bits()), width, func(offset int64, t parallel.Type) {
		f.store(to.plus(offset), parallel.Const(t, filler.Bits()*0x01010101))
	})
}

// blockOperation imports llvm.memcpy, llvm.memmove and llvm.memset.
func (f *funcImporter) blockOperation(in *llvm.Instr) {
	args := f.operands(in.Args)
	f.module.mode.blockOperation(f, in, args[0], args[1], f.resize(parallel.OpZExt, args[2], 64))
}

// splitBlockOperation imports one as loads and stores, if it is small.
func (f *funcImporter) splitBlockOperation(in *llvm.Instr, to, from, size *parallel.Value) {
	volatile := in.Args[3].IsInt(-1)
	destination := place{base: to, align: max(in.Args[0].Align, 1), volatile: volatile}
	if from.Type == parallel.I8 {
		f.fillBytes(destination, from, size)
	} else {
		f.copyBytes(destination, place{base: from, align: max(in.Args[1].Align, 1), volatile: volatile}, size)
	}
}
