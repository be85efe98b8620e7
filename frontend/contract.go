package frontend

import (
	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// contract imports an addition or subtraction and a product that only it uses as one FMA, or returns nil. Deciding this
// here, and nowhere later, makes every method and vector width round alike.
func (f *funcImporter) contract(in *llvm.Instr) scalars {
	if in.Op != "fadd" && in.Op != "fsub" || !in.Has("contract") || f.module.cfg.NoFMA || isNarrowFloat(in.Type) {
		return nil
	}
	for side, term := range in.Args {
		product, negated := f.soleProduct(term)
		if product == nil {
			continue
		}
		operands := []*llvm.Value{product.Args[0], product.Args[1], in.Args[1-side]}
		return f.eachLane(operands, func(args scalars) *parallel.Value {
			if negated != (in.Op == "fsub" && side == 1) {
				args[0] = f.fneg(args[0])
			}
			if in.Op == "fsub" && side == 0 {
				args[2] = f.fneg(args[2])
			}
			return f.Math(parallel.MulAdd, args...)
		})
	}
	return nil
}

// soleProduct returns the multiplication that v is, or is the negation of, if it may be contracted and has no other use.
func (f *funcImporter) soleProduct(v *llvm.Value) (product *llvm.Instr, negated bool) {
	switch def := f.def(v); {
	case f.useCounts[v.Name] != 1:
	case def.Op == "fneg":
		product, negated = f.soleProduct(def.Args[0])
		return product, !negated
	case def.Op == "fmul" && def.Has("contract"):
		return def, false
	}
	return nil, false
}

func (f *funcImporter) fneg(x *parallel.Value) *parallel.Value {
	if x.IsConst() {
		return parallel.Const(x.Type, x.Bits()^1<<(x.Type.Bits-1))
	}
	return f.Value(parallel.OpFNeg, parallel.Attrs{}, x.Type, x)
}

// mulAdd imports llvm.fmuladd.
func (f *funcImporter) mulAdd(args scalars) *parallel.Value {
	if f.module.cfg.NoFMA {
		return f.Binary(parallel.OpFAdd, f.Binary(parallel.OpFMul, args[0], args[1]), args[2])
	}
	return f.Math(parallel.MulAdd, args...)
}
