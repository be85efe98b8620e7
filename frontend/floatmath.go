package frontend

import (
	"cmp"
	"math"
	"slices"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

var (
	mathKinds = parallel.MathKinds()
	// renamedMath lists the intrinsics that are a math op of another name.
	renamedMath = map[string]parallel.Kind{
		"minnum": parallel.FMin, "maxnum": parallel.FMax, "minimumnum": parallel.FMin, "maximumnum": parallel.FMax,
		"nearbyint": "rint", "roundeven": "rint",
	}
	// roundingsToInt say how the intrinsics that give an integer round.
	roundingsToInt = map[string]parallel.Kind{"lround": "round", "llround": "round", "lrint": "rint", "llrint": "rint"}
)

// floatIntrinsic imports one lane of an intrinsic whose first operand is a float, or returns nil.
func (f *funcImporter) floatIntrinsic(in *llvm.Instr, name string, args scalars) *parallel.Value {
	t := in.Args[0].Type
	x := f.widen(args[0], t)
	if kind, ok := roundingsToInt[name]; ok {
		return f.Convert(parallel.OpFPToSI, f.Math(kind, x), f.scalarType(in.Type))
	}
	switch name {
	case "fptosi.sat":
		return f.Convert(parallel.OpFPToSI, x, f.scalarType(in.Type))
	case "fptoui.sat":
		return f.Convert(parallel.OpFPToUI, x, f.scalarType(in.Type))
	case "is.fpclass":
		return f.isInClass(f.BitsOf(args[0]), t.Scalar(), args[1].Bits())
	case "ldexp":
		return f.roundTo(f.ldexp(x, f.Resize(parallel.OpSExt, args[1], 32)), t)
	case "powi":
		power := f.Math("pow", f.toDouble(x), f.Convert(parallel.OpSIToFP, args[1], parallel.F64))
		return f.roundTo(power, t)
	case "fmuladd":
		return f.inFloat(t, args, f.mulAdd)
	case "minimum", "maximum":
		return f.inFloat(t, args, func(args scalars) *parallel.Value { return f.extremum(name == "minimum", args[0], args[1]) })
	}
	kind := cmp.Or(renamedMath[name], parallel.Kind(name))
	if !slices.Contains(mathKinds, kind) {
		return nil
	}
	return f.inFloat(t, args, func(args scalars) *parallel.Value {
		if kind == parallel.FMA && isNarrowFloat(t) {
			return f.Math(kind, f.toDouble(args[0]), f.toDouble(args[1]), f.toDouble(args[2]))
		}
		return f.Math(kind, args...)
	})
}

func (f *funcImporter) toDouble(x *parallel.Value) *parallel.Value {
	return f.Convert(parallel.OpFPExt, x, parallel.F64)
}

// extremum is the minimum or maximum that passes NaN on and puts -0 below +0.
func (f *funcImporter) extremum(minimum bool, x, y *parallel.Value) *parallel.Value {
	before, tie := parallel.Kind("ogt"), parallel.OpAnd
	if minimum {
		before, tie = "olt", parallel.OpOr
	}
	tied := f.Reinterpret(f.Binary(tie, f.BitsOf(x), f.BitsOf(y)), x.Type)
	ordered := f.Select(f.FCmp("oeq", x, y), tied, f.Select(f.FCmp(before, x, y), x, y))
	return f.Select(f.FCmp("uno", x, y), parallel.ConstFloat(x.Type, math.NaN()), ordered)
}
