// Arithmetic and conversions in each of the four rounding modes, never contracted. The CPU's mode stays as it
// is: each finds the nearest result, learns on which side of it the exact one lies, and steps to the
// neighbour if it must.
#pragma once
#include "basis.h"

namespace __gpu2cpu {

// Nearest even, toward zero, up and down, as in the suffixes of CUDA's names.
enum Rounding { rn, rz, ru, rd };

// `above` and `below` say where the exact result lies. A nearest result of zero has the exact one's sign.
template <class Real>
__GPU2CPU_DEVICE Real direct(Rounding mode, Real nearest, bool above, bool below) {
  bool negative = bits_of(nearest) < 0;
  bool outside = negative ? below : above, inside = negative ? above : below;
  bool away = mode == (negative ? rd : ru);
  return mode == rn ? nearest : from_bits(bits_of(nearest) + (away ? outside : -inside));
}

// An exact sum of zero is negative when rounding down, unless both terms are positive zeros.
template <class Real>
__GPU2CPU_DEVICE Real nearest_sum(Rounding mode, Real x, Real y) {
  __GPU2CPU_AS_WRITTEN;
  return mode == rd ? -(-x - y) : x + y;
}

// What x + y loses in rounding. It is infinite for a sum that overflows, and NaN for an infinite term.
template <class Real>
__GPU2CPU_DEVICE Real sum_error(Real x, Real y) {
  __GPU2CPU_AS_WRITTEN;
  bool ordered = __builtin_elementwise_abs(x) >= __builtin_elementwise_abs(y);
  return (ordered ? y : x) - ((x + y) - (ordered ? x : y));
}

template <class Real>
__GPU2CPU_DEVICE Real add(Rounding mode, Real x, Real y) {
  // Scaling keeps the error from being subnormal, which -ftz would lose.
  Real factor = at_least(magnitude(x), magnitude(y)) < 1 ? 1LL << 60 : 1;
  Real error = sum_error(x * factor, y * factor);
  return direct(mode, nearest_sum(mode, x, y), error > 0, error < 0);
}

// Whether x * y > z exactly. A difference that underflows keeps its sign, and a true zero is positive.
template <class Real>
__GPU2CPU_DEVICE bool product_exceeds(Real x, Real y, Real z) {
  Real difference = __builtin_elementwise_fma(-x, y, z == 0 ? 0 : z);
  return bits_of(difference) < 0 && difference == difference;
}

template <class Real>
__GPU2CPU_DEVICE Real multiply(Rounding mode, Real x, Real y) {
  __GPU2CPU_AS_WRITTEN;
  Real product = x * y;
  return direct(mode, product, product_exceeds(x, y, product), product_exceeds(-x, y, -product));
}

template <class Real>
__GPU2CPU_DEVICE Real quotient(Rounding mode, Real x, Real y) {
  __GPU2CPU_AS_WRITTEN;
  Real nearest = x / y, dividend = y < 0 ? -x : x, divisor = y < 0 ? -y : y;
  return direct(mode, nearest, product_exceeds(-nearest, divisor, -dividend),
                product_exceeds(nearest, divisor, dividend));
}

template <class Real>
__GPU2CPU_DEVICE Real square_root(Rounding mode, Real x) {
  Real root = __builtin_elementwise_sqrt(x);
  return direct(mode, root, product_exceeds(-root, root, -x), product_exceeds(root, root, x));
}

// Rounds x + error, where the error is less than x's last place.
__GPU2CPU_DEVICE float narrow(Rounding mode, double x, double error = 0) {
  float nearest = x;
  double excess = (x - nearest) + error;
  return direct(mode, nearest, excess > 0, excess < 0);
}

__GPU2CPU_DEVICE float fused(Rounding mode, float x, float y, float z) {
  __GPU2CPU_AS_WRITTEN;
  double product = (double)x * y;  // exact
  return mode == rn ? __builtin_fmaf(x, y, z)
                    : narrow(mode, nearest_sum<double>(mode, product, z), sum_error<double>(product, z));
}

__GPU2CPU_DEVICE double fused(Rounding mode, double x, double y, double z) {
  __GPU2CPU_AS_WRITTEN;
  double nearest = __builtin_fma(x, y, z);
  // Scaling keeps the error below from overflowing, and from underflowing unless z - nearest is exact.
  double size = __builtin_fmax(__builtin_fabs(z), __builtin_fabs(nearest));
  double factor = size < 1e-270                  ? 18446744073709551616.0 * 18446744073709551616.0
                  : __builtin_isinf(z - nearest) ? 0.25
                                                 : 1;
  bool scale_x = (__builtin_fabs(x) < __builtin_fabs(y)) == (factor > 1);
  double a = scale_x ? x * factor : x, b = scale_x ? y : y * factor;
  // The error is a * b + high + low.
  double high = z * factor - nearest * factor, low = sum_error(z * factor, -nearest * factor);
  double error = __builtin_fma(a, b, high) + low;
  bool above = low == 0 ? product_exceeds(a, b, -high) : error > 0;
  bool below = low == 0 ? product_exceeds(-a, b, high) : error < 0;
  bool overflowed =
      __builtin_isinf(nearest) && __builtin_isfinite(x) && __builtin_isfinite(y) && __builtin_isfinite(z);
  double signed_for_mode = mode == rd ? -__builtin_fma(-x, y, -z) : nearest;
  return direct(mode, signed_for_mode, overflowed ? nearest < 0 : above, overflowed ? nearest > 0 : below);
}

template <class Real, class Integer>
__GPU2CPU_DEVICE Real from_integer(Rounding mode, Integer n) {
  Real nearest = n;
  // The power of two just past the integer's range.
  constexpr Real limit = Real(1ull << (8 * sizeof(Integer) - 1)) * (Integer(-1) < 0 ? 1 : 2);
  Integer back = nearest < limit ? (Integer)nearest : n;
  return direct(mode, nearest, n > back, n < back || nearest >= limit);
}

template <class Real>
__GPU2CPU_DEVICE Real whole(Rounding mode, Real x) {
  return mode == rn   ? __builtin_elementwise_rint(x)
         : mode == ru ? __builtin_elementwise_ceil(x)
         : mode == rd ? __builtin_elementwise_floor(x)
                      : x;
}

}  // namespace __gpu2cpu

