// Prefix sums over tiles and coalesced groups, and the operations that they and reduce take.
#pragma once
#include "../cooperative_groups.h"

#if defined(__cplusplus) && defined(__CUDA__)
namespace cooperative_groups {

#define __GPU2CPU_OPERATION(name, ...)                                                       \
  template <class Value>                                                                     \
  struct name {                                                                              \
    __GPU2CPU_DEVICE_MEMBER Value operator()(Value a, Value b) const { return __VA_ARGS__; } \
  }
__GPU2CPU_OPERATION(plus, a + b);
__GPU2CPU_OPERATION(less, b < a ? b : a);
__GPU2CPU_OPERATION(greater, a < b ? b : a);
__GPU2CPU_OPERATION(bit_and, a& b);
__GPU2CPU_OPERATION(bit_or, a | b);
__GPU2CPU_OPERATION(bit_xor, a ^ b);
#undef __GPU2CPU_OPERATION

namespace __detail {

template <unsigned MaxSize, class Group, class Value, class Combine>
__GPU2CPU_DEVICE Value scan_lanes(const Group& group, Value value, Combine combine) {
#pragma unroll
  for (unsigned distance = 1; distance < MaxSize; distance *= 2) {
    Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}

template <class Value>
struct prefixes {
  Value inclusive, exclusive;  // the second means nothing to the first thread
};

template <class Value, class Combine>
__GPU2CPU_DEVICE prefixes<Value> scan(const coalesced_group& group, Value value, Combine combine) {
  value = scan_lanes<32>(group, value, combine);
  return {value, group.shfl_up(value, 1)};
}

template <unsigned Size, class Value, class Combine>
__GPU2CPU_DEVICE prefixes<Value> scan(const tile<Size, false>& group, Value value, Combine combine) {
  value = scan_lanes<Size>(group, value, combine);
  return {value, group.shfl_up(value, 1)};
}

template <unsigned Size, class Value, class Combine>
__GPU2CPU_DEVICE prefixes<Value> scan(const tile<Size, true>& group, Value value, Combine combine) {
  prefixes<Value> own = scan(tile<32>(), value, combine);
  unsigned warp = group.thread_rank() / 32;
  Value earlier = group.__fold_warps(own.inclusive, 31, 0, warp, combine);
  if (warp == 0) return own;
  return {combine(earlier, own.inclusive),
          __gpu2cpu::lane() == 0 ? earlier : Value(combine(earlier, own.exclusive))};
}

}  // namespace __detail

template <class Group, class Value, class Combine = plus<Value>>
__GPU2CPU_DEVICE Value inclusive_scan(const Group& group, Value value, Combine combine = {}) {
  return __detail::scan(group, value, combine).inclusive;
}

// The first thread gets zero, whatever the operation.
template <class Group, class Value, class Combine = plus<Value>>
__GPU2CPU_DEVICE Value exclusive_scan(const Group& group, Value value, Combine combine = {}) {
  value = __detail::scan(group, value, combine).exclusive;
  return group.thread_rank() == 0 ? Value{} : value;
}

}  // namespace cooperative_groups
#endif
