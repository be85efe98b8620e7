// The single-precision functions that kernels spend most time in, as straight-line code that vectorises in
// place. Each polynomial is a minimax fit on the interval named beside it, rounded to float one coefficient
// at a time.
#pragma once
#include "basis.h"

namespace __gpu2cpu {

constexpr float log2_e = 1.44269502f;

// A product below 2^22 rounded to the nearest integer. Adding 1.5 * 2^23 drops the fraction, and leaves the
// integer in the low bits.
struct Nearest {
  static constexpr float shift = 12582912;
  float shifted;

  __GPU2CPU_DEVICE_MEMBER explicit Nearest(float x) : shifted(x + shift) {}
  __GPU2CPU_DEVICE_MEMBER Nearest(float x, float factor) : shifted(muladd(x, factor, shift)) {}
  __GPU2CPU_DEVICE_MEMBER float value() const { return shifted - shift; }
  __GPU2CPU_DEVICE_MEMBER unsigned low_bits() const { return bits_of(shifted); }
};

__GPU2CPU_DEVICE float power_of_two(unsigned exponent) { return from_bits((int)((exponent + 127) << 23)); }

// Multiplies by 2^n in two halves, so that the result can overflow, or round once to a subnormal.
__GPU2CPU_DEVICE float scale(float x, Nearest n) {
  unsigned half = n.low_bits() >> 1;
  return x * power_of_two(half) * power_of_two(n.low_bits() - half);
}

// e^(x - n ln 2). The first part of ln 2 is short enough for its product with n to be exact.
__GPU2CPU_DEVICE float exp_of_remainder(float x, Nearest n) {
  float r = muladd(n.value(), -1.42860677e-6f, muladd(n.value(), -0.693145752f, x));  // |r| <= ln(2) / 2
  return polynomial(r, 1.f, 1.f, 0.49999994f, 0.166665211f, 0.0416682661f, 0.0083686756f, 0.00138207432f);
}

__GPU2CPU_DEVICE float exp(float x) {
  x = clamp(x, -110, 90);
  Nearest n(x, log2_e);
  return scale(exp_of_remainder(x, n), n);
}

__GPU2CPU_DEVICE float exp2_of_fraction(float r) {  // |r| <= 1/2
  return polynomial(r, 1.f, 0.693147182f, 0.240226477f, 0.0555035956f, 0.00961850025f, 0.00133909762f,
                    0.000153289438f);
}

__GPU2CPU_DEVICE float exp2(float x) {
  x = clamp(x, -160, 130);
  Nearest n(x);
  return scale(exp2_of_fraction(x - n.value()), n);
}

__GPU2CPU_DEVICE float exp10(float x) {
  x = clamp(x, -48, 39);
  Nearest n(x, 3.32192802f);
  float r = muladd(n.value(), -4.60503907e-6f, muladd(n.value(), -0.301025391f, x));  // |r| <= log10(2) / 2
  return scale(
      polynomial(r, 1.f, 2.30258512f, 2.65094876f, 2.03465605f, 1.17129505f, 0.54182601f, 0.206171498f), n);
}

// The error grows with x, as that of __expf may.
__GPU2CPU_DEVICE float fast_exp(float x) {
  x = clamp(x, -110, 90);
  Nearest n(x, log2_e);
  float r = muladd(x, log2_e, -n.value());  // |r| <= 1/2
  return scale(polynomial(r, 1.f, 0.693147004f, 0.240222469f, 0.055507116f, 0.00967130065f, 0.00132692745f),
               n);
}

// A positive number as (1 + f) * 2^exponent, with 1 + f between sqrt(1/2) and sqrt(2).
struct LogArgument {
  float f, exponent;

  __GPU2CPU_DEVICE_MEMBER explicit LogArgument(float x) {
    constexpr unsigned root_half = 0x3f3504f3;
    bool subnormal = x < __FLT_MIN__;
    unsigned offset = bits_of(x * (subnormal ? 8388608.f : 1.f)) - root_half;
    f = from_bits((int)((offset & 0x7fffff) + root_half)) - 1;
    exponent = ((int)offset >> 23) - (subnormal ? 23 : 0);
  }