// `p` is the letter that stands for the type in the names.
#define __GPU2CPU_ARITHMETIC(Real, p, mode)                                                                  \
  __GPU2CPU_DEVICE Real __##p##add_##mode(Real x, Real y) { return __gpu2cpu::add(__gpu2cpu::mode, x, y); }  \
  __GPU2CPU_DEVICE Real __##p##sub_##mode(Real x, Real y) { return __gpu2cpu::add(__gpu2cpu::mode, x, -y); } \
  __GPU2CPU_DEVICE Real __##p##mul_##mode(Real x, Real y) {                                                  \
    return __gpu2cpu::multiply(__gpu2cpu::mode, x, y);                                                       \
  }                                                                                                          \
  __GPU2CPU_DEVICE Real __##p##div_##mode(Real x, Real y) {                                                  \
    return __gpu2cpu::quotient(__gpu2cpu::mode, x, y);                                                       \
  }                                                                                                          \
  __GPU2CPU_DEVICE Real __##p##rcp_##mode(Real x) { return __##p##div_##mode(1, x); }                        \
  __GPU2CPU_DEVICE Real __##p##sqrt_##mode(Real x) { return __gpu2cpu::square_root(__gpu2cpu::mode, x); }

// A cast to an integer saturates in device code, and drops the fraction.
#define __GPU2CPU_CONVERSIONS(Integer, name, mode)                                                           \
  __GPU2CPU_DEVICE Integer __float2##name##_##mode(float x) { return __gpu2cpu::whole(__gpu2cpu::mode, x); } \
  __GPU2CPU_DEVICE Integer __double2##name##_##mode(double x) {                                              \
    return __gpu2cpu::whole(__gpu2cpu::mode, x);                                                             \
  }                                                                                                          \
  __GPU2CPU_DEVICE float __##name##2float_##mode(Integer n) {                                                \
    return __gpu2cpu::from_integer<float>(__gpu2cpu::mode, n);                                               \
  }                                                                                                          \
  __GPU2CPU_DEVICE double __##name##2double_##mode(Integer n) {                                              \
    return __gpu2cpu::from_integer<double>(__gpu2cpu::mode, n);                                              \
  }

#define __GPU2CPU_IN_MODE(mode)                                                                            \
  __GPU2CPU_ARITHMETIC(float, f, mode)                                                                     \
  __GPU2CPU_ARITHMETIC(double, d, mode)                                                                    \
  __GPU2CPU_CONVERSIONS(int, int, mode)                                                                    \
  __GPU2CPU_CONVERSIONS(unsigned, uint, mode)                                                              \
  __GPU2CPU_CONVERSIONS(long long, ll, mode)                                                               \
  __GPU2CPU_CONVERSIONS(unsigned long long, ull, mode)                                                     \
  __GPU2CPU_DEVICE float __double2float_##mode(double x) { return __gpu2cpu::narrow(__gpu2cpu::mode, x); } \
  __GPU2CPU_DEVICE float __fmaf_##mode(float x, float y, float z) {                                        \
    return __gpu2cpu::fused(__gpu2cpu::mode, x, y, z);                                                     \
  }                                                                                                        \
  __GPU2CPU_DEVICE float __fmaf_ieee_##mode(float x, float y, float z) { return __fmaf_##mode(x, y, z); }  \
  __GPU2CPU_DEVICE double __fma_##mode(double x, double y, double z) {                                     \
    return __gpu2cpu::fused(__gpu2cpu::mode, x, y, z);                                                     \
  }
__GPU2CPU_IN_MODE(rn)
__GPU2CPU_IN_MODE(rz)
__GPU2CPU_IN_MODE(ru)
__GPU2CPU_IN_MODE(rd)
#undef __GPU2CPU_IN_MODE
#undef __GPU2CPU_CONVERSIONS
#undef __GPU2CPU_ARITHMETIC

__GPU2CPU_DEVICE float __frsqrt_rn(float x) { return __drcp_rn(__dsqrt_rn(x)); }

__GPU2CPU_DEVICE int __float_as_int(float x) { return __gpu2cpu::bits_of(x); }
__GPU2CPU_DEVICE unsigned __float_as_uint(float x) { return __gpu2cpu::bits_of(x); }
__GPU2CPU_DEVICE float __int_as_float(int bits) { return __gpu2cpu::from_bits(bits); }
__GPU2CPU_DEVICE float __uint_as_float(unsigned bits) { return __int_as_float(bits); }
__GPU2CPU_DEVICE long long __double_as_longlong(double x) { return __gpu2cpu::bits_of(x); }
__GPU2CPU_DEVICE double __longlong_as_double(long long bits) { return __gpu2cpu::from_bits(bits); }
__GPU2CPU_DEVICE int __double2hiint(double x) { return __gpu2cpu::bits_of(x) >> 32; }
__GPU2CPU_DEVICE int __double2loint(double x) { return __gpu2cpu::bits_of(x); }
__GPU2CPU_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}
