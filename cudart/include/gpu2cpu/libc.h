// The parts of the C library, apart from math, that device code may call, and CUDA's clocks and traps.
#pragma once
#include "../host_defines.h"
#include "primitives.h"

// Clang packs the arguments of printf and calls vprintf by name, without asking for its definition.
extern "C" __device__ int printf(const char*, ...);
extern "C" __device__ __GPU2CPU_INLINE __attribute__((used)) int vprintf(const char* __format,
                                                                         const char* __arguments) {
  return __gpu2cpu_rt_vprintf(__format, __arguments);
}

__GPU2CPU_DEVICE void* malloc(__SIZE_TYPE__ __size) { return __gpu2cpu_rt_malloc(__size); }
__GPU2CPU_DEVICE void free(void* __memory) { __gpu2cpu_rt_free(__memory); }
__GPU2CPU_DEVICE void* memcpy(void* __to, const void* __from, __SIZE_TYPE__ __size) {
  return __builtin_memcpy(__to, __from, __size);
}
__GPU2CPU_DEVICE void* memset(void* __to, int __byte, __SIZE_TYPE__ __size) {
  return __builtin_memset(__to, __byte, __size);
}

// What the C library's assert macro calls.
__GPU2CPU_DEVICE __attribute__((noreturn)) void __assert_fail(const char* __condition, const char* __file,
                                                              unsigned __line, const char* __function) {
  __gpu2cpu_rt_report_assert(__condition, __file, __line, __function);
  __gpu2cpu_trap(710);  // cudaErrorAssert
}
__GPU2CPU_DEVICE __attribute__((noreturn)) void __trap() {
  __gpu2cpu_trap(719);  // cudaErrorLaunchFailure
}
// With no debugger attached, a breakpoint ends the kernel.
__GPU2CPU_DEVICE void __brkpt() { __trap(); }

__GPU2CPU_DEVICE long clock() { return __gpu2cpu_rt_clock(); }
__GPU2CPU_DEVICE long long clock64() { return __gpu2cpu_rt_clock(); }
// A sleep may last from zero to twice the time asked for. The loops that it appears in yield because they
// poll.
__GPU2CPU_DEVICE void __nanosleep(unsigned) {}