  // (ln(1 + f) - f) / f^2
  __GPU2CPU_DEVICE_MEMBER float curvature() const {
    return polynomial(f, -0.499999911f, 0.333339483f, -0.250017852f, 0.199621573f, -0.165700302f,
                      0.149167627f, -0.143098682f, 0.0874053761f);
  }
};

__GPU2CPU_DEVICE float log_or_special(float x, float logarithm) {
  float special = x == 0 ? -infinity : not_a_number;
  logarithm = x == infinity ? x : logarithm;
  return x > 0 ? logarithm : special;
}

__GPU2CPU_DEVICE float log(float x) {
  LogArgument a(x);
  float small = muladd(a.f * a.f, a.curvature(), a.exponent * 1.42860677e-6f);
  return log_or_special(x, muladd(a.exponent, 0.693145752f, small + a.f));
}

__GPU2CPU_DEVICE float log2(float x) {
  LogArgument a(x);
  float excess = polynomial(a.f, 0.442695051f, -0.721347511f, 0.480896562f, -0.360682815f, 0.288616329f,
                            -0.239943504f, 0.204186648f, -0.188350841f, 0.186761156f, -0.116073072f);
  return log_or_special(x, a.exponent + muladd(a.f, excess, a.f));
}

__GPU2CPU_DEVICE float log10(float x) {
  LogArgument a(x);
  float natural = muladd(a.f * a.f, a.curvature(), a.f);
  return log_or_special(
      x, muladd(a.exponent, 0.301025391f, muladd(natural, 0.434294492f, a.exponent * 4.60503907e-6f)));
}

__GPU2CPU_DEVICE float tanh(float x) {
  float a = at_most(__builtin_fabsf(x), 10), square = a * a;
  float series =
      polynomial(square, -0.333332837f, 0.133314863f, -0.0537431724f, 0.0206497088f, -0.00571620278f);
  float near_zero = muladd(a * square, series, a);  // a <= 5/8
  Nearest n(a, 2 * log2_e);
  float further = 1 - 2 / muladd(exp_of_remainder(a + a, n), power_of_two(n.low_bits()), 1);
  return __builtin_copysignf(a < 0.625f ? near_zero : further, x);
}

__GPU2CPU_DEVICE float erf(float x) {
  float a = at_most(__builtin_fabsf(x), 4);
  float series = polynomial(a * a, 0.128379166f, -0.37612626f, 0.112835787f, -0.0268533472f, 0.0051871622f,
                            -0.00079978531f, 7.80690316e-05f);
  float near_zero = muladd(a, series, a);  // a <= 1
  float log2_erfc = polynomial(a - 1, -2.66841674f, -3.80721498f, -1.2165029f, -0.0592265725f, 0.0130583653f,
                               -0.00167140074f);  // 1 <= a <= 4
  Nearest n(log2_erfc);
  float further = muladd(exp2_of_fraction(log2_erfc - n.value()), -power_of_two(n.low_bits()), 1);
  return __builtin_copysignf(a < 1 ? near_zero : further, x);
}

// An angle as r plus a whole number of quarter turns. The first part of pi / 2 is short enough for its
// product with that number to be exact, as long as the angle is within the limit.
struct Angle {
  static constexpr float limit = 1000000;
  float r;
  unsigned quarters;

  __GPU2CPU_DEVICE_MEMBER explicit Angle(float x) {
    Nearest n(x, 0.636619747f);
    double turns = n.value();
    r = (float)(x - turns * 1.57079632673412561417 - turns * 6.07710050650619224932e-11);
    quarters = n.low_bits();
  }

  // The sine of the angle plus more quarter turns. These are Taylor's series, which have room to spare beyond
  // pi / 4 for a number of turns that was rounded the wrong way.
  __GPU2CPU_DEVICE_MEMBER float sine_after(unsigned more) const {
    float square = r * r;
    float odd = polynomial(square, -1.f / 6, 1.f / 120, -1.f / 5040, 1.f / 362880);
    float sine = __builtin_copysignf(muladd(r * square, odd, r), r);  // keeps the sign of zero
    float cosine = polynomial(square, 1.f, -0.5f, 1.f / 24, -1.f / 720, 1.f / 40320, -1.f / 3628800);
    unsigned quarter = quarters + more;
    return from_bits((int)(bits_of(quarter & 1 ? cosine : sine) ^ (quarter & 2) << 30));
  }
};

__GPU2CPU_MATH(sin, f32, float, float);
__GPU2CPU_MATH(cos, f32, float, float);

__GPU2CPU_DEVICE float sin(float x) {
  float usual = Angle(x).sine_after(0);
  return __builtin_fabsf(x) > Angle::limit ? __gpu2cpu_math_sin_f32(x) : usual;
}

__GPU2CPU_DEVICE float cos(float x) {
  float usual = Angle(x).sine_after(1);
  return __builtin_fabsf(x) > Angle::limit ? __gpu2cpu_math_cos_f32(x) : usual;
}

// An angle as r plus a whole number of half turns, for __sinf and __cosf. They promise an absolute error near
// zero; far from it the clamp keeps them between -1 and 1.
struct FastAngle {
  float r;
  unsigned sign;

  __GPU2CPU_DEVICE_MEMBER explicit FastAngle(float x) {
    Nearest n(x, 0.318309873f);
    r = clamp(muladd(n.value(), -9.67653585e-4f, muladd(n.value(), -3.140625f, x)), -1.5716f, 1.5716f);
    sign = n.low_bits() << 31;
  }
  __GPU2CPU_DEVICE_MEMBER float signed_as_turns(float x) const { return from_bits((int)(bits_of(x) ^ sign)); }
};

__GPU2CPU_DEVICE float fast_sin(float x) {
  FastAngle a(x);
  float sine =
      a.r * polynomial(a.r * a.r, 1.f, -0.166666597f, 0.00833306927f, -0.000198097739f, 2.60608158e-06f);
  return a.signed_as_turns(clamp(sine, -1, 1));
}

__GPU2CPU_DEVICE float fast_cos(float x) {
  FastAngle a(x);
  return a.signed_as_turns(
      polynomial(a.r * a.r, 1.f, -0.499999315f, 0.0416639708f, -0.00138557993f, 2.31916438e-05f));
}

}  // namespace __gpu2cpu
