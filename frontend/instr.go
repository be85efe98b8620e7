package frontend

import (
	"slices"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// instr imports an instruction that is neither a phi nor a terminator, or a constant expression.
func (f *funcImporter) instr(in *llvm.Instr) scalars {
	switch in.Op {
	case "freeze":
		return frozen(f.operand(in.Args[0]))
	case "addrspacecast":
		return f.operand(in.Args[0])
	case "bitcast":
		return f.Repack(f.operand(in.Args[0]), f.scalarTypes(in.Type))
	case "extractvalue", "insertvalue":
		return f.member(in)
	case "extractelement", "insertelement":
		return f.element(in)
	case "shufflevector":
		return f.shuffleVector(in)
	case "alloca":
		return scalars{f.alloca(in)}
	case "getelementptr":
		return scalars{f.elementAddress(in)}
	case "load", "store", "atomicrmw", "cmpxchg", "fence":
		return f.orderedAccess(in)
	case "call":
		return f.call(in)
	}
	if fma := f.contract(in); fma != nil {
		return fma
	}
	if shift := f.unguardShift(in); shift != nil {
		return shift
	}
	if slices.Contains([]string{"sdiv", "udiv", "srem", "urem"}, in.Op) && in.Type.Kind == llvm.Int {
		return scalars{f.integerOp(integerOps[in.Op], in, slices.Concat(f.operand(in.Args[0]), f.unguardedDivisor(in.Args[1])))}
	}
	if in.Args == nil {
		f.Unsupported("the LLVM instruction " + in.Op)
	}
	if in.Type.Scalars == 0 { // a select between empty structs
		return nil
	}
	return f.eachLane(in.Args, func(args scalars) *parallel.Value { return f.compute(in, args) })
}

// frozen gives undef one value, since all users of a freeze must see the same.
func frozen(values scalars) scalars {
	values = slices.Clone(values)
	for i, v := range values {
		if v.IsUndef() {
			values[i] = parallel.Const(v.Type, 0)
		}
	}
	return values
}

var (
	integerOps = map[string]parallel.Opcode{
		"add": parallel.OpAdd, "sub": parallel.OpSub, "mul": parallel.OpMul,
		"sdiv": parallel.OpSDiv, "udiv": parallel.OpUDiv, "srem": parallel.OpSRem, "urem": parallel.OpURem,
		"and": parallel.OpAnd, "or": parallel.OpOr, "xor": parallel.OpXor,
		"shl": parallel.OpShl, "lshr": parallel.OpLShr, "ashr": parallel.OpAShr,
	}
	floatOps = map[string]parallel.Opcode{
		"fadd": parallel.OpFAdd, "fsub": parallel.OpFSub, "fmul": parallel.OpFMul, "fdiv": parallel.OpFDiv,
		"fneg": parallel.OpFNeg,
	}
)

// compute imports one lane of an instruction that works lane by lane.
func (f *funcImporter) compute(in *llvm.Instr, args scalars) *parallel.Value {
	if code, ok := integerOps[in.Op]; ok {
		return f.integerOp(code, in, args)
	}
	switch in.Op {
	case "select":
		return f.Select(args[0], args[1], args[2])
	case "icmp":
		return f.ICmp(predicate(in), args[0], args[1])
	case "fcmp":
		return f.FCmp(predicate(in), f.widen(args[0], in.Args[0].Type), f.widen(args[1], in.Args[0].Type))
	case "fadd", "fsub", "fmul", "fdiv", "fneg", "frem":
		return f.inFloat(in.Type, args, func(args scalars) *parallel.Value {
			if in.Op == "frem" {
				return f.Math("fmod", args...)
			}
			return f.Value(floatOps[in.Op], parallel.Attrs{}, args[0].Type, args...)
		})
	}
	return f.convert(in, args[0])
}

func predicate(compare *llvm.Instr) parallel.Kind {
	return parallel.Kind(compare.Words[len(compare.Words)-1])
}

func (f *funcImporter) integerOp(code parallel.Opcode, in *llvm.Instr, args scalars) *parallel.Value {
	var flags parallel.Flags
	if in.Has("nsw") {
		flags |= parallel.NSW
	}
	if in.Has("nuw") {
		flags |= parallel.NUW
	}
	if in.Has("disjoint") {
		code, flags = parallel.OpAdd, parallel.NSW|parallel.NUW
	}
	return f.Value(code, parallel.Attrs{Flags: flags}, args[0].Type, args...)
}

func (f *funcImporter) convert(in *llvm.Instr, x *parallel.Value) *parallel.Value {
	from, to := in.Args[0].Type, f.scalarType(in.Type)
	switch in.Op {
	case "trunc", "sext":
		return f.Resize(parallel.OpSExt, x, to.Bits)
	case "zext":
		if in.Has("nneg") {
			return f.Resize(parallel.OpSExt, x, to.Bits)
		}
		return f.Resize(parallel.OpZExt, x, to.Bits)
	case "ptrtoint", "ptrtoaddr":
		return f.Resize(parallel.OpZExt, f.BitsOf(x), to.Bits)
	case "inttoptr":
		return f.Reinterpret(f.Resize(parallel.OpZExt, x, 64), to)
	case "fpext", "fptrunc":
		return f.roundTo(f.widen(x, from), in.Type)
	case "fptosi":
		return f.Convert(parallel.OpFPToSI, f.widen(x, from), to)
	case "fptoui":
		return f.Convert(parallel.OpFPToUI, f.widen(x, from), to)
	case "sitofp", "uitofp":
		code := parallel.OpUIToFP
		if in.Op == "sitofp" || in.Has("nneg") {
			code = parallel.OpSIToFP
		}
		if isNarrowFloat(in.Type) {
			to = parallel.F64
		}
		return f.roundTo(f.Convert(code, x, to), in.Type)
	}
	f.Unsupported("the LLVM instruction " + in.Op)
	return nil
}
