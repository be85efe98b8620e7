// Powers, roots and remainders.
#pragma once
#include "logarithm.h"

namespace __gpu2cpu {

__GPU2CPU_LIBRARY_UNARY(cbrt)
__GPU2CPU_LIBRARY_BINARY(pow)
__GPU2CPU_LIBRARY_BINARY(hypot)
__GPU2CPU_LIBRARY_BINARY(fmod)

// x^y from |x|^y.
template <class Real>
__GPU2CPU_DEVICE Real signed_power(Real x, Real y, Real power) {
  Nearest<Real> n(y);
  Real if_whole = negated_by(bits_of(x) & n.low_bits() << (Format<Real>::width - 1), power);
  return either(n.value() == y, if_whole, either(x < 0, Real(not_a_number), power));
}

template <class Real>
__GPU2CPU_DEVICE bool is_usual_power(Real x, Real y) {
  bool usual_base = is_positive_normal(magnitude(x)) | (x == 0);
  return usual_base & (magnitude(y) < Nearest<Real>::limit);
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
      signed_power<float>(x, y, short_exp2(clamp(y * either(x == 0, log_of_zero, logarithm), -200., 200.)));
  return is_usual_power(x, y) ? usual : library_pow(x, y);
}

// As __powf is defined. Zero is common as a base, so this keeps clear of the library.
__GPU2CPU_DEVICE float fast_pow(float x, float y) {
  bool subnormal = x < Format<float>::least_normal;
  float logarithm = log2_plus(x * either(subnormal, 8388608.f, 1.f), either(subnormal, -23.f, -0.f));
  float special = either(x == 0, -infinity, not_a_number);
  return exp2(y * either(x > 0, either(x == infinity, x, logarithm), special));
}

// A number as the sum of two doubles, the second far smaller.
struct Wide {
  double high, low;
};

// a + b, where b is no larger than a or a is zero.
__GPU2CPU_DEVICE Wide ordered_sum(double a, double b) {
  __GPU2CPU_AS_WRITTEN;
  double sum = a + b;
  return {sum, (a - sum) + b};
}

// Needs a fused muladd.
__GPU2CPU_DEVICE Wide fused_product(Wide a, Wide b) {
  __GPU2CPU_AS_WRITTEN;
  double high = a.high * b.high;
  return {high, muladd(a.high, b.low, muladd(a.low, b.high, muladd(a.high, b.high, -high)))};
}

// ln(x) to 64 bits, as exponent ln 2 + 2s + 2/3 s^3 + ... with s = f / (2 + f). Needs a fused muladd.
__GPU2CPU_DEVICE Wide wide_log(double x) {
  __GPU2CPU_AS_WRITTEN;
  LogArgument<double> a(x);
  double reciprocal = 1 / (2 + a.f), s = a.f * reciprocal;
  double s_low = muladd(-s, a.f, muladd(s, -2., a.f)) * reciprocal;
  Wide square = {s * s, muladd(s + s, s_low, muladd(s, s, -(s * s)))};
  Wide series =
      ordered_sum(0.6666666666666666,
                  square.high * polynomial(square.high, 0.40000000000002256, 0.2857142857009959,
                                           0.2222222251992175, 0.18181784367163056, 0.15386757331053422,
                                           0.13256817722651262, 0.13196329150388159));
  Wide rest =
      fused_product(fused_product(square, {s, s_low}), {series.high, series.low + 3.700743415417188e-17});
  Wide linear = ordered_sum(a.exponent * Ln2<double>::high, s + s), sum = ordered_sum(linear.high, rest.high);
  return ordered_sum(
      sum.high, muladd(a.exponent, Ln2<double>::low, muladd(s_low, 2., rest.low) + linear.low + sum.low));
}

// e^x, rounded little more than once, so that a power that is a whole number comes out exactly.
__GPU2CPU_DEVICE double wide_exp(Wide x) {
  __GPU2CPU_AS_WRITTEN;
  double bounded = clamp(x.high, -750., 710.);
  WideExponent<double> n(bounded, log2_e);
  ExpArgument<double> a(bounded, n.value());
  double low = a.low + either(bounded == x.high, x.low, 0.), r = a.high + low;
  Wide linear = ordered_sum(1, a.high);
  return scale(linear.high + muladd(r * r, exp_curvature(r), linear.low + low), n);
}

__GPU2CPU_DEVICE double pow(double x, double y) {
  Wide logarithm = wide_log(magnitude(x));
  double high = y * logarithm.high;
  double power = wide_exp({high, muladd(y, logarithm.low, muladd(y, logarithm.high, -high))});
  double of_zero = either(y > 0, 0., either(y < 0, (double)infinity, 1.));
  double usual = signed_power(x, y, either(x == 0, of_zero, power));
  bool exact_products = fuses(), is_usual = exact_products & is_usual_power(x, y);
  return is_usual ? usual : library_pow(x, y);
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
  bool is_usual = is_positive_normal(sum) | ((x == 0) & (y == 0));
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
  bool is_usual = exact & (quotient < Nearest<Real>::limit) & (b < infinity);
  return is_usual ? usual : library_fmod(x, y);
}

}  // namespace __gpu2cpu
