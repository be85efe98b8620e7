package simd

import "gpu2cpu/parallel"

// Cost is roughly the time that one thread of a kernel takes, leaving out what is the same in all the lanes of a vector.
type Cost struct {
	Vector, Scalar float64
	Scattered      float64 // the part of Vector that goes on gathers and scatters
}

// Estimate returns the cost of a kernel that is still one thread loop. Lanes that its blocks leave idle count too.
func Estimate(m *parallel.Module, f *parallel.Func, opts Options) Cost {
	k := f.Kernel
	view, width := parallel.View{Lanes: opts.Width(), Together: true}, k.Block[0]
	if threads := width * k.Block[1] * k.Block[2]; runsLinearly(width, threads) {
		view.Linear, width = true, threads
	}
	busy := 1.0
	if width > 0 {
		view.Lanes = min(view.Lanes, powerOfTwoAbove(width))
		busy = float64(width) / float64((width+view.Lanes-1)/view.Lanes*view.Lanes)
	}
	c := surveyor{parallel.Analyse(m, f, view), m, k, opts}.costsOf(f.ThreadLoops()[0].Body(), false)
	return Cost{(c.vector + c.strided) / busy, c.scalar, c.scattered / busy}
}

// AccessCost returns what a lane pays, beyond a plain access, for one whose addresses have a layout.
func AccessCost(op *parallel.Op, layout parallel.Layout, opts Options) float64 {
	size, price := op.AccessType().ElemSize(), opts.Machine.Prices()
	switch {
	case !layout.IsDynamic && -size <= layout.Stride && layout.Stride <= size:
		return 0
	case !layout.IsDynamic && 0 < layout.Stride && layout.Stride <= maxFields*size:
		return fieldCycles
	case op.Code == parallel.OpLoad:
		return price.Gather
	}
	return price.Scatter
}

// isStrided reports whether op is an access to one field of neighbouring records.
func isStrided(a *parallel.Analysis, op *parallel.Op) bool {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore || IsScattered(a, op) {
		return false
	}
	addr := a.Of(op.Addr())
	return addr.Space != parallel.PrivateSpace && addr.Layout.Stride > op.AccessType().ElemSize()
}
