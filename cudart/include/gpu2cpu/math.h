// Device math.
#pragma once
#include "../host_defines.h"
#include "math_primitives.h"
#define __GPU2CPU_F1(n) __GPU2CPU_UNARY(n) __GPU2CPU_DEVICE float n##f(float x) { return __gpu2cpu_math_##n##_f32(x); } \
 __GPU2CPU_DEVICE float n(float x) { return n##f(x); } __GPU2CPU_DEVICE double n(double x) { return __gpu2cpu_math_##n##_f64(x); } namespace std { using ::n; }
#define __GPU2CPU_F2(n) __GPU2CPU_BINARY(n) __GPU2CPU_DEVICE float n##f(float x, float y) { return __gpu2cpu_math_##n##_f32(x, y); } \
 __GPU2CPU_DEVICE float n(float x, float y) { return n##f(x, y); } __GPU2CPU_DEVICE double n(double x, double y) { return __gpu2cpu_math_##n##_f64(x, y); } namespace std { using ::n; }
__GPU2CPU_F1(fabs)
__GPU2CPU_F1(sqrt)
__GPU2CPU_F1(rsqrt)
__GPU2CPU_F1(cbrt)
__GPU2CPU_F1(floor)
__GPU2CPU_F1(ceil)
__GPU2CPU_F1(trunc)
__GPU2CPU_F1(rint)
__GPU2CPU_F1(round)
__GPU2CPU_F1(exp)
__GPU2CPU_F1(exp2)
__GPU2CPU_F1(exp10)
__GPU2CPU_F1(expm1)
__GPU2CPU_F1(log)
__GPU2CPU_F1(log2)
__GPU2CPU_F1(log10)
__GPU2CPU_F1(log1p)
__GPU2CPU_F1(sin)
__GPU2CPU_F1(cos)
__GPU2CPU_F1(tan)
__GPU2CPU_F1(sinpi)
__GPU2CPU_F1(cospi)
__GPU2CPU_F1(asin)
__GPU2CPU_F1(acos)
__GPU2CPU_F1(atan)
__GPU2CPU_F1(sinh)
__GPU2CPU_F1(cosh)
__GPU2CPU_F1(tanh)
__GPU2CPU_F1(asinh)
__GPU2CPU_F1(acosh)
__GPU2CPU_F1(atanh)
__GPU2CPU_F1(erf)
__GPU2CPU_F1(erfc)
__GPU2CPU_F1(lgamma)
__GPU2CPU_F1(tgamma)
__GPU2CPU_F2(fmin)
__GPU2CPU_F2(fmax)
__GPU2CPU_F2(copysign)
__GPU2CPU_F2(pow)
__GPU2CPU_F2(atan2)
__GPU2CPU_F2(hypot)
__GPU2CPU_F2(fmod)
__GPU2CPU_F2(remainder)
__GPU2CPU_DEVICE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
__GPU2CPU_DEVICE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
__GPU2CPU_DEVICE int abs(int x) { return x < 0 ? -(unsigned)x : x; }
__GPU2CPU_DEVICE float __expf(float x) { return expf(x); }
__GPU2CPU_DEVICE float __logf(float x) { return logf(x); }
__GPU2CPU_DEVICE float __fdividef(float x, float y) { return x / y; }
__GPU2CPU_DEVICE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__GPU2CPU_DEVICE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__GPU2CPU_DEVICE int __float2int_rz(float x) { return (int)x; }
__GPU2CPU_DEVICE unsigned __float2uint_rz(float x) { return (unsigned)x; }
__GPU2CPU_DEVICE int __float2int_rn(float x) { return (int)rintf(x); }
__GPU2CPU_DEVICE int __float2int_rd(float x) { return (int)floorf(x); }
__GPU2CPU_DEVICE int __float2int_ru(float x) { return (int)ceilf(x); }
