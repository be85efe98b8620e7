package frontend

import (
	"slices"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/frontend/internal/ops"
	"gpu2cpu/parallel"
)

// orderedAccess imports an access to memory, between the fences that its ordering asks for.
func (f *funcImporter) orderedAccess(in *llvm.Instr) (results scalars) {
	scope := parallel.SystemScope
	if in.Scope == "block" || in.Scope == "singlethread" {
		scope = parallel.BlockScope
	}
	both := in.Has("seq_cst") || in.Has("acq_rel")
	if in.Op == "fence" || in.Has("release") || both && in.Op != "load" {
		f.Fence(scope)
	}
	switch in.Op {
	case "fence":
		return nil
	case "load":
		results = f.asBool(in, f.loadAll(f.accessed(in, in.Type), in.Type))
	case "store":
		f.storeAll(f.accessed(in, in.Args[0].Type), in.Args[0])
	case "atomicrmw":
		results = scalars{f.readModifyWrite(in)}
	case "cmpxchg":
		args := f.atomicOperands(in)
		old := f.Value(parallel.OpCAS, parallel.Attrs{}, args[1].Type, args...)
		results = scalars{old, f.ICmp(parallel.EQ, old, args[1])}
	}
	if in.Has("acquire") || both {
		f.Fence(scope)
	}
	return results
}

func (f *funcImporter) atomic(kind parallel.Kind, address, operand *parallel.Value) *parallel.Value {
	return f.Value(parallel.OpAtomic, parallel.Attrs{Kind: kind}, operand.Type, address, operand)
}

func (f *funcImporter) atomicOperands(in *llvm.Instr) scalars {
	t := in.Args[1].Type
	if t.Kind == llvm.Vector || t.Bits > 64 || !f.scalarType(t).Storable() {
		f.Unsupported("an atomic operation on " + t.String())
	}
	return f.operands(in.Args)
}

var atomicKinds = map[string]parallel.Kind{
	"xchg": parallel.Exchange, "add": parallel.Add, "and": parallel.And, "or": parallel.Or, "xor": parallel.Xor,
	"min": parallel.SMin, "max": parallel.SMax, "umin": parallel.UMin, "umax": parallel.UMax,
	"fadd": parallel.FAdd, "fmin": parallel.FMin, "fmax": parallel.FMax,
	"uinc_wrap": parallel.Inc, "udec_wrap": parallel.Dec,
}

func (f *funcImporter) readModifyWrite(in *llvm.Instr) *parallel.Value {
	args := f.atomicOperands(in)
	address, operand := args[0], args[1]
	operation := in.Words[slices.IndexFunc(in.Words, func(word string) bool { return word != "volatile" })]
	switch narrow := isNarrowFloat(in.Type); {
	case operation == "xchg" || atomicKinds[operation] != "" && !narrow:
		return f.atomic(atomicKinds[operation], address, operand)
	case operation == "sub":
		return f.atomic(parallel.Add, address, f.Binary(parallel.OpSub, ops.Like(operand, 0), operand))
	case operation == "fsub" && !narrow:
		return f.atomic(parallel.FAdd, address, f.fneg(operand))
	case operation == "nand":
		return f.casLoop(address, operand.Type, func(old *parallel.Value) *parallel.Value {
			return f.Not(f.Binary(parallel.OpAnd, old, operand))
		})
	case operation == "fadd" || operation == "fsub":
		return f.casLoop(address, operand.Type, func(old *parallel.Value) *parallel.Value {
			return f.compute(&llvm.Instr{Op: operation, Type: in.Type}, scalars{old, operand})
		})
	}
	f.Unsupported("the atomic operation " + operation + " on " + in.Type.String())
	return nil
}

// casLoop replaces an integer in memory with a function of it, atomically, and returns the old one.
func (f *funcImporter) casLoop(address *parallel.Value, t parallel.Type, update func(old *parallel.Value) *parallel.Value) *parallel.Value {
	outer := f.Builder
	defer func() { f.Builder = outer }()
	return f.DoWhile(scalars{parallel.Const(t, 0)}, func(b *parallel.Builder, guess scalars) (*parallel.Value, scalars) {
		f.Builder = b
		old := f.Value(parallel.OpCAS, parallel.Attrs{}, t, address, guess[0], update(guess[0]))
		return f.ICmp(parallel.NE, old, guess[0]), scalars{old}
	}).Result()
}

// asBool makes 1 of any byte but zero, such as one that cudaMemset wrote, where LLVM counts on loading 0 or 1.
func (f *funcImporter) asBool(load *llvm.Instr, values scalars) scalars {
	if !load.Ranged || load.Type.Kind != llvm.Int || load.Type.Bits != 8 {
		return values
	}
	return scalars{f.With(parallel.OpUMin, values[0], 1)}
}
