// The math functions that CUDA adds to C's, for the host as well. All are computed in double precision.
#pragma once
#include "standard.h"

#include <math.h>

namespace __gpu2cpu {

constexpr double half_root_pi = 0.886226925452758;

// A number as the sum of two doubles, the second far smaller.
struct Wide {
  double high, low;
};

__GPU2CPU_ANYWHERE Wide operator+(Wide a, Wide b) {
  __GPU2CPU_AS_WRITTEN;
  double sum = a.high + b.high, from_b = sum - a.high;
  return {sum, (a.high - (sum - from_b)) + (b.high - from_b) + (a.low + b.low)};
}
__GPU2CPU_ANYWHERE Wide product(double a, double b) {
  __GPU2CPU_AS_WRITTEN;
  return {a * b, __builtin_fma(a, b, -(a * b))};
}
__GPU2CPU_ANYWHERE Wide operator*(Wide a, Wide b) {
  Wide p = product(a.high, b.high);
  return {p.high, p.low + (a.high * b.low + a.low * b.high)};
}
__GPU2CPU_ANYWHERE Wide operator/(Wide a, double b) {
  __GPU2CPU_AS_WRITTEN;
  double quotient = a.high / b;
  return {quotient, (__builtin_fma(-quotient, b, a.high) + a.low) / b};
}

__GPU2CPU_ANYWHERE double scaled_erfc(double x) {
  if (x > 25) {  // erfc is about to underflow, and its asymptotic series has converged
    double t = 0.5 / x / x;
    return 0.5641895835477563 / x *
           (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t * (1 - 11 * t * (1 - 13 * t)))))));
  }
  x = x < -27 ? -27 : x;  // where it has overflowed
  Wide square = product(x, x);
  double tail = ::erfc(x);
  return (tail + tail * square.low) * ::exp(square.high);
}

// Solves erf(x) = p, or erfc(x) = q where that is better conditioned, for p = 1 - q in [0, 1]. Winitzki's
// closed form is within 0.2%, and each of Halley's steps cubes the error: one is enough for a float and two
// for a double.
__GPU2CPU_ANYWHERE double halley_step(double x, double p, double q) {
  if (p < 0.75) {
    double newton = (p - ::erf(x)) * half_root_pi * ::exp(x * x);
    return x + newton / (1 - x * newton);
  }
  double scaled = scaled_erfc(x),
         slope = 1 / (scaled * half_root_pi);  // of -log(erfc(x)), which cannot underflow
  double newton = (__builtin_fma(-x, x, -::log(q)) + ::log(scaled)) / slope;
  return x + newton / (1 + newton * (slope / 2 - x));
}

template <class Real>
__GPU2CPU_ANYWHERE double inverse_erf(double p, double q) {
  double w = -::log(q * (1 + p)), b = 4.3307467508 - w / 2;
  double x = ::sqrt(::sqrt(b * b + w / 0.147) - b);
  x = halley_step(p < 1e-3 ? p * half_root_pi : x, p, q);
  if (sizeof(Real) == sizeof(double)) x = halley_step(x, p, q);
  return q == 0 ? __builtin_inf() : x;
}

template <class Real>
__GPU2CPU_ANYWHERE double erfinv(double y) {
  return ::copysign(inverse_erf<Real>(::fabs(y), 1 - ::fabs(y)), y);
}

template <class Real>
__GPU2CPU_ANYWHERE double erfcinv(double y) {
  return ::copysign(inverse_erf<Real>(::fabs(1 - y), y > 1 ? 2 - y : y), 1 - y);
}

// In the tail, erfc magnifies the rounding of its argument by 2z^2.
__GPU2CPU_ANYWHERE double normal_distribution(double x) {
  Wide z = Wide{-x, 0} * Wide{root_half, -4.833646656726457e-17};
  double tail = ::erfc(z.high) / 2;
  return z.high > 0.5 && z.high < 30 ? tail - tail * z.low * (2 * z.high + 0.5 / z.high) : tail;
}

#ifdef __CUDA_ARCH__
__GPU2CPU_ANYWHERE float normal_distribution(float x) { return normcdf(x); }
#endif

__GPU2CPU_ANYWHERE double reciprocal_cube_root(double x) {
  double r = 1 / ::cbrt(x);
  Wide one = product(x, r) * product(r, r);
  double refined = r + r * ((1 - one.high) - one.low) / 3;
  return refined == refined ? refined : r;
}

// The length of a vector as root * 2^exponent. Scaling by the largest coordinate keeps the squares in range.
struct Length {
  Wide root;
  int exponent;
  double special;  // the answer if it is zero, infinite or NaN, and otherwise 1

