// Logarithms.
#pragma once
#include "exponential.h"

namespace __gpu2cpu {

__GPU2CPU_LIBRARY_UNARY(log)
__GPU2CPU_LIBRARY_UNARY(log2)
__GPU2CPU_LIBRARY_UNARY(log10)
__GPU2CPU_LIBRARY_UNARY(log1p)

template <class Real>
__GPU2CPU_DEVICE bool is_positive_normal(Real x) {
  using Bits = typename Format<Real>::Bits;
  Bits first = bits_of(Format<Real>::least_normal), last = bits_of(Format<Real>::greatest);
  return bits_of(x) - first <= last - first;
}

// The exponent field of a number's bits, as a signed number.
__GPU2CPU_DEVICE float signed_exponent(unsigned bits) { return (int)bits >> 23; }
__GPU2CPU_DEVICE double signed_exponent(unsigned long long bits) {
  // Before AVX-512, vectors of 64-bit integers have neither an arithmetic shift nor a conversion.
  constexpr double shift = (1LL << 52) + 2048;
  return from_bits(bits >> 52 ^ bits_of(shift)) - shift;
}

// A positive normal number as (1 + f) * 2^exponent, with 1 + f between sqrt(1/2) and sqrt(2).
template <class Real>
struct LogArgument {
  Real f, exponent;

  __GPU2CPU_DEVICE_MEMBER explicit LogArgument(Real x) {
    using Bits = typename Format<Real>::Bits;
    Bits start = bits_of(Real(root_half)), offset = bits_of(x) - start;
    f = from_bits(offset % (Bits(1) << Format<Real>::fraction_bits) + start) - 1;
    exponent = signed_exponent(offset);
  }
};

// (ln(1 + f) - f) / f^2
__GPU2CPU_DEVICE float log_curvature(float f) {
  return polynomial(f, -0.499999911f, 0.333339483f, -0.250017852f, 0.199621573f, -0.165700302f, 0.149167627f,
                    -0.143098682f, 0.0874053761f);
}

// ln(1 + f) - f + small
__GPU2CPU_DEVICE float log_excess(float f, float small) { return muladd(f * f, log_curvature(f), small); }
__GPU2CPU_DEVICE double log_excess(double f, double small) {
  double s = f / (2 + f);  // ln(1 + f) = 2 atanh(s), and 2s = f - sf
  return muladd(s,
                polynomial(s * s, -f, 0.6666666666666734, 0.39999999999416647, 0.28571428742033267,
                           0.2222219860369645, 0.1818356296675572, 0.15314080767536675, 0.14795684836074313),
                small);
}

// ln(x) + small, for a positive normal x.
template <class Real>
__GPU2CPU_DEVICE Real log_plus(Real x, Real small) {
  LogArgument<Real> a(x);
  Real excess = log_excess(a.f, muladd(a.exponent, Ln2<Real>::low, small));
  return muladd(a.exponent, Ln2<Real>::high, a.f + excess);
}

// The float nearest to ln 2 happens to be close enough to serve in one part.
__GPU2CPU_DEVICE float log(float x) {
  LogArgument<float> a(x);
  float usual = muladd(a.exponent, 0.693147182f, log_excess(a.f, a.f));
  return is_positive_normal(x) ? usual : library_log(x);
}

__GPU2CPU_DEVICE double log(double x) {
  double usual = log_plus(x, 0.);
  return is_positive_normal(x) ? usual : library_log(x);
}

template <class Real>
__GPU2CPU_DEVICE Real log1p(Real x) {
  Real sum = 1 + x, lost = x - (sum - 1);
  Real usual = with_sign_of(x, log_plus(sum, lost / sum));
  return is_positive_normal(sum) ? usual : library_log1p(x);
}

// log2(x) + whole, for a positive normal x.
__GPU2CPU_DEVICE float log2_plus(float x, float whole) {
  LogArgument<float> a(x);
  float excess = polynomial(a.f, 0.442695051f, -0.721347511f, 0.480896562f, -0.360682815f, 0.288616329f,
                            -0.239943504f, 0.204186648f, -0.188350841f, 0.186761156f, -0.116073072f);
  return (a.exponent + whole) + muladd(a.f, excess, a.f);
}

__GPU2CPU_DEVICE float log2(float x) {
  float usual = log2_plus(x, -0.f);
  return is_positive_normal(x) ? usual : library_log2(x);
}

__GPU2CPU_DEVICE float log10(float x) {
  LogArgument<float> a(x);
  float small = muladd(log_excess(a.f, a.f), 0.434294492f, a.exponent * 4.60503907e-6f);
  float usual = muladd(a.exponent, 0.301025391f, small);
  return is_positive_normal(x) ? usual : library_log10(x);
}

}  // namespace __gpu2cpu
