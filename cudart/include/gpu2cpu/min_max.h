// min and max on every pair of types that CUDA has them for, on the host as well.
#pragma once
#include "../host_defines.h"

#define __GPU2CPU_INTEGER_MIN_MAX(min_name, max_name, Result, A, B)                      \
  __GPU2CPU_ANYWHERE Result min_name(A a, B b) { return (Result)a < (Result)b ? a : b; } \
  __GPU2CPU_ANYWHERE Result max_name(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define __GPU2CPU_MIN_MAX_OF_WIDTH(T)                                     \
  __GPU2CPU_INTEGER_MIN_MAX(min, max, T, T, T)                            \
  __GPU2CPU_INTEGER_MIN_MAX(min, max, unsigned T, unsigned T, unsigned T) \
  __GPU2CPU_INTEGER_MIN_MAX(min, max, unsigned T, T, unsigned T)          \
  __GPU2CPU_INTEGER_MIN_MAX(min, max, unsigned T, unsigned T, T)
#define __GPU2CPU_FLOAT_MIN_MAX(Result, suffix, A, B)                                    \
  __GPU2CPU_ANYWHERE Result min(A a, B b) { return fmin##suffix((Result)a, (Result)b); } \
  __GPU2CPU_ANYWHERE Result max(A a, B b) { return fmax##suffix((Result)a, (Result)b); }

__GPU2CPU_MIN_MAX_OF_WIDTH(int)
__GPU2CPU_MIN_MAX_OF_WIDTH(long)
__GPU2CPU_MIN_MAX_OF_WIDTH(long long)
__GPU2CPU_INTEGER_MIN_MAX(umin, umax, unsigned, unsigned, unsigned)
__GPU2CPU_INTEGER_MIN_MAX(llmin, llmax, long long, long long, long long)
__GPU2CPU_INTEGER_MIN_MAX(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
__GPU2CPU_FLOAT_MIN_MAX(float, f, float, float)
__GPU2CPU_FLOAT_MIN_MAX(double, , double, double)
__GPU2CPU_FLOAT_MIN_MAX(double, , float, double)
__GPU2CPU_FLOAT_MIN_MAX(double, , double, float)

#undef __GPU2CPU_FLOAT_MIN_MAX
#undef __GPU2CPU_MIN_MAX_OF_WIDTH
#undef __GPU2CPU_INTEGER_MIN_MAX
