package barrier

import (
	"cmp"
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// ownSlot reports whether two accesses are to one address that is fixed for each thread and that no two threads of
// the block share, as s[threadIdx.x] is in a block of one row. Program order is then enough.
func ownSlot(k *parallel.Kernel, x, y Access) bool {
	if x.addr == nil || x.addr != y.addr || !isScalarAccess(x.Op) || !isScalarAccess(y.Op) || k.Block == [3]int{} {
		return false
	}
	form := facts.AffineOf(x.addr)
	for v := range form.Terms {
		if !facts.IsBlockConstant(v) {
			return false
		}
	}
	strides, axes := form.Thread, []int{0, 1, 2}
	slices.SortFunc(axes, func(i, j int) int { return cmp.Compare(strides[i], strides[j]) })
	covered := max(x.Op.AccessType().ElemSize(), y.Op.AccessType().ElemSize())
	for _, axis := range axes {
		if extent := int64(k.Block[axis]); extent > 1 {
			if strides[axis] < covered || strides[axis] > maxStride {
				return false
			}
			covered += strides[axis] * (extent - 1)
		}
	}
	return true
}

// maxStride keeps a block's addresses so close that wrapping at 32 bits cannot make two of them meet.
const maxStride = 1 << 18

func isScalarAccess(op *parallel.Op) bool {
	return op.Code == parallel.OpLoad || op.Code == parallel.OpStore
}
