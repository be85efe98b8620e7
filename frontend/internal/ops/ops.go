// Package ops builds the small idioms that both LLVM's instructions and those of PTX are imported with.
package ops

import (
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Emitter is a builder with more to say. Its methods create ops where the builder stands.
type Emitter struct{ *parallel.Builder }

// Unsupported ends the import with an error at the current position, by panicking with a *diag.Diagnostic.
func (e Emitter) Unsupported(what string) {
	panic(diag.Errorf(e.Pos, "%s is not supported", what))
}

// With applies an integer op to x and a constant.
func (e Emitter) With(code parallel.Opcode, x *parallel.Value, n int64) *parallel.Value {
	return e.Binary(code, x, Like(x, n))
}

// Like returns an integer constant of x's type.
func Like(x *parallel.Value, n int64) *parallel.Value { return parallel.ConstInt(x.Type, n) }

// Word returns an i32 constant.
func Word(n int64) *parallel.Value { return parallel.ConstInt(parallel.I32, n) }

// Resize truncates an integer, or extends it with OpZExt or OpSExt.
func (e Emitter) Resize(extend parallel.Opcode, x *parallel.Value, bits int) *parallel.Value {
	to := parallel.Int(bits)
	if n, ok := x.Int(); ok && extend == parallel.OpSExt {
		return parallel.ConstInt(to, n)
	}
	if bits < x.Type.Bits {
		return e.Convert(parallel.OpTrunc, x, to)
	}
	return e.Convert(extend, x, to)
}

// Reinterpret returns the value of another type that has the same bits.
func (e Emitter) Reinterpret(x *parallel.Value, to parallel.Type) *parallel.Value {
	switch {
	case x.Type == to:
		return x
	case x.Type == parallel.Ptr:
		return e.Reinterpret(e.Convert(parallel.OpPtrToInt, x, parallel.I64), to)
	case to == parallel.Ptr:
		return e.Convert(parallel.OpIntToPtr, e.Reinterpret(x, parallel.I64), to)
	}
	return e.Convert(parallel.OpBitcast, x, to)
}

// BitsOf returns any value as an integer.
func (e Emitter) BitsOf(x *parallel.Value) *parallel.Value {
	return e.Reinterpret(x, parallel.Int(x.Type.Bits))
}

// Either returns x | y, or y if x is nil.
func (e Emitter) Either(x, y *parallel.Value) *parallel.Value {
	if x == nil {
		return y
	}
	return e.Binary(parallel.OpOr, x, y)
}

// Repack deals the bits of some scalars of one type, lowest first, into scalars of another.
func (e Emitter) Repack(from []*parallel.Value, to []parallel.Type) []*parallel.Value {
	fromBits := from[0].Type.Bits
	results := make([]*parallel.Value, len(to))
	for i, t := range to {
		if t.Bits == fromBits {
			results[i] = e.Reinterpret(from[i], t)
			continue
		}
		var bits *parallel.Value
		start := i * t.Bits
		for source := start / fromBits; source*fromBits < start+t.Bits; source++ {
			piece := e.BitsOf(from[source])
			if skipped := start - source*fromBits; skipped > 0 {
				piece = e.With(parallel.OpLShr, piece, int64(skipped))
			}
			bits = e.Either(bits, e.PlaceBits(piece, max(source*fromBits-start, 0), t.Bits))
		}
		results[i] = e.Reinterpret(bits, t)
	}
	return results
}

// PlaceBits returns an integer of the given width that is zero but for x, from one bit upward.
func (e Emitter) PlaceBits(x *parallel.Value, lowest, width int) *parallel.Value {
	if x = e.Resize(parallel.OpZExt, x, width); lowest > 0 {
		return e.With(parallel.OpShl, x, int64(lowest))
	}
	return x
}

// SignMask copies the top bit of x into all of them.
func (e Emitter) SignMask(x *parallel.Value) *parallel.Value {
	return e.With(parallel.OpAShr, x, int64(x.Type.Bits-1))
}

// FunnelShift shifts two joined integers by an amount modulo their width, and returns the half that it shifts toward.
func (e Emitter) FunnelShift(left bool, high, low, amount *parallel.Value) *parallel.Value {
	width := int64(high.Type.Bits)
	var up, down *parallel.Value
	if amount.IsConst() {
		n := int64(amount.Bits() % uint64(width))
		up, down = Like(high, n), Like(high, width-n)
	} else {
		up = e.With(parallel.OpURem, amount, width)
		down = e.Binary(parallel.OpSub, Like(high, width), up)
	}
	if !left {
		up, down = down, up
	}
	return e.Either(e.Binary(parallel.OpShl, high, up), e.Binary(parallel.OpLShr, low, down))
}

// FCmp compares floats by any of LLVM's predicates.
func (e Emitter) FCmp(predicate parallel.Kind, x, y *parallel.Value) *parallel.Value {
	if predicate == "true" || predicate == "false" {
		return parallel.Bool(predicate == "true")
	}
	return e.Value(parallel.OpFCmp, parallel.Attrs{Kind: predicate}, parallel.I1, x, y)
}