  template <class Real>
  __GPU2CPU_MEMBER Length(int count, const Real* coordinates) {
    double largest = 0;
    for (int i = 0; i < count; i++) largest = ::fmax(largest, ::fabs((double)coordinates[i]));
    ::frexp(largest, &exponent);
    Wide sum = {0, 0};
    for (int i = 0; i < count; i++) {
      double scaled = ::ldexp((double)coordinates[i], -exponent);
      sum = sum + product(scaled, scaled);
    }
    root.high = ::sqrt(sum.high);
    root.low = (__builtin_fma(-root.high, root.high, sum.high) + sum.low) / (2 * root.high);
    special = __builtin_isinf(largest) ? largest : sum.high > 0 ? 1 : sum.high;
  }

  __GPU2CPU_MEMBER double value() const {
    return special == 1 ? ::ldexp(root.high + root.low, exponent) : special;
  }
  __GPU2CPU_MEMBER double reciprocal() const {
    double r = 1 / root.high;
    return special == 1 ? ::ldexp(r + r * (__builtin_fma(-r, root.high, 1) - r * root.low), -exponent)
                        : 1 / special;
  }
};

template <class... Reals>
__GPU2CPU_ANYWHERE double length(bool reciprocal, double first, Reals... rest) {
  const double coordinates[] = {first, rest...};
  Length length(1 + sizeof...(rest), coordinates);
  return reciprocal ? length.reciprocal() : length.value();
}

// The square of a float is exact as a double, and in range.
template <class... Floats>
__GPU2CPU_ANYWHERE float length(bool reciprocal, float first, Floats... rest) {
  const double coordinates[] = {first, rest...};
  double sum = 0, largest = 0;
#pragma unroll
  for (double x : coordinates) sum += x * x, largest = ::fmax(largest, x * x);
  double root = ::sqrt(__builtin_isinf(largest) ? largest : sum);
  return reciprocal ? 1 / root : root;
}

// The modified Bessel function of order 0 or 1: its power series, and from 20 on its asymptotic one.
__GPU2CPU_ANYWHERE double bessel_i(int order, double x) {
  double a = ::fabs(x), result;
  if (a < 20) {
    Wide sum = {1, 0}, step = product(a / 2, a / 2);
    for (int k = 36; k > 0; k--) sum = sum * step / (k * (k + order)) + Wide{1, 0};
    result = (sum.high + sum.low) * (order ? a / 2 : 1);
  } else {
    a = a > 720 ? 720 : a;  // where it has overflowed
    double sum = 1;
    for (int k = 28; k > 0; k--) sum = 1 + sum * ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * a);
    double half = a > 700 ? ::exp(a / 2) : 1;
    result = sum / ::sqrt(2 * pi * a) * (a > 700 ? half : ::exp(a)) * half;
  }
  return order ? ::copysign(result, x) : result;
}

// The recurrence of the Bessel functions is stable upwards for Y, and for J only while the order is below x.
__GPU2CPU_ANYWHERE double raise_bessel_order(int order, double x, double zeroth, double first) {
  for (int k = 1; k < order && !__builtin_isinf(first); k++) {
    double next = 2.0 * k / x * first - zeroth;
    zeroth = first, first = next;
  }
  return order == 0 ? zeroth : first;
}

__GPU2CPU_ANYWHERE double bessel_y(int order, double x) {
  return order < 0 ? __builtin_nan("") : raise_bessel_order(order, x, ::y0(x), ::y1(x));
}

__GPU2CPU_ANYWHERE double bessel_j(int order, double x) {
  if (order < 0) return __builtin_nan("");
  double zeroth = ::j0(x), first = ::j1(x);
  if (order < 2 || !(::fabs(x) < order)) return raise_bessel_order(order, x, zeroth, first);
  // Going down from a far higher order gives the ratio of each function to the one before.
  double ratio = 0, to_first = 1;
  for (long long k = order + 16LL + (int)::sqrt(50.0 * order); k > 1; k--) {
    ratio = x / (2 * k - x * ratio);
    to_first *= k <= order ? ratio : 1;
  }
  return to_first * (::fabs(first) > ::fabs(zeroth) ? first : zeroth * x / (2 - x * ratio));
}

}  // namespace __gpu2cpu

