package emit

import (
	"fmt"

	"github.com/llir/llvm/ir/enum"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// permute picks lanes by a vector of indices. The instructions move 32-bit lanes, so others go a word at a time.
func (f *function) permute(source, from ll.Value) ll.Value {
	t, lanes := ll.TypeOf(source), ll.TypeOf(from).Lanes
	from = f.NewAnd(from, ll.Int(ll.TypeOf(from), int64(t.Lanes-1)))
	if f.e.Machine.Arch == target.X86 && f.e.Machine.Level < 3 {
		return f.Lanewise([]ll.Value{from}, func(index []ll.Value) ll.Value { return f.NewExtractElement(source, index[0]) })
	}
	sourceBits, resultBits := parallel.Int(t.Bits).Vector(t.Lanes), parallel.Int(t.Bits).Vector(lanes)
	source = f.Reinterpret(source, sourceBits)
	wordAt := func(v ll.Value) ll.Value { return f.Unsigned(f.permuteWords(f.Unsigned(v, 32), from), t.Bits) }
	result := wordAt(source)
	for bit := int64(32); bit < int64(t.Bits); bit += 32 {
		result = f.NewOr(result, f.NewShl(wordAt(f.NewLShr(source, ll.Int(sourceBits, bit))), ll.Int(resultBits, bit)))
	}
	return f.Reinterpret(result, t.Vector(lanes))
}

// permuteWords fills each register of the result with one lookup for each table that the source takes up.
func (f *function) permuteWords(source, from ll.Value) ll.Value {
	length := ll.TypeOf(source).Lanes
	width, registers := 8, 1 // the lanes of a register, and how many registers one instruction can pick from
	switch {
	case f.e.Machine.Arch == target.ARM64:
		width, registers = 4, 4
	case f.e.Machine.Level >= 4 && max(length, ll.TypeOf(from).Lanes) > 8:
		width, registers = 16, 2
	}
	parts := make([]ll.Value, max(length/width, 1))
	for i := range parts {
		parts[i] = f.Slice(source, i*width, width)
	}
	var pick func(parts []ll.Value, index ll.Value) ll.Value
	pick = func(parts []ll.Value, index ll.Value) ll.Value {
		if len(parts) <= registers {
			return f.lookUp(parts, index)
		}
		t, half := ll.TypeOf(index), len(parts)/2
		upper := f.ICmp(enum.IPredNE, f.NewAnd(index, ll.Int(t, int64(half*width))), ll.Int(t, 0))
		return f.NewSelect(upper, pick(parts[half:], index), pick(parts[:half], index))
	}
	return f.Piecewise(width, []ll.Value{from}, func(index []ll.Value) ll.Value { return pick(parts, index[0]) })
}

// lookUp is one permuting instruction. It takes each index modulo the table's length.
func (f *function) lookUp(table []ll.Value, index ll.Value) ll.Value {
	t := ll.TypeOf(index)
	switch {
	case f.e.Machine.Arch == target.ARM64:
		bytes := parallel.I8.Vector(16)
		var args []ll.Value
		for _, register := range table {
			args = append(args, f.Reinterpret(register, bytes))
		}
		index = f.NewAnd(index, ll.Int(t, int64(len(table)*t.Lanes-1)))
		args = append(args, f.Reinterpret(f.NewAdd(f.NewMul(index, ll.Int(t, 0x04040404)), ll.Int(t, 0x03020100)), bytes))
		return f.Reinterpret(f.CallNamed(ll.Type(bytes), fmt.Sprintf("llvm.aarch64.neon.tbl%d.v16i8", len(table)), args...), t)
	case t.Lanes == 8:
		return f.CallNamed(index.Type(), "llvm.x86.avx2.permd", table[0], index)
	case len(table) == 1:
		return f.CallNamed(index.Type(), "llvm.x86.avx512.permvar.si.512", table[0], index)
	}
	return f.CallNamed(index.Type(), "llvm.x86.avx512.vpermi2var.d.512", table[0], index, table[1])
}
