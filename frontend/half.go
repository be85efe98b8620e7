package frontend

import (
	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/frontend/internal/ops"
	"gpu2cpu/parallel"
)

// isNarrowFloat reports whether t, or its lanes, are half or bfloat. These are kept as i16 and computed with as f32,
// which is wide enough that rounding twice does no harm to the basic operations.
func isNarrowFloat(t *llvm.Type) bool {
	return t.Scalar().Kind == llvm.Half || t.Scalar().Kind == llvm.BFloat
}

// inFloat applies a function of f32 or f64 to values of any floating-point type.
func (f *funcImporter) inFloat(t *llvm.Type, args scalars, apply func(scalars) *parallel.Value) *parallel.Value {
	wide := make(scalars, len(args))
	for i, arg := range args {
		wide[i] = f.widen(arg, t)
	}
	return f.roundTo(apply(wide), t)
}

// widen returns a half or bfloat as an f32, and any other value as it is.
func (f *funcImporter) widen(x *parallel.Value, t *llvm.Type) *parallel.Value {
	switch t.Scalar().Kind {
	case llvm.Half:
		return f.Value(parallel.OpMath, parallel.Attrs{Kind: parallel.HalfToFloat}, parallel.F32, x)
	case llvm.BFloat:
		return f.Reinterpret(f.PlaceBits(x, 16, 32), parallel.F32)
	}
	return x
}

// roundTo converts an f32 or f64 to any floating-point type.
func (f *funcImporter) roundTo(x *parallel.Value, t *llvm.Type) *parallel.Value {
	switch t.Scalar().Kind {
	case llvm.Half:
		return f.Value(parallel.OpMath, parallel.Attrs{Kind: parallel.FloatToHalf}, parallel.I16, f.roundToOdd(x))
	case llvm.BFloat:
		return f.roundToBFloat(f.roundToOdd(x))
	}
	to := f.scalarType(t)
	if to.Bits < x.Type.Bits {
		return f.Convert(parallel.OpFPTrunc, x, to)
	}
	return f.Convert(parallel.OpFPExt, x, to)
}

// roundToOdd narrows to f32 toward zero and sets the last bit if that loses anything, so that rounding again to a
// narrower type gives what rounding once would.
func (f *funcImporter) roundToOdd(x *parallel.Value) *parallel.Value {
	if x.Type == parallel.F32 {
		return x
	}
	nearest := f.Convert(parallel.OpFPTrunc, x, parallel.F32)
	back := f.Convert(parallel.OpFPExt, nearest, parallel.F64)
	tooFar := f.FCmp("ogt", f.Math("fabs", back), f.Math("fabs", x))
	bits := f.Binary(parallel.OpSub, f.BitsOf(nearest), f.Resize(parallel.OpZExt, tooFar, 32))
	return f.Reinterpret(f.Either(bits, f.Resize(parallel.OpZExt, f.FCmp("one", back, x), 32)), parallel.F32)
}

func (f *funcImporter) roundToBFloat(x *parallel.Value) *parallel.Value {
	const quietNaN = 0x7fff
	bits := f.BitsOf(x)
	odd := f.With(parallel.OpAnd, f.With(parallel.OpLShr, bits, 16), 1)
	rounded := f.With(parallel.OpLShr, f.Binary(parallel.OpAdd, f.With(parallel.OpAdd, bits, 0x7fff), odd), 16)
	return f.Resize(parallel.OpZExt, f.Select(f.FCmp("uno", x, x), ops.Like(rounded, quietNaN), rounded), 16)
}