// `f` is the suffix of the names.
#define __GPU2CPU_SPECIAL_FUNCTIONS(Real, f)                                               \
  __GPU2CPU_ANYWHERE Real erfinv##f(Real y) { return __gpu2cpu::erfinv<Real>(y); }         \
  __GPU2CPU_ANYWHERE Real erfcinv##f(Real y) { return __gpu2cpu::erfcinv<Real>(y); }       \
  __GPU2CPU_ANYWHERE Real erfcx##f(Real x) { return __gpu2cpu::scaled_erfc(x); }           \
  __GPU2CPU_ANYWHERE Real normcdf##f(Real x) { return __gpu2cpu::normal_distribution(x); } \
  __GPU2CPU_ANYWHERE Real normcdfinv##f(Real p) {                                          \
    return 0 - 1.4142135623730951 * __gpu2cpu::erfcinv<Real>(2.0 * p);                     \
  }                                                                                        \
  __GPU2CPU_ANYWHERE Real rcbrt##f(Real x) { return __gpu2cpu::reciprocal_cube_root(x); }  \
  __GPU2CPU_ANYWHERE void sincospi##f(Real x, Real* sine, Real* cosine) {                  \
    *sine = sinpi(x), *cosine = cospi(x);                                                  \
  }                                                                                        \
  __GPU2CPU_DEVICE Real cyl_bessel_i0##f(Real x) { return __gpu2cpu::bessel_i(0, x); }     \
  __GPU2CPU_DEVICE Real cyl_bessel_i1##f(Real x) { return __gpu2cpu::bessel_i(1, x); }     \
  __GPU2CPU_DEVICE Real jn##f(int order, Real x) { return __gpu2cpu::bessel_j(order, x); } \
  __GPU2CPU_DEVICE Real yn##f(int order, Real x) { return __gpu2cpu::bessel_y(order, x); }

// These have no overloads for float, which leaves names such as norm free for programs' own.
#define __GPU2CPU_LENGTHS(Real, f)                                                                      \
  __GPU2CPU_DEVICE Real rhypot##f(Real x, Real y) { return __gpu2cpu::length(true, x, y); }             \
  __GPU2CPU_DEVICE Real norm3d##f(Real x, Real y, Real z) { return __gpu2cpu::length(false, x, y, z); } \
  __GPU2CPU_DEVICE Real rnorm3d##f(Real x, Real y, Real z) { return __gpu2cpu::length(true, x, y, z); } \
  __GPU2CPU_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {                                     \
    return __gpu2cpu::length(false, x, y, z, w);                                                        \
  }                                                                                                     \
  __GPU2CPU_DEVICE Real rnorm4d##f(Real x, Real y, Real z, Real w) {                                    \
    return __gpu2cpu::length(true, x, y, z, w);                                                         \
  }                                                                                                     \
  __GPU2CPU_DEVICE Real norm##f(int count, const Real* vector) {                                        \
    return __gpu2cpu::Length(count, vector).value();                                                    \
  }                                                                                                     \
  __GPU2CPU_DEVICE Real rnorm##f(int count, const Real* vector) {                                       \
    return __gpu2cpu::Length(count, vector).reciprocal();                                               \
  }

// The host's side of three that the device has as primitives. Newer C libraries have them too.
#if !__GLIBC_PREREQ(2, 42)
static inline double rsqrt(double x) { return 1 / sqrt(x); }
static inline float rsqrtf(float x) { return 1 / sqrtf(x); }
#endif
#if !__GLIBC_PREREQ(2, 41)
static inline double sinpi(double x) {
  double turn = remainder(x, 2), folded = fmin(fabs(turn), 1 - fabs(turn));
  return copysign(sin(folded * __gpu2cpu::pi), folded == 0 ? x : turn);
}
static inline double cospi(double x) { return sin((0.5 - fabs(remainder(x, 2))) * __gpu2cpu::pi); }
static inline float sinpif(float x) { return sinpi((double)x); }
static inline float cospif(float x) { return cospi((double)x); }
#endif
#define __GPU2CPU_HOST_OVERLOADS(name)                                           \
  static inline float name(float x) { return name##f(x); }                       \
  template <class Integer, class = typename __gpu2cpu::IfInteger<Integer>::Type> \
  static inline double name(Integer x) {                                         \
    return name((double)x);                                                      \
  }
__GPU2CPU_HOST_OVERLOADS(rsqrt)
__GPU2CPU_HOST_OVERLOADS(sinpi)
__GPU2CPU_HOST_OVERLOADS(cospi)
#undef __GPU2CPU_HOST_OVERLOADS

__GPU2CPU_SPECIAL_FUNCTIONS(double, )
__GPU2CPU_SPECIAL_FUNCTIONS(float, )
__GPU2CPU_SPECIAL_FUNCTIONS(float, f)
__GPU2CPU_LENGTHS(double, )
__GPU2CPU_LENGTHS(float, f)
#undef __GPU2CPU_LENGTHS
#undef __GPU2CPU_SPECIAL_FUNCTIONS
