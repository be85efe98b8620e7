// Exponentials, and the functions that are made from them.
#pragma once
#include "basis.h"

namespace __gpu2cpu {

__GPU2CPU_LIBRARY_UNARY(expm1)

// An integer n such that 2^n is a normal number.
template <class Real>
using Exponent = Nearest<Real, Format<Real>::bias>;

template <class Real>
__GPU2CPU_DEVICE Real power_of_two(Exponent<Real> n) {
  return from_bits(n.low_bits() << Format<Real>::fraction_bits);
}

// The sum of two of those.
template <class Real>
using WideExponent = Nearest<Real, 2 * Format<Real>::bias>;

// Multiplies by 2^n in two halves, so that the result can overflow, or round once to a subnormal.
template <class Real>
__GPU2CPU_DEVICE Real scale(Real x, WideExponent<Real> n) {
  constexpr int shift = Format<Real>::fraction_bits;
  auto half = n.low_bits() >> 1;
  return x * from_bits(half << shift) * from_bits((n.low_bits() - half) << shift);
}

// ln 2 in two parts. The first is short enough for its product with an exponent to be exact.
template <class Real>
struct Ln2 {
  static constexpr Real high = sizeof(Real) == 4 ? 0.693145751953125 : 0.693147180559663;
  static constexpr Real low = sizeof(Real) == 4 ? 1.42860677e-6 : 2.8235290563031577e-13;
};

// x - n ln 2, rounded and as the sum of two parts. It is at most ln(2) / 2 in magnitude.
template <class Real>
struct ExpArgument {
  Real high, low, r;

