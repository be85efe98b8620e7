package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// maxGuardedLoop bounds the ops of a thread loop that is copied.
const maxGuardedLoop = 1500

// UnitStrides tests once a launch whether the strides of a kernel's views are 1, as they usually are:
//
//	parallel threads { A(%p[row * %pitch + threadIdx.x * %stride]) }
//
// becomes
//
//	if %stride == 1 { parallel threads { A(%p[row * %pitch + threadIdx.x]) } } else { the same loop as before }
//
// The first loop has plain accesses where the second gathers.
func UnitStrides(u *pass.Unit) {
	a, atLaunch := u.AnalyseVectors(), parallel.AtStart(u.Func.Body, u.Func.Pos)
	for _, loop := range u.Func.ThreadLoops() {
		var guard *parallel.Value
		ones := parallel.Mapping{}
		for _, op := range loop.Body().Collect(facts.IsAccess) {
			stride := likelyUnitStride(a, loop, op)
			if stride == nil || ones[stride] != nil || loop.Body().Size() > maxGuardedLoop {
				continue
			}
			ones[stride] = parallel.ConstInt(stride.Type, 1)
			early := atLaunch.Recompute(stride, parallel.Mapping{}, keepParameters)
			guard = rewrite.And(atLaunch, guard, atLaunch.ICmp(parallel.EQ, early, ones[stride]))
			u.Remark(op.Pos, diag.Optimised, "this %s is contiguous in a launch where its stride is 1", op.Code)
		}
		if guard != nil {
			parallel.Before(loop).If(guard, func(b *parallel.Builder) []*parallel.Value {
				b.Clone(loop, ones)
				return nil
			}, func(b *parallel.Builder) []*parallel.Value {
				b.Move(loop)
				return nil
			})
		}
	}
}

func keepParameters(v *parallel.Value) *parallel.Value {
	if facts.IsParameter(v) {
		return v
	}
	return nil
}

// likelyUnitStride returns the constant of the launch that would make an access contiguous by being 1, or nil. It is
// likely to be only if every index is multiplied by such a constant: in a[i * n + k], n is the length of a row.
func likelyUnitStride(a *parallel.Analysis, loop, access *parallel.Op) (stride *parallel.Value) {
	if addr := a.Of(access.Addr()); addr.Space != parallel.GlobalSpace || !addr.Layout.IsDynamic {
		return nil
	}
	form := facts.AffineOf(access.Addr())
	if form.Thread != [3]int64{} || form.Constant != 0 {
		return nil
	}
	for term, factor := range form.Terms {
		if term.Type == parallel.Ptr && a.Of(term).Layout.IsUniform() || facts.IsLaunchConstant(term) {
			continue
		}
		index, by := stridedIndex(term)
		if index == nil {
			return nil
		}
		switch layout := a.Of(index).Layout; {
		case layout.IsUniform():
		case stride != nil || layout.IsDynamic || layout.Stride*factor != access.AccessType().ElemSize() || loop.Defines(by):
			return nil
		default:
			stride = by
		}
	}
	return stride
}

// stridedIndex takes apart the product of an index and a number that the host passed, or returns nils.
func stridedIndex(v *parallel.Value) (index, stride *parallel.Value) {
	product := v.DefinedBy(parallel.OpMul)
	if product == nil {
		return nil, nil
	}
	isDimension := func(op *parallel.Op) bool { return op.Code == parallel.OpBlockDim || op.Code == parallel.OpGridDim }
	for slot, arg := range product.Args() {
		if ops, constant := facts.LaunchConstant(arg); constant && !arg.IsLiteral() && !slices.ContainsFunc(ops, isDimension) {
			return product.Arg(1 - slot), arg
		}
	}
	return nil, nil
}
