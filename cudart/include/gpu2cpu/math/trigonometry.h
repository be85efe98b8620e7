// The circular functions and their inverses.
#pragma once
#include "basis.h"

namespace __gpu2cpu {

__GPU2CPU_LIBRARY_UNARY(sin)
__GPU2CPU_LIBRARY_UNARY(cos)
__GPU2CPU_LIBRARY_UNARY(tan)
__GPU2CPU_LIBRARY_UNARY(sinpi)
__GPU2CPU_LIBRARY_UNARY(cospi)
__GPU2CPU_LIBRARY_BINARY(atan2)

// An angle as a whole number of quarter turns, and the sine and cosine of what is left.
template <class Real>
struct Angle {
  typename Format<Real>::Bits quarters;
  Real sine, cosine;

  __GPU2CPU_DEVICE_MEMBER Real sine_after(unsigned more_quarters) const {
    auto quarter = quarters + more_quarters;
    return negated_by(quarter << (Format<Real>::width - 2), quarter & 1 ? cosine : sine);
  }
};

// Whether `radians` cannot take off the quarter turns accurately.
__GPU2CPU_DEVICE bool is_huge_angle(float x) { return magnitude(x) > 1e6f; }
__GPU2CPU_DEVICE bool is_huge_angle(double x) { return magnitude(x) > either(fuses(), 1e9, 1e5); }

// In these, pi / 2 is a sum of positive parts, which keeps the sign of zero, as does the sine's constant
// term. Without a fused muladd, all but the last are short enough for their products with n to be exact.
__GPU2CPU_DEVICE Angle<float> radians(float x) {
  Nearest<float> quarters(x, 2 / pi);
  float n = quarters.value();
  float fused = muladd(n, -5.39030295e-15f, muladd(n, -7.54978942e-08f, muladd(n, -1.57079625f, x)));
  float unfused =
      muladd((double)n, -6.07710050650619224932e-11, muladd((double)n, -1.57079632673412561417, (double)x));
  float r = either(fuses(), fused, unfused);  // |r| <= 0.83, as n may be rounded the wrong way
  float square = r * r;
  return {quarters.low_bits(),
          muladd(r, polynomial(square, 0.f, -0.166666493f, 0.00833184551f, -0.000194747656f), r),
          polynomial(square, 1.f, -0.5f, 0.0416666344f, -0.00138868159f, 2.43803242e-05f)};
}

__GPU2CPU_DEVICE Angle<double> radians(double x) {
  Nearest<double> quarters(x, 2 / pi);
  double n = quarters.value();
  double r = muladd(n, either(fuses(), -1.5707963267948966, -1.5707963267923333), x);
  r = muladd(n, either(fuses(), -6.123233995736765e-17, -2.5633441515839558e-12), r);
  r = muladd(n, either(fuses(), -1.082856673921914e-32, -1.0562999066987428e-23), r);
  double square = r * r;  // |r| <= pi / 4
  double excess = polynomial(square, 0., -0.1666666666666663, 0.008333333333321917, -0.0001984126982945673,
                             2.7557313581620723e-06, -2.505074222218309e-08, 1.5895938208549548e-10);
  return {quarters.low_bits(), muladd(r, excess, r),
          polynomial(square, 1., -0.5, 0.04166666666666659, -0.0013888888888872342, 2.4801587288463105e-05,
                     -2.755731407914958e-07, 2.0875688488605294e-09, -1.1357948498913282e-11)};
}

template <class Real>
__GPU2CPU_DEVICE Real sin(Real x) {
  Real usual = radians(x).sine_after(0);
  return is_huge_angle(x) ? library_sin(x) : usual;
}

template <class Real>
__GPU2CPU_DEVICE Real cos(Real x) {
  Real usual = radians(x).sine_after(1);
  return is_huge_angle(x) ? library_cos(x) : usual;
}

__GPU2CPU_DEVICE float tan(float x) {
  Angle<float> a = radians(x);
  bool odd = a.quarters & 1;
  float usual = either(odd, -a.cosine, a.sine) / either(odd, a.sine, a.cosine);
  return is_huge_angle(x) ? library_tan(x) : usual;
}

// Without a fused muladd, the sine's leading term must be an exact product.
__GPU2CPU_DEVICE Angle<float> half_turns(float x) {
  Nearest<float> quarters(x, 2);
  float r = muladd(quarters.value(), -0.5f, x), square = r * r;  // |r| <= 1/4
  float fused =
      muladd(r, (float)pi, r * polynomial(square, -9.7596029e-08f, -5.16770792f, 2.54977179f, -0.589125693f));
  float unfused =
      muladd(r, 4.f, r * polynomial(square, -0.858407378f, -5.16770458f, 2.54965615f, -0.588019371f));
  return {quarters.low_bits(), either(fuses(), fused, unfused),
          polynomial(square, 1.f, -4.93480206f, 4.05869579f, -1.33472097f, 0.228626147f)};
}

// Adding zero turns -0 into +0.
__GPU2CPU_DEVICE float sinpi(float x) {
  float usual = negated_by(bits_of(x), half_turns(magnitude(x)).sine_after(0) + 0);
  return magnitude(x) > 1e6f ? library_sinpi(x) : usual;
}

__GPU2CPU_DEVICE float cospi(float x) {
  float usual = half_turns(magnitude(x)).sine_after(1) + 0;
  return magnitude(x) > 1e6f ? library_cospi(x) : usual;
}

// An angle as r plus a whole number of half turns, for __sinf and __cosf. They promise an absolute error near
// zero; far from it the clamp keeps them between -1 and 1.
struct FastAngle {
  float r;
  unsigned sign;