  __GPU2CPU_DEVICE_MEMBER ExpArgument(Real x, Real n)
      : high(muladd(n, -Ln2<Real>::high, x)), low(n * -Ln2<Real>::low), r(muladd(n, -Ln2<Real>::low, high)) {}
};

// (e^r - 1 - r) / r^2
__GPU2CPU_DEVICE float exp_curvature(float r) {
  return polynomial(r, 0.49999994f, 0.166665211f, 0.0416682661f, 0.0083686756f, 0.00138207432f);
}
__GPU2CPU_DEVICE double exp_curvature(double r) {
  return polynomial(r, 0.5000000000000011, 0.16666666666666433, 0.04166666666652691, 0.008333333333482042,
                    0.0013888888944372814, 0.00019841269532899878, 2.480149240511053e-05,
                    2.7557563192733193e-06, 2.763047664713836e-07, 2.500732991824394e-08);
}

// e^(x - n ln 2)
template <class Real>
__GPU2CPU_DEVICE Real exp_of_remainder(Real x, Real n) {
  Real r = ExpArgument<Real>(x, n).r;
  return polynomial(r, Real(1), Real(1), exp_curvature(r));
}

__GPU2CPU_DEVICE float exp(float x) {
  x = clamp(x, -110.f, 90.f);
  WideExponent<float> n(x, log2_e);
  return scale(exp_of_remainder(x, n.value()), n);
}

__GPU2CPU_DEVICE double exp(double x) {
  x = clamp(x, -750., 710.);
  WideExponent<double> n(x, log2_e);
  return scale(exp_of_remainder(x, n.value()), n);
}

__GPU2CPU_DEVICE float exp2_of_fraction(float r) {  // |r| <= 1/2
  return polynomial(r, 1.f, 0.693147182f, 0.240226477f, 0.0555035956f, 0.00961850025f, 0.00133909762f,
                    0.000153289438f);
}

__GPU2CPU_DEVICE float exp2(float x) {
  x = clamp(x, -160.f, 130.f);
  WideExponent<float> n(x);
  return scale(exp2_of_fraction(x - n.value()), n);
}

__GPU2CPU_DEVICE double exp2(double x) {
  x = clamp(x, -1080., 1030.);
  WideExponent<double> n(x);
  return scale(polynomial(x - n.value(), 1., 0.6931471805599453, 0.24022650695910114, 0.05550410866482178,
                          0.009618129107599663, 0.0013333558146524428, 0.00015403530451220306,
                          1.5252733660003736e-05, 1.3215437848946773e-06, 1.0178147911076672e-07,
                          7.0733886455148726e-09, 4.4408139823668447e-10),
               n);
}

// 2^x to 28 bits, for results that will be rounded to float. |x| must be below 1000.
__GPU2CPU_DEVICE double short_exp2(double x) {
  Exponent<double> n(x);
  return polynomial(x - n.value(), 1., 0.6931472028857448, 0.24022647917091258, 0.05550332429114478,
                    0.009618436869626757, 0.001339888685698084, 0.0001535350828974495) *
         power_of_two(n);
}

__GPU2CPU_DEVICE float exp10(float x) {
  x = clamp(x, -48.f, 39.f);
  WideExponent<float> n(x, 3.32192802f);
  float r = muladd(n.value(), -4.60503907e-6f, muladd(n.value(), -0.301025391f, x));  // |r| <= log10(2) / 2
  return scale(
      polynomial(r, 1.f, 2.30258512f, 2.65094876f, 2.03465605f, 1.17129505f, 0.54182601f, 0.206171498f), n);
}

// The error grows with x, as that of __expf may.
__GPU2CPU_DEVICE float fast_exp(float x) {
  x = clamp(x, -110.f, 90.f);
  WideExponent<float> n(x, log2_e);
  float r = muladd(x, (float)log2_e, -n.value());  // |r| <= 1/2
  return scale(polynomial(r, 1.f, 0.693147004f, 0.240222469f, 0.055507116f, 0.00967130065f, 0.00132692745f),
               n);
}

// As exp_curvature, but fitted for the relative error of e^r - 1.
__GPU2CPU_DEVICE float expm1_curvature(float r) {
  return polynomial(r, 0.5f, 0.166666657f, 0.0416664779f, 0.00833356939f, 0.00139336963f, 0.000197408124f);
}
__GPU2CPU_DEVICE double expm1_curvature(double r) {
  return polynomial(r, 0.5, 0.16666666666666677, 0.04166666666666662, 0.00833333333332146,
                    0.001388888888891552, 0.00019841269886493798, 2.4801587254454024e-05,
                    2.7557243880511236e-06, 2.7557338491749854e-07, 2.5109141495269143e-08,
                    2.089387468807452e-09);
}

// Where subtracting 1 cancels digits, `linear` is exact.
template <class Real>
__GPU2CPU_DEVICE Real expm1(Real x) {
  constexpr Real limit = Format<Real>::bias * 0.693;
  Real bounded = at_least(x, Real(-40));
  Exponent<Real> n(bounded, log2_e);
  ExpArgument<Real> a(bounded, n.value());
  Real power = power_of_two(n), linear = muladd(power, a.high, power - 1);
  Real usual = with_sign_of(x, muladd(power, muladd(a.r * a.r, expm1_curvature(a.r), a.low), linear));
  return x > limit ? library_expm1(x) : usual;
}

// tanh(a) for a up to 20, where it is not small.
template <class Real>
__GPU2CPU_DEVICE Real tanh_from_exp(Real a) {
  Exponent<Real> n(a, 2 * log2_e);
  return 1 - 2 / muladd(exp_of_remainder(a + a, n.value()), power_of_two(n), Real(1));
}

__GPU2CPU_DEVICE float tanh(float x) {
  float a = at_most(magnitude(x), 10.f), square = a * a;
  float series =
      polynomial(square, -0.333332837f, 0.133314863f, -0.0537431724f, 0.0206497088f, -0.00571620278f);
  return with_sign_of(x, either(a < 0.625f, muladd(a * square, series, a), tanh_from_exp(a)));
}

__GPU2CPU_DEVICE double tanh(double x) {
  double a = at_most(magnitude(x), 20.), square = a * a;
  double series = long_polynomial(square, -0.33333333333333165, 0.13333333333313185, -0.05396825395979883,
                                  0.021869488356374794, -0.008863233255954898, 0.00359210934085716,
                                  -0.0014557289325708325, 0.0005896053326879463, -0.0002379054465274351,
                                  9.431942444836681e-05, -3.5238470049266705e-05, 1.1324396656661393e-05,
                                  -2.6550666946170143e-06, 3.242490526196193e-07);
  return with_sign_of(x, either(a < 0.875, muladd(a * square, series, a), tanh_from_exp(a)));
}

__GPU2CPU_DEVICE float erf(float x) {
  float a = at_most(magnitude(x), 4.f);
  float series = polynomial(a * a, 0.128379166f, -0.37612626f, 0.112835787f, -0.0268533472f, 0.0051871622f,
                            -0.00079978531f, 7.80690316e-05f);
  float near_zero = muladd(a, series, a);  // a <= 1
  float log2_erfc = polynomial(a - 1, -2.66841674f, -3.80721498f, -1.2165029f, -0.0592265725f, 0.0130583653f,
                               -0.00167140074f);  // 1 <= a <= 4
  Exponent<float> n(log2_erfc);
  float further = muladd(exp2_of_fraction(log2_erfc - n.value()), -power_of_two(n), 1.f);
  return with_sign_of(x, a < 1 ? near_zero : further);
}

// erfc(x) to 26 bits, for results that will be rounded to float.
__GPU2CPU_DEVICE double short_erfc(double x) {
  double a = at_most(magnitude(x), 10.2), t = 1 / (a + 3);
  double tail =
      t *
      long_polynomial(t, 0.5641206325143454, 1.697307945247556, 4.652955018918087, 15.16724466143814,
                      3.6203642953367106, 266.07165748503326, -834.3714863725162, 3109.767619016634,
                      -4944.7116384785495, 2362.391519532432, 470.2633521564089) *
      short_exp2(a * a * -log2_e);
  return either(x < 0, 2 - tail, tail);
}

__GPU2CPU_DEVICE float erfc(float x) { return short_erfc(x); }
__GPU2CPU_DEVICE float normcdf(float x) { return 0.5 * short_erfc(x * -root_half); }

}  // namespace __gpu2cpu
