package emit

import (
	"math"

	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"gpu2cpu/emit/internal/ll"
	"gpu2cpu/parallel"
)

func (f *function) moveLanes(op *parallel.Op) ll.Value {
	t, args := op.Result().Type, f.operands(op.Args())
	switch op.Code {
	case parallel.OpSplat:
		return f.Splat(args[0], t.Lanes)
	case parallel.OpIota:
		return ll.Sequence(t, func(lane int) int { return lane })
	case parallel.OpExtract:
		return f.NewExtractElement(args[0], args[1])
	case parallel.OpInsert:
		return f.NewInsertElement(args[0], args[1], args[2])
	}
	return f.Shuffle(args[0], args[1], t.Lanes, func(lane int) int { return op.Lanes[lane] })
}

// compress has an instruction in AVX-512. Elsewhere LLVM stores the lanes one by one.
func (f *function) compress(v, on ll.Value) ll.Value {
	t, zeros := ll.TypeOf(v), ll.Zero(v.Type())
	if f.e.Machine.HasMaskRegisters() && (t.Lanes == 4 || t.Lanes == 8 || t.Lanes == 16) {
		return f.CallNamed(v.Type(), ll.Overload("llvm.x86.avx512.mask.compress", t), v, zeros, on)
	}
	kept := f.Alloca(t.ElemSize()*int64(t.Lanes), t.ElemSize())
	f.Store(kept, zeros, t.ElemSize())
	f.CallNamed(types.Void, ll.Overload("llvm.masked.compressstore", t), v, kept, on)
	return f.Load(t, kept, t.ElemSize())
}

func (f *function) reduce(kind parallel.Kind, v ll.Value) ll.Value {
	t := ll.TypeOf(v)
	if mask := parallel.Int(t.Lanes); t.Bits == 1 && kind == parallel.Or {
		return f.ICmp(enum.IPredNE, f.Reinterpret(v, mask), ll.Int(mask, 0))
	} else if t.Bits == 1 && kind == parallel.And {
		return f.ICmp(enum.IPredEQ, f.Reinterpret(v, mask), ll.Int(mask, -1))
	}
	name, result := ll.Overload("llvm.vector.reduce."+string(kind), t), ll.Type(t.Elem())
	identity, ordered := map[parallel.Kind]float64{parallel.FAdd: math.Copysign(0, -1), parallel.FMul: 1}[kind]
	if !ordered {
		return f.CallNamed(result, name, v)
	}
	call := f.CallNamed(result, name, ll.Float(t.Elem(), identity), v)
	call.FastMathFlags = []enum.FastMathFlag{enum.FastMathFlagReassoc}
	return call
}
