package simd

import (
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// indexed is an address in which only one index differs between lanes.
type indexed struct {
	root    *parallel.Value
	uniform []*parallel.Op // the other offsets
	index   *parallel.Value
	extend  parallel.Opcode // takes the index to 64 bits
	scale   int64
}

func splitAddress(a *parallel.Analysis, addr *parallel.Value) (indexed, bool) {
	x := indexed{root: addr, extend: parallel.OpSExt}
	for !a.Of(x.root).Layout.IsUniform() {
		op := x.root.DefinedBy(parallel.OpOffset)
		switch {
		case op != nil && a.Of(op.Arg(1)).Layout.IsUniform():
			x.uniform = append(x.uniform, op)
		case op != nil && x.index == nil && op.Scale > 0:
			x.index, x.scale = op.Arg(1), op.Scale
		default:
			return x, false
		}
		x.root = op.Arg(0)
	}
	if x.index == nil {
		return x, false
	}
	if op := x.index.Def(); op != nil && (op.Code == parallel.OpSExt || op.Code == parallel.OpZExt) {
		x.index, x.extend = op.Arg(0), op.Code
	}
	return x, true
}

// uniformPart returns a group's address for an index of zero.
func (v *vectoriser) uniformPart(b *parallel.Builder, x indexed, g int) *parallel.Value {
	base := v.part(x.root, g).base
	for _, term := range x.uniform {
		base = b.Offset(base, v.part(term.Arg(1), g).base, term.Scale)
	}
	return base
}

// mayBeNear reports whether neighbouring threads could well get nearly the same index: it is made without scrambling
// or a long stride.
func mayBeNear(a *parallel.Analysis, index *parallel.Value) bool {
	return a.Of(index).Layout.IsDynamic && !isRough(a, index, false) || isShiftedDown(a, index)
}

// isLikelyNear reports whether they will mostly be near, and be picked from the memory around them: no data has a part
// in the address. So it is in a window that is clamped at the edges of an image.
func (v surveyor) isLikelyNear(load *parallel.Op) bool {
	x, ok := splitAddress(v.a, load.Addr())
	return ok && load.Code == parallel.OpLoad && canPick(load) && canTestNearby(x, v.a.Lanes, v.opts) && v.opts.enables(lookups) &&
		v.a.Of(x.index).Layout.IsDynamic && !isRough(v.a, x.index, true)
}

func isRough(a *parallel.Analysis, index *parallel.Value, dataIsRough bool) bool {
	const mostValues, longStride = 200, 4
	seen := map[*parallel.Value]bool{}
	var rough func(x *parallel.Value) bool
	rough = func(x *parallel.Value) bool {
		layout, op := a.Of(x).Layout, x.Def()
		if seen[x] || x.Type == parallel.I1 || !layout.IsDynamic {
			return max(layout.Stride, -layout.Stride) > longStride
		}
		seen[x] = true
		switch {
		case len(seen) > mostValues, op == nil && !slices.Contains(x.Region().Owner().Carried(), x):
			return true
		case op == nil || len(op.Regions()) > 0:
			return slices.ContainsFunc(sourcesOf(x), rough)
		case !op.IsPure():
			return dataIsRough
		case op.Code == parallel.OpMul && !a.Of(op.Arg(0)).Layout.IsDynamic && !a.Of(op.Arg(1)).Layout.IsDynamic:
			return a.Of(op.Arg(0)).Layout.Stride != 0 || a.Of(op.Arg(1)).Layout.Stride != 0
		}
		return op.Code == parallel.OpXor || slices.ContainsFunc(op.Args(), rough)
	}
	return rough(index)
}

// isShiftedDown reports whether an index varies only as i >> n does, which repeats in a few lanes if not in all.
func isShiftedDown(a *parallel.Analysis, index *parallel.Value) bool {
	return a.Of(index).Layout.Checked && !slices.ContainsFunc(facts.TermsOf(index), func(t facts.Term) bool {
		return !a.Of(t.Value).Layout.IsUniform() && (!shiftsDown(t.Value.Def()) || t.Factor != 1)
	})
}
