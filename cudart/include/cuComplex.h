// Complex numbers as float2 and double2, for C and C++.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

// `f` is the suffix of the names. Division scales the divisor's parts to a half at most, so that the sums of
// products stay in range.
#define __GPU2CPU_COMPLEX(Complex, Real, f)                                                  \
  __GPU2CPU_ANYWHERE Complex make_##Complex(Real re, Real im) {                              \
    Complex z = {re, im};                                                                    \
    return z;                                                                                \
  }                                                                                          \
  __GPU2CPU_ANYWHERE Real cuCreal##f(Complex z) { return z.x; }                              \
  __GPU2CPU_ANYWHERE Real cuCimag##f(Complex z) { return z.y; }                              \
  __GPU2CPU_ANYWHERE Real cuCabs##f(Complex z) { return hypot##f(z.x, z.y); }                \
  __GPU2CPU_ANYWHERE Complex cuConj##f(Complex z) { return make_##Complex(z.x, -z.y); }      \
  __GPU2CPU_ANYWHERE Complex cuCadd##f(Complex a, Complex b) {                               \
    return make_##Complex(a.x + b.x, a.y + b.y);                                             \
  }                                                                                          \
  __GPU2CPU_ANYWHERE Complex cuCsub##f(Complex a, Complex b) {                               \
    return make_##Complex(a.x - b.x, a.y - b.y);                                             \
  }                                                                                          \
  __GPU2CPU_ANYWHERE Complex cuCmul##f(Complex a, Complex b) {                               \
    return make_##Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                     \
  }                                                                                          \
  __GPU2CPU_ANYWHERE Complex cuCfma##f(Complex a, Complex b, Complex c) {                    \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);         \
  }                                                                                          \
  __GPU2CPU_ANYWHERE Complex cuCdiv##f(Complex a, Complex b) {                               \
    Real size = fmax##f(fabs##f(b.x), fabs##f(b.y)), x = b.x / size / 2, y = b.y / size / 2, \
         norm = b.x * x + b.y * y;                                                           \
    return make_##Complex((a.x * x + a.y * y) / norm, (a.y * x - a.x * y) / norm);           \
  }
__GPU2CPU_COMPLEX(cuFloatComplex, float, f)
__GPU2CPU_COMPLEX(cuDoubleComplex, double, )
#undef __GPU2CPU_COMPLEX

__GPU2CPU_ANYWHERE cuComplex make_cuComplex(float re, float im) { return make_cuFloatComplex(re, im); }
__GPU2CPU_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
__GPU2CPU_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}

#endif
