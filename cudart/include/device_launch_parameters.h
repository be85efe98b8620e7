// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once
#include "vector_types.h"

#ifdef __CUDA__
// Each variable is an empty object whose x, y and z are properties that read a register. A macro would not
// do: host code often has variables of its own called blockDim and gridDim.
#define __GPU2CPU_AXIS(axis, reg)                             \
  __declspec(property(get = __get_##axis)) unsigned int axis; \
  __GPU2CPU_DEVICE unsigned int __get_##axis() { return __nvvm_read_ptx_sreg_##reg##_##axis(); }
#define __GPU2CPU_INDEX_VARIABLE(name, reg)                                   \
  struct __gpu2cpu_##name##_t {                                               \
    __GPU2CPU_AXIS(x, reg)                                                    \
    __GPU2CPU_AXIS(y, reg)                                                    \
    __GPU2CPU_AXIS(z, reg)                                                    \
    __GPU2CPU_DEVICE_MEMBER operator uint3() const { return uint3{x, y, z}; } \
    __GPU2CPU_DEVICE_MEMBER operator dim3() const { return dim3(x, y, z); }   \
  };                                                                          \
  extern const __device__ __attribute__((weak)) __gpu2cpu_##name##_t name

__GPU2CPU_INDEX_VARIABLE(threadIdx, tid);
__GPU2CPU_INDEX_VARIABLE(blockIdx, ctaid);
__GPU2CPU_INDEX_VARIABLE(blockDim, ntid);
__GPU2CPU_INDEX_VARIABLE(gridDim, nctaid);
#undef __GPU2CPU_INDEX_VARIABLE
#undef __GPU2CPU_AXIS

constexpr int warpSize = 32;
#endif
