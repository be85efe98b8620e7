package emit

import (
	"math"
	"math/bits"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/facts"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// maskedAccess lowers a vector load or store that has a mask or a vector of addresses.
func (f *function) maskedAccess(op *parallel.Op) *ir.InstCall {
	t, align := op.AccessType(), ll.I32(elementAlign(op))
	var mask ll.Value = ll.Int(parallel.I1.Vector(t.Lanes), 1)
	if op.Mask() != nil {
		mask = f.value(op.Mask())
	}
	if f.observable(op) { // the intrinsics cannot be volatile
		f.CompilerBarrier()
		defer f.CompilerBarrier()
	}
	address, read, write := f.value(op.Addr()), "load", "store"
	if op.Addr().Type.IsVector() {
		read, write = "gather", "scatter"
		if x, ok := f.indexedAddresses(op.Addr()); ok && f.fillsGather(op, x) {
			return f.wordGather(op, x, mask)
		} else if ok {
			address = f.Offset(x.base, f.NewSExt(x.index, ll.Type(parallel.I64.Vector(t.Lanes))), x.scale)
		}
	}
	if op.Code == parallel.OpLoad {
		name := ll.Overload("llvm.masked."+read, t, op.Addr().Type)
		return f.CallNamed(ll.Type(t), name, address, align, mask, ll.Zero(ll.Type(t)))
	}
	name := ll.Overload("llvm.masked."+write, t, op.Addr().Type)
	return f.CallNamed(types.Void, name, f.maskedValue(op), address, align, mask)
}

// maskedValue returns what a masked store writes, hiding that it may come from a truncation. LLVM 22 makes one instruction of
// the two, and if it then finds that only one lane is on, it stores that lane's whole value over its neighbours.
func (f *function) maskedValue(op *parallel.Op) ll.Value {
	t, v := op.AccessType(), f.value(op.Stored())
	if !f.e.Machine.HasMaskRegisters() || op.Addr().Type.IsVector() || t.Class != parallel.Integer || t.Bits >= 64 || op.Stored().IsLiteral() {
		return v
	}
	width := min(max(1<<bits.Len(uint(t.Lanes-1)), 128/t.Bits), 512/t.Bits)
	return f.Piecewise(width, []ll.Value{v}, func(pieces []ll.Value) ll.Value { return f.DisguiseVector(pieces[0]) })
}

// indexed is a vector of addresses as x86's gathers would have it: a scalar base, and a signed i32 for each lane.
type indexed struct {
	base, index ll.Value
	scale       int64
}

// fillsGather reports whether an access is one whole instruction of AVX-512, or of AVX2. That has no scatters, and
// with no mask its gather is slower than the loads and inserts that LLVM picks.
func (f *function) fillsGather(op *parallel.Op, x indexed) bool {
	t, m := op.AccessType(), f.e.Machine
	return (m.HasMaskRegisters() || m.Level == 3 && op.Code == parallel.OpLoad && op.Mask() != nil) &&
		t.Bits == 32 && t.Lanes*t.Bits == m.VectorBits() && slices.Contains([]int64{1, 2, 4, 8}, x.scale)
}

// wordGather names that instruction. Left to itself, LLVM often hoists the addresses or widens their indices, which makes it
// two. For AVX2 it branches on each lane's mask.
func (f *function) wordGather(op *parallel.Op, x indexed, mask ll.Value) *ir.InstCall {
	t, isFloat := ll.Type(op.AccessType()), op.AccessType().Class == parallel.Float
	if !f.e.Machine.HasMaskRegisters() {
		name := map[bool]string{false: "llvm.x86.avx2.gather.d.d.256", true: "llvm.x86.avx2.gather.d.ps.256"}[isFloat]
		wide := f.Reinterpret(f.NewSExt(mask, x.index.Type()), op.AccessType())
		return f.CallNamed(t, name, ll.Zero(t), x.base, x.index, wide, ll.Int(parallel.I8, x.scale))
	}
	form := map[bool]string{false: ".dpi.512", true: ".dps.512"}[isFloat]
	if op.Code == parallel.OpLoad {
		return f.CallNamed(t, "llvm.x86.avx512.mask.gather"+form, ll.Zero(t), x.base, x.index, mask, ll.I32(x.scale))
	}
	return f.CallNamed(types.Void, "llvm.x86.avx512.mask.scatter"+form, x.base, mask, x.index, f.value(op.Stored()), ll.I32(x.scale))
}

// indexedAddresses computes a vector of addresses again in that form, if it can. LLVM must see all of it in one block.
func (f *function) indexedAddresses(addresses *parallel.Value) (x indexed, ok bool) {
	var uniform, varying []*parallel.Op
	root := addresses
	for op := root.Def(); op != nil && (op.Code == parallel.OpOffset || op.Code == parallel.OpSplat); op = root.Def() {
		switch root = op.Arg(0); {
		case op.Code == parallel.OpSplat || op.Scale == 0:
		case scalarOf(op.Arg(1)) != nil:
			uniform = append(uniform, op)
		default:
			varying = append(varying, op)
		}
	}
	switch {
	case f.e.Machine.Arch != target.X86 || root.Type.IsVector() || len(varying) == 0:
		return x, false
	case f.isSmallObject(root):
		return f.sumOfOffsets(root, uniform, varying), true
	}
	index := facts.Unextended(varying[0].Arg(1))
	if len(varying) > 1 || index.Type.Bits > 32 {
		return x, false
	}
	x = indexed{f.value(root), f.value(index), varying[0].Scale}
	for _, offset := range uniform {
		x.base = f.Offset(x.base, f.value(scalarOf(offset.Arg(1))), offset.Scale)
	}
	switch isSigned := varying[0].Arg(1).Def().Code == parallel.OpSExt; {
	case index.Type.Bits < 32:
		x.index = f.Unsigned(f.arg(varying[0], 1), 32)
	case !isSigned: // take 2^31 off each, and add it to the base
		x.index, x.base = f.NewXor(x.index, ll.SignedMin(index.Type)), f.Offset(x.base, ll.I64(-math.MinInt32), x.scale)
	}
	return x, true
}

// isSmallObject reports whether v is the start of some memory that an int can index.
func (f *function) isSmallObject(v *parallel.Value) bool {
	op := v.Def()
	return op != nil && (op.Code == parallel.OpPrivate || op.Code == parallel.OpScratch || op.Code == parallel.OpAddr && f.rootOf(v).places == inShared)
}

// sumOfOffsets adds up all the offsets into such memory in 32 bits.
func (f *function) sumOfOffsets(root *parallel.Value, uniform, varying []*parallel.Op) indexed {
	x := indexed{base: f.value(root), index: ll.I32(0), scale: 8}
	for _, op := range slices.Concat(uniform, varying) {
		x.scale = min(x.scale, op.Scale&-op.Scale)
	}
	add := func(index ll.Value, op *parallel.Op) {
		x.index = f.NewAdd(x.index, f.NewMul(f.Unsigned(index, 32), ll.Int(ll.TypeOf(x.index), op.Scale/x.scale)))
	}
	for _, op := range uniform {
		add(f.value(scalarOf(op.Arg(1))), op)
	}
	x.index = f.Splat(x.index, varying[0].Result().Type.Lanes)
	for _, op := range varying {
		add(f.arg(op, 1), op)
	}
	return x
}

// scalarOf returns the one value that all of v's lanes have, or nil if that is not evident.
func scalarOf(v *parallel.Value) *parallel.Value {
	switch splat := v.DefinedBy(parallel.OpSplat); {
	case !v.Type.IsVector():
		return v
	case v.IsLiteral():
		return parallel.Const(v.Type.Elem(), v.Bits())
	case splat != nil:
		return splat.Arg(0)
	}
	return nil
}
