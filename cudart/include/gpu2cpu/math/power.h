// Powers, roots and remainders.
#pragma once
#include "logarithm.h"

namespace __gpu2cpu {

__GPU2CPU_LIBRARY_UNARY(cbrt)
__GPU2CPU_LIBRARY_BINARY(pow)
__GPU2CPU_LIBRARY_BINARY(hypot)
__GPU2CPU_LIBRARY_BINARY(fmod)

// x^y from |x|^y, where y is small enough for Nearest.
__GPU2CPU_DEVICE float signed_power(float x, float y, float power) {
  Nearest<float> n(y);
  float if_whole = negated_by(bits_of(x) & n.low_bits() << 31, power);
  return either(n.value() == y, if_whole, either(x < 0, not_a_number, power));
}

// Stands for the logarithm of zero. Its product with zero is zero, and with any other float is out of range.
constexpr double log_of_zero = -1e100;

// The logarithm has 30 bits, so a power that is a whole number below 2^24 comes out exactly.
__GPU2CPU_DEVICE float pow(float x, float y) {
  LogArgument<float> a(magnitude(x));
  double tail = polynomial(a.f, 0.288576186f, -0.240466878f, 0.205043063f, -0.178913563f, 0.172064424f,
                           -0.169039324f, 0.0969890058f);
  double logarithm = polynomial<double>(a.f, a.exponent, 1.4426950418002369, -0.721347515598547,
                                        0.4808978889362004, -0.36067415784565077, tail);
  float usual =
      signed_power(x, y, short_exp2(clamp(y * either(x == 0, log_of_zero, logarithm), -200., 200.)));
  bool usual_base = is_positive_normal(magnitude(x)) | (x == 0),
       small_exponent = magnitude(y) < Nearest<float>::limit;
  return (usual_base & small_exponent) ? usual : library_pow(x, y);
}

// As __powf is defined. Zero is common as a base, so this keeps clear of the library.
__GPU2CPU_DEVICE float fast_pow(float x, float y) {
  bool subnormal = x < Format<float>::least_normal;
  float logarithm = log2_plus(x * either(subnormal, 8388608.f, 1.f), either(subnormal, -23.f, -0.f));
  float special = either(x == 0, -infinity, not_a_number);
  return exp2(y * either(x > 0, either(x == infinity, x, logarithm), special));
}

// Dividing the bits by -3 gives 1 / cbrt(a) to 4%, a series improves that to 15 bits, and Newton's step does
// the rest.
__GPU2CPU_DEVICE float cbrt(float x) {
  float a = magnitude(x), r = from_bits((int)muladd((float)bits_of(a), -1.f / 3, 1419900000.f));
  r *= polynomial(muladd(a * r, -r * r, 1.f), 1.f, 1.f / 3, 2.f / 9, 14.f / 81);
  float root = a * (r * r);
  float usual = with_sign_of(x, muladd(muladd(root * root, -root, a), r * r * (1.f / 3), root));
  bool extreme = (a > 1e30f) | ((a < 1e-30f) & (a != 0));
  return extreme ? library_cbrt(x) : usual;
}

template <class Real>
__GPU2CPU_DEVICE Real hypot(Real x, Real y) {
  Real sum = muladd(x, x, y * y), usual = __builtin_elementwise_sqrt(sum);
  bool is_usual = ((sum >= Format<Real>::tiny) & (sum < infinity)) | ((x == 0) & (y == 0));
  return is_usual ? usual : library_hypot(x, y);
}

// a - nb, where that is exact. For doubles it needs a fused muladd.
__GPU2CPU_DEVICE double less_multiple(double a, double n, double b) { return muladd(-n, b, a); }
__GPU2CPU_DEVICE float less_multiple(float a, float n, float b) {
  return either<float>(fuses(), muladd(-n, b, a), less_multiple((double)a, (double)n, (double)b));
}

// The rounded quotient is right or one too large, and both remainders can be represented.
template <class Real>
__GPU2CPU_DEVICE Real fmod(Real x, Real y) {
  __GPU2CPU_AS_WRITTEN;
  Real a = magnitude(x), b = magnitude(y), quotient = a / b;
  Real rest = less_multiple(a, Nearest<Real>(quotient).value(), b);
  Real usual = with_sign_of(x, either(rest < 0, rest + b, rest));
  bool exact = fuses() | (sizeof(Real) == sizeof(float));
  bool is_usual = exact & (quotient < Nearest<Real>::limit) & (b < infinity) & (b >= Format<Real>::tiny);
  return is_usual ? usual : library_fmod(x, y);
}

}  // namespace __gpu2cpu
