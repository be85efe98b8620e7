// The routines that clang calls to multiply and divide _Complex numbers, of which std::complex is made. They
// do not recover an infinity from a result that is NaN in both parts, as C's optional annex G would.
#pragma once
#include "../../host_defines.h"

// Division scales by the larger part of the divisor, so that its square stays in range.
#define __GPU2CPU_COMPLEX_ARITHMETIC(Real, multiply, divide)                                      \
  extern "C" __device__ __GPU2CPU_INLINE Real _Complex multiply(Real a, Real b, Real c, Real d) { \
    return __builtin_complex(a * c - b * d, a * d + b * c);                                       \
  }                                                                                               \
  extern "C" __device__ __GPU2CPU_INLINE Real _Complex divide(Real a, Real b, Real c, Real d) {   \
    Real size = fmax(fabs(c), fabs(d)), x = c / size, y = d / size, norm = c * x + d * y;         \
    return size == 0 ? __builtin_complex(a / c, b / c)                                            \
                     : __builtin_complex((a * x + b * y) / norm, (b * x - a * y) / norm);         \
  }
__GPU2CPU_COMPLEX_ARITHMETIC(float, __mulsc3, __divsc3)
__GPU2CPU_COMPLEX_ARITHMETIC(double, __muldc3, __divdc3)
#undef __GPU2CPU_COMPLEX_ARITHMETIC