  __GPU2CPU_DEVICE_MEMBER explicit FastAngle(float x) {
    Nearest<float> n(x, 1 / pi);
    r = clamp(muladd(n.value(), -9.67653585e-4f, muladd(n.value(), -3.140625f, x)), -1.5716f, 1.5716f);
    sign = n.low_bits() << 31;
  }
};

__GPU2CPU_DEVICE float fast_sin(float x) {
  FastAngle a(x);
  float sine =
      a.r * polynomial(a.r * a.r, 1.f, -0.166666597f, 0.00833306927f, -0.000198097739f, 2.60608158e-06f);
  return negated_by(a.sign, clamp(sine, -1.f, 1.f));
}

__GPU2CPU_DEVICE float fast_cos(float x) {
  FastAngle a(x);
  return negated_by(
      a.sign, polynomial(a.r * a.r, 1.f, -0.499999315f, 0.0416639708f, -0.00138557993f, 2.31916438e-05f));
}

__GPU2CPU_DEVICE float small_atan(float t) {  // |t| <= 1
  return muladd(t,
                polynomial(t * t, 0.f, -0.333331525f, 0.199937686f, -0.142110229f, 0.106658801f,
                           -0.0755195245f, 0.0432087928f, -0.0163660496f, 0.00292022387f),
                t);
}

__GPU2CPU_DEVICE double small_atan(double t) {  // |t| <= 1/2
  return muladd(t,
                t * t *
                    long_polynomial(t * t, -0.3333333333333298, 0.19999999999903115, -0.14285714276386735,
                                    0.11111110659680686, -0.09090896245852538, 0.07692073928924535,
                                    -0.06663810769433653, 0.05858299849836956, -0.051220095526227895,
                                    0.04186513923640915, -0.02743509086634904, 0.010116938757379524),
                t);
}

// pi / 2 - x
template <class Real>
__GPU2CPU_DEVICE Real complement(Real x) {
  return Real(pi / 2) - x;
}

// The angle of the point (a, b) in the first octant, so b <= a.
__GPU2CPU_DEVICE float octant_angle(float b, float a) {
  __GPU2CPU_AS_WRITTEN;
  return small_atan(either(a == b, either(a == 0, 0.f, 1.f), b / a));
}

// A steep point is first turned back by pi / 4. The sum a + b must be finite.
__GPU2CPU_DEVICE double octant_angle(double b, double a) {
  __GPU2CPU_AS_WRITTEN;
  bool steep = b + b > a;
  double t = either(steep, b - a, b) / either(steep, a + b, at_least(a, Format<double>::least));
  return small_atan(t) + either(steep, pi / 4, 0.);
}

template <class Real>
__GPU2CPU_DEVICE Real angle_of_point(Real y, Real x) {
  Real a = magnitude(x), b = magnitude(y);
  bool swapped = b > a;
  Real angle = octant_angle(swapped ? a : b, swapped ? b : a);
  angle = either(swapped, complement(angle), angle);
  return with_sign_of(y, either(bits_of(x) < 0, Real(pi) - angle, angle));
}

__GPU2CPU_DEVICE float atan2(float y, float x) { return angle_of_point(y, x); }

__GPU2CPU_DEVICE double atan2(double y, double x) {
  double usual = angle_of_point(y, x);
  return magnitude(x) + magnitude(y) < infinity ? usual : library_atan2(y, x);
}

__GPU2CPU_DEVICE float atan(float x) {
  float a = magnitude(x), angle = small_atan(either(a > 1, 1 / a, a));
  return with_sign_of(x, either(a > 1, complement(angle), angle));
}

__GPU2CPU_DEVICE double atan(double x) { return angle_of_point(x, 1.); }

// (asin(s) - s) / s^3, for s^2 up to 1/4.
__GPU2CPU_DEVICE float asin_series(float square) {
  return polynomial(square, 0.166667521f, 0.0749531016f, 0.0454690196f, 0.0241855029f, 0.042157013f);
}
__GPU2CPU_DEVICE double asin_series(double square) {
  return long_polynomial(square, 0.16666666666665408, 0.07500000000337093, 0.04464285682828446,
                         0.03038195913802969, 0.0223717580400124, 0.017359704743581075, 0.013885236956659249,
                         0.012169195723423048, 0.006528062849074506, 0.019527989781630496,
                         -0.016223781885607937, 0.03191192891807701);
}

// asin |x|, or if |x| is large, half of acos |x|.
template <class Real>
struct Arc {
  bool large;
  Real angle;

  __GPU2CPU_DEVICE_MEMBER explicit Arc(Real x) : large(magnitude(x) > Real(0.5)) {
    Real square = either(large, muladd(magnitude(x), Real(-0.5), Real(0.5)), x * x);
    Real sine = either(large, __builtin_elementwise_sqrt(square), magnitude(x));
    angle = muladd(sine * square, asin_series(square), sine);
  }
};

template <class Real>
__GPU2CPU_DEVICE Real asin(Real x) {
  Arc<Real> arc(x);
  return with_sign_of(x, either(arc.large, complement(2 * arc.angle), arc.angle));
}

template <class Real>
__GPU2CPU_DEVICE Real acos(Real x) {
  Arc<Real> arc(x);
  Real angle = with_sign_of(x, arc.angle);
  return either(arc.large, muladd(angle, Real(2), either(x < 0, Real(pi), Real(0))), complement(angle));
}

}  // namespace __gpu2cpu
