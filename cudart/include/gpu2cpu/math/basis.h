// What the device's own math routines are made of. They are straight-line code that vectorises in place. Some
// end in `rare ? library(x) : usual`, and that call is skipped unless a lane needs it. Each polynomial is a
// minimax fit on the interval named beside it, rounded one coefficient at a time.
#pragma once
#include "../../host_defines.h"
#include "../primitives.h"

__GPU2CPU_MATH(muladd, f32, float, float, float, float);
__GPU2CPU_MATH(muladd, f64, double, double, double, double);

// Starts a function each of whose operations must round on its own. Outside a function the pragma would leak
// into the program.
#define __GPU2CPU_AS_WRITTEN _Pragma("clang fp contract(off) reciprocal(off)")

// Define library_NAME, which is slow but right for every argument.
#define __GPU2CPU_LIBRARY_UNARY(name)                                                       \
  __GPU2CPU_MATH(name, f32, float, float);                                                  \
  __GPU2CPU_MATH(name, f64, double, double);                                                \
  __GPU2CPU_DEVICE float library_##name(float x) { return __gpu2cpu_math_##name##_f32(x); } \
  __GPU2CPU_DEVICE double library_##name(double x) { return __gpu2cpu_math_##name##_f64(x); }
#define __GPU2CPU_LIBRARY_BINARY(name)                                                                  \
  __GPU2CPU_MATH(name, f32, float, float, float);                                                       \
  __GPU2CPU_MATH(name, f64, double, double, double);                                                    \
  __GPU2CPU_DEVICE float library_##name(float x, float y) { return __gpu2cpu_math_##name##_f32(x, y); } \
  __GPU2CPU_DEVICE double library_##name(double x, double y) { return __gpu2cpu_math_##name##_f64(x, y); }

namespace __gpu2cpu {

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_nanf("");
constexpr double pi = 3.141592653589793, root_half = 0.7071067811865476, log2_e = 1.4426950408889634;

template <class Real>
struct Format;
template <>
struct Format<float> {
  using Bits = unsigned;
  static constexpr int width = 32, fraction_bits = 23, bias = 127;
  static constexpr float least = __FLT_DENORM_MIN__, least_normal = __FLT_MIN__, greatest = __FLT_MAX__;
  // Below this a number's last places are subnormal, and -ftz would lose them.
  static constexpr float tiny = least_normal * (4 << fraction_bits);
};
template <>
struct Format<double> {
  using Bits = unsigned long long;
  static constexpr int width = 64, fraction_bits = 52, bias = 1023;
  static constexpr double least = __DBL_DENORM_MIN__, least_normal = __DBL_MIN__, greatest = __DBL_MAX__;
  static constexpr double tiny = least_normal;
};

__GPU2CPU_ANYWHERE int bits_of(float x) { return __builtin_bit_cast(int, x); }
__GPU2CPU_ANYWHERE long long bits_of(double x) { return __builtin_bit_cast(long long, x); }
__GPU2CPU_ANYWHERE float from_bits(int bits) { return __builtin_bit_cast(float, bits); }
__GPU2CPU_ANYWHERE double from_bits(long long bits) { return __builtin_bit_cast(double, bits); }
__GPU2CPU_ANYWHERE float from_bits(unsigned bits) { return __builtin_bit_cast(float, bits); }
__GPU2CPU_ANYWHERE double from_bits(unsigned long long bits) { return __builtin_bit_cast(double, bits); }

// Fused where the CPU can do that, so whatever uses it must be accurate either way.
__GPU2CPU_DEVICE float muladd(float x, float y, float z) { return __gpu2cpu_math_muladd_f32(x, y, z); }
__GPU2CPU_DEVICE double muladd(double x, double y, double z) { return __gpu2cpu_math_muladd_f64(x, y, z); }

// Whether muladd is fused: 4097^2 is odd and needs 25 bits. This becomes a constant once the CPU is known.
__GPU2CPU_DEVICE bool fuses() { return muladd(4097.f, 4097.f, -16785408.f) != 0; }

// Evaluates a polynomial whose coefficients are given from the constant term up.
template <class Real>
__GPU2CPU_DEVICE Real polynomial(Real, Real c0) {
  return c0;
}
template <class Real, class... Rest>
__GPU2CPU_DEVICE Real polynomial(Real x, Real c0, Real c1, Rest... rest) {
  return muladd(polynomial(x, c1, rest...), x, c0);
}

__GPU2CPU_DEVICE double polynomial_in_pairs(double, double c0) { return c0; }
__GPU2CPU_DEVICE double polynomial_in_pairs(double x, double c0, double c1) { return muladd(c1, x, c0); }
template <class... Rest>
__GPU2CPU_DEVICE double polynomial_in_pairs(double x, double c0, double c1, double c2, Rest... rest) {
  return muladd(polynomial_in_pairs(x, c2, rest...), x * x, muladd(c1, x, c0));
}

// As `polynomial`, with a chain of dependent operations half as long, for one more multiplication.
template <class... Rest>
__GPU2CPU_DEVICE double long_polynomial(double x, double c0, double c1, Rest... rest) {
  return muladd(polynomial_in_pairs(x, c1, rest...), x, c0);
}

// Unlike fminf and fmaxf these keep a NaN, and are one instruction each.
__GPU2CPU_DEVICE float at_most(float x, float limit) { return limit < x ? limit : x; }
__GPU2CPU_DEVICE double at_most(double x, double limit) { return limit < x ? limit : x; }
__GPU2CPU_DEVICE float at_least(float x, float limit) { return limit > x ? limit : x; }
__GPU2CPU_DEVICE double at_least(double x, double limit) { return limit > x ? limit : x; }
__GPU2CPU_DEVICE float clamp(float x, float low, float high) { return at_most(at_least(x, low), high); }
__GPU2CPU_DEVICE double clamp(double x, double low, double high) { return at_most(at_least(x, low), high); }

// Unlike `?:` on expressions, this computes both sides and leaves no branch.
template <class Real>
__GPU2CPU_DEVICE Real either(bool first, Real x, Real y) {
  return first ? x : y;
}

template <class Real>
__GPU2CPU_DEVICE Real magnitude(Real x) {
  return __builtin_elementwise_abs(x);
}

template <class Real>
__GPU2CPU_DEVICE Real with_sign_of(Real sign, Real x) {
  return __builtin_elementwise_copysign(x, sign);
}

// Negates x if the top bit of `bits` is set.
template <class Real>
__GPU2CPU_DEVICE Real negated_by(typename Format<Real>::Bits bits, Real x) {
  return from_bits(bits_of(x) ^ (bits & bits_of(Real(-0.0))));
}

// A number or product rounded to the nearest integer, if it is below `limit`. Adding `shift` drops the
// fraction, and leaves the integer plus `offset` in the low bits.
template <class Real, int offset = 0>
struct Nearest {
  static constexpr Real limit = 1LL << (Format<Real>::fraction_bits - 1), shift = 3 * limit + offset;
  Real shifted;

  __GPU2CPU_DEVICE_MEMBER explicit Nearest(Real x) : shifted(x + shift) {}
  __GPU2CPU_DEVICE_MEMBER Nearest(Real x, Real factor) : shifted(muladd(x, factor, shift)) {}
  __GPU2CPU_DEVICE_MEMBER Real value() const { return shifted - shift; }
  __GPU2CPU_DEVICE_MEMBER typename Format<Real>::Bits low_bits() const { return bits_of(shifted); }
};

}  // namespace __gpu2cpu
