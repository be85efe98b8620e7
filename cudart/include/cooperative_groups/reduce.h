// Reductions over tiles and coalesced groups. Every thread gets the same result.
#pragma once
#include "scan.h"

#if defined(__cplusplus) && defined(__CUDA__)
namespace cooperative_groups {

template <class Value, class Combine>
__GPU2CPU_DEVICE Value reduce(const coalesced_group& group, Value value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class Value, class Combine>
__GPU2CPU_DEVICE Value reduce(const __detail::tile<Size, false>& group, Value value, Combine combine) {
#pragma unroll
  for (unsigned distance = 1; distance < Size; distance *= 2)
    value = combine(value, group.shfl_xor(value, distance));
  return group.shfl(value, 0);  // the one thread that combined them in order
}

template <unsigned Size, class Value, class Combine>
__GPU2CPU_DEVICE Value reduce(const __detail::tile<Size, true>& group, Value value, Combine combine) {
  return group.__fold_warps(reduce(__detail::tile<32>(), value, combine), 0, 0, Size / 32, combine);
}

}  // namespace cooperative_groups
#endif
