package frontend

import (
	"math"
	"slices"
	"sync"

	"gpu2cpu/parallel"
)

// wrapNarrowAddresses gives addresses in shared, constant and private memory the 32 bits that they have on a GPU, where
// an unsigned index may stand for a negative one:
//
//	offset %end, (zext %i)    =>    offset %end, (sext %i)
//
// The two are equal modulo 2^32, and no such object is large enough for an index with its top bit set.
func wrapNarrowAddresses(m *parallel.Module, f *parallel.Func) {
	analysis := sync.OnceValue(func() *parallel.Analysis { return parallel.Analyse(m, f, parallel.View{}) })
	narrow := []parallel.Space{parallel.SharedSpace, parallel.ConstantSpace, parallel.PrivateSpace}
	for _, op := range slices.Collect(f.Body.Walk()) {
		if op.Code != parallel.OpOffset || !mayWrap(op.Arg(1), maxIndexDepth) || isDirectIndex(op) {
			continue
		}
		if slices.Contains(narrow, analysis().Of(op.Arg(0)).Space) {
			op.SetArg(1, signedIndex(parallel.Before(op), op.Arg(1), maxIndexDepth))
		}
	}
}

// maxIndexDepth bounds the arithmetic in 64 bits that is searched for extensions.
const maxIndexDepth = 4

// isDirectIndex reports whether an offset goes from the start of a variable straight to an access, and so is not negative.
func isDirectIndex(offset *parallel.Op) bool {
	return offset.Arg(0).DefinedBy(parallel.OpAddr) != nil && offset.Arg(1).DefinedBy(parallel.OpZExt) != nil &&
		!slices.ContainsFunc(offset.Result().Uses(), func(use parallel.Use) bool {
			return use.Slot != 0 || !use.Op.Effects().Has(parallel.Reads|parallel.Writes) || use.Op.Effects().Has(parallel.Controls)
		})
}

// ringOperands returns the operands of an op that keeps equality modulo 2^32 in them.
func ringOperands(op *parallel.Op) []*parallel.Value {
	switch op.Code {
	case parallel.OpAdd, parallel.OpSub, parallel.OpMul:
		return op.Args()
	case parallel.OpShl:
		return op.Args()[:1]
	}
	return nil
}

func mayWrap(index *parallel.Value, depth int) bool {
	if n, constant := index.Int(); constant {
		return n > math.MaxInt32 || n < math.MinInt32
	}
	switch op := index.Def(); {
	case op == nil || depth == 0:
		return false
	case op.Code == parallel.OpZExt:
		return op.Arg(0).Type.Bits == 32
	case op.Code == parallel.OpAnd: // LLVM's way to truncate and extend again
		return op.Arg(1).IsInt(math.MaxUint32)
	default:
		return slices.ContainsFunc(ringOperands(op), func(v *parallel.Value) bool { return mayWrap(v, depth-1) })
	}
}

// signedIndex returns an index that is equal modulo 2^32, with its unsigned parts taken as signed.
func signedIndex(b *parallel.Builder, index *parallel.Value, depth int) *parallel.Value {
	if !mayWrap(index, depth) {
		return index
	}
	if n, constant := index.Int(); constant {
		return parallel.ConstInt(parallel.I64, int64(int32(n)))
	}
	op := index.Def()
	if ringOperands(op) == nil {
		return b.Convert(parallel.OpSExt, b.Convert(parallel.OpTrunc, op.Arg(0), parallel.I32), parallel.I64)
	}
	return b.Binary(op.Code, signedIndex(b, op.Arg(0), depth-1), signedIndex(b, op.Arg(1), depth-1))
}
