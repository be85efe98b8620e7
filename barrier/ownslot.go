package barrier

import (
	"cmp"
	"slices"

	"gpu2cpu/parallel"
)

// ownSlot reports whether two accesses are to one address that is fixed for each thread and that no two threads of
// the block share, as s[threadIdx.x] is in a block of one row. Program order is then enough.
func ownSlot(k *parallel.Kernel, x, y Access) bool {
	if x.addr == nil || x.addr != y.addr || !isScalarAccess(x.Op) || !isScalarAccess(y.Op) || k.Block == [3]int{} {
		return false
	}
	strides, ok := threadStrides(x.addr, maxAddressDepth)
	if !ok {
		return false
	}
	axes := []int{0, 1, 2}
	slices.SortFunc(axes, func(i, j int) int { return cmp.Compare(strides[i], strides[j]) })
	covered := max(x.Op.AccessType().ElemSize(), y.Op.AccessType().ElemSize())
	for _, axis := range axes {
		if extent := int64(k.Block[axis]); extent > 1 {
			if strides[axis] < covered {
				return false
			}
			covered += strides[axis] * (extent - 1)
		}
	}
	return true
}

const (
	maxAddressDepth = 8
	// maxStride keeps a block's addresses so close that wrapping at 32 bits cannot make two of them meet.
	maxStride = 1 << 18
)

func isScalarAccess(op *parallel.Op) bool {
	return op.Code == parallel.OpLoad || op.Code == parallel.OpStore
}

// threadStrides writes v as a sum of thread indices times constants, plus a part that is fixed for the block.
func threadStrides(v *parallel.Value, depth int) (strides [3]int64, ok bool) {
	op := v.Def()
	if op == nil {
		return strides, v.IsConst() || !v.IsLiteral() && v.Region().Owner() == nil
	}
	if depth == 0 || !op.IsPure() || op.Code == parallel.OpThreadID {
		return strides, false
	}
	if op.Code == parallel.OpThreadIdx {
		strides[op.Kind.Axis()] = 1
		return strides, true
	}
	for slot, arg := range op.Args() {
		part, ok := threadStrides(arg, depth-1)
		factor, linear := op.LinearFactor(slot)
		linear = linear && arg.Type.Bits >= 32 && -maxStride <= factor && factor <= maxStride
		if !ok || !linear && part != [3]int64{} {
			return strides, false
		}
		for axis := range strides {
			if strides[axis] += part[axis] * factor; strides[axis] < -maxStride || strides[axis] > maxStride {
				return strides, false
			}
		}
	}
	return strides, true
}
