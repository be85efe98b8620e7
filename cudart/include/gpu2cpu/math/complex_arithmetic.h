// The routines that clang calls to multiply and divide _Complex numbers, of which std::complex is made. As on
// the host, a number with an infinite part is infinite even if its other part is NaN.
#pragma once
#include "basis.h"

namespace __gpu2cpu {

template <class Real>
struct Complex {
  Real re, im;

  __GPU2CPU_DEVICE_MEMBER bool is_infinite() const { return __builtin_isinf(re) | __builtin_isinf(im); }
  __GPU2CPU_DEVICE_MEMBER bool is_finite() const { return __builtin_isfinite(re) & __builtin_isfinite(im); }
  __GPU2CPU_DEVICE_MEMBER bool is_lost() const { return (re != re) & (im != im); }
  __GPU2CPU_DEVICE_MEMBER Complex scaled(Real factor) const { return {re * factor, im * factor}; }
  __GPU2CPU_DEVICE_MEMBER Complex conjugate() const { return {re, -im}; }
  __GPU2CPU_DEVICE_MEMBER Complex times(Complex z) const {
    return {re * z.re - im * z.im, re * z.im + im * z.re};
  }
  // A number without infinities and NaNs that points the same way.
  __GPU2CPU_DEVICE_MEMBER Complex direction() const {
    if (is_infinite())
      return {with_sign_of<Real>(re, __builtin_isinf(re)), with_sign_of<Real>(im, __builtin_isinf(im))};
    return {re == re ? re : 0, im == im ? im : 0};
  }
};

template <class Real>
__GPU2CPU_DEVICE Complex<Real> complex_product(Complex<Real> x, Complex<Real> y) {
  Complex<Real> product = x.times(y);
  if (!product.is_lost()) return product;
  Complex<Real> direction = x.direction().times(y.direction());
  return x.is_infinite() || y.is_infinite() || direction.is_infinite() ? direction.scaled(infinity) : product;
}

// Scaling the divisor's parts to a half at most keeps the sums of products in range.
template <class Real>
__GPU2CPU_DEVICE Complex<Real> complex_quotient(Complex<Real> x, Complex<Real> y) {
  Real size = ::fmax(magnitude(y.re), magnitude(y.im));
  Complex<Real> factor = {y.re / size / 2, -y.im / size / 2}, top = x.times(factor);
  Real bottom = y.times(factor).re;
  Complex<Real> quotient = {top.re / bottom, top.im / bottom};
  if (__builtin_expect(!quotient.is_lost(), true)) return quotient;
  if (y.re == 0 && y.im == 0) return {x.re / y.re, x.im / y.re};
  Complex<Real> direction = x.direction().times(y.direction().conjugate());
  if (x.is_infinite() && y.is_finite()) return direction.scaled(infinity);
  return x.is_finite() && y.is_infinite() ? direction.scaled(0) : quotient;
}

}  // namespace __gpu2cpu

#define __GPU2CPU_COMPLEX_ROUTINE(Real, name, function)                                       \
  extern "C" __device__ __GPU2CPU_INLINE Real _Complex name(Real a, Real b, Real c, Real d) { \
    __gpu2cpu::Complex<Real> z = __gpu2cpu::function<Real>({a, b}, {c, d});                   \
    return __builtin_complex(z.re, z.im);                                                     \
  }
__GPU2CPU_COMPLEX_ROUTINE(float, __mulsc3, complex_product)
__GPU2CPU_COMPLEX_ROUTINE(double, __muldc3, complex_product)
__GPU2CPU_COMPLEX_ROUTINE(float, __divsc3, complex_quotient)
__GPU2CPU_COMPLEX_ROUTINE(double, __divdc3, complex_quotient)
#undef __GPU2CPU_COMPLEX_ROUTINE
