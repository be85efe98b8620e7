// The device's versions of the functions in <math.h>. They are declared before the C++ library's, whose
// using-declarations then bring them into std, and whose templates reach them for mixed argument types.
#pragma once
#include "basis.h"
#include "elementary.h"

namespace __gpu2cpu {

// IfInteger<Argument>::Type exists for integers and enumerations.
template <class Argument, bool = __is_integral(Argument) || __is_enum(Argument)>
struct IfInteger {};
template <class Argument>
struct IfInteger<Argument, true> {
  using Type = Argument;
};

}  // namespace __gpu2cpu

// Each of these defines name(double), namef(float) and name(float) from the two implementations.
#define __GPU2CPU_UNARY_AS(Single, Double, name, of_float, of_double)            \
  __GPU2CPU_DEVICE Double name(double x) { return of_double(x); }                \
  __GPU2CPU_DEVICE Single name##f(float x) { return of_float(x); }               \
  __GPU2CPU_DEVICE Single name(float x) { return of_float(x); }                  \
  template <class Integer, class = typename __gpu2cpu::IfInteger<Integer>::Type> \
  __GPU2CPU_DEVICE Double name(Integer x) {                                      \
    return of_double((double)x);                                                 \
  }
#define __GPU2CPU_BINARY(name, of_float, of_double)                            \
  __GPU2CPU_DEVICE double name(double x, double y) { return of_double(x, y); } \
  __GPU2CPU_DEVICE float name##f(float x, float y) { return of_float(x, y); }  \
  __GPU2CPU_DEVICE float name(float x, float y) { return of_float(x, y); }
#define __GPU2CPU_UNARY(name, of_float, of_double) \
  __GPU2CPU_UNARY_AS(float, double, name, of_float, of_double)

// Where the implementations come from: clang, which can fold them, elementary.h, or the IR.
#define __GPU2CPU_UNARY_BUILTIN(name) __GPU2CPU_UNARY(name, __builtin_##name##f, __builtin_##name)
#define __GPU2CPU_BINARY_BUILTIN(name) __GPU2CPU_BINARY(name, __builtin_##name##f, __builtin_##name)
#define __GPU2CPU_UNARY_INLINE(name) __GPU2CPU_UNARY(name, __gpu2cpu::name, __gpu2cpu::name)
#define __GPU2CPU_BINARY_INLINE(name) __GPU2CPU_BINARY(name, __gpu2cpu::name, __gpu2cpu::name)
#define __GPU2CPU_UNARY_WITH(name, of_float) \
  __GPU2CPU_MATH(name, f32, float, float);   \
  __GPU2CPU_MATH(name, f64, double, double); \
  __GPU2CPU_UNARY(name, of_float, __gpu2cpu_math_##name##_f64)
#define __GPU2CPU_UNARY_PRIMITIVE(name) __GPU2CPU_UNARY_WITH(name, __gpu2cpu_math_##name##_f32)
#define __GPU2CPU_BINARY_PRIMITIVE(name)             \
  __GPU2CPU_MATH(name, f32, float, float, float);    \
  __GPU2CPU_MATH(name, f64, double, double, double); \
  __GPU2CPU_BINARY(name, __gpu2cpu_math_##name##_f32, __gpu2cpu_math_##name##_f64)

#ifdef __USE_FAST_MATH__
#define __GPU2CPU_FAST_OR(fast, accurate) fast
#else
#define __GPU2CPU_FAST_OR(fast, accurate) accurate
#endif

__GPU2CPU_UNARY_BUILTIN(fabs)
__GPU2CPU_UNARY_BUILTIN(sqrt)
__GPU2CPU_UNARY_BUILTIN(floor)
__GPU2CPU_UNARY_BUILTIN(ceil)
__GPU2CPU_UNARY_BUILTIN(trunc)
__GPU2CPU_UNARY_BUILTIN(rint)
__GPU2CPU_UNARY_BUILTIN(round)
__GPU2CPU_UNARY(nearbyint, rint, rint)
__GPU2CPU_UNARY_AS(long, long, lrint, rint, rint)
__GPU2CPU_UNARY_AS(long, long, lround, round, round)
__GPU2CPU_UNARY_AS(long long, long long, llrint, rint, rint)
__GPU2CPU_UNARY_AS(long long, long long, llround, round, round)
__GPU2CPU_BINARY_BUILTIN(fmin)
__GPU2CPU_BINARY_BUILTIN(fmax)
__GPU2CPU_BINARY_BUILTIN(copysign)

// The intrinsics that trade accuracy for speed. The logarithms would gain too little from it.
__GPU2CPU_DEVICE float __expf(float x) { return __gpu2cpu::fast_exp(x); }
__GPU2CPU_DEVICE float __exp10f(float x) { return __gpu2cpu::exp10(x); }
__GPU2CPU_DEVICE float __logf(float x) { return __gpu2cpu::log(x); }
__GPU2CPU_DEVICE float __log2f(float x) { return __gpu2cpu::log2(x); }
__GPU2CPU_DEVICE float __log10f(float x) { return __gpu2cpu::log10(x); }
__GPU2CPU_DEVICE float __powf(float x, float y) { return __gpu2cpu::fast_pow(x, y); }
__GPU2CPU_DEVICE float __sinf(float x) { return __gpu2cpu::fast_sin(x); }
__GPU2CPU_DEVICE float __cosf(float x) { return __gpu2cpu::fast_cos(x); }
__GPU2CPU_DEVICE float __tanf(float x) { return __sinf(x) / __cosf(x); }
__GPU2CPU_DEVICE float __tanhf(float x) { return __gpu2cpu::tanh(x); }
__GPU2CPU_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x), *cosine = __cosf(x);
}
__GPU2CPU_DEVICE float __fdividef(float x, float y) { return x / y; }
__GPU2CPU_DEVICE float __saturatef(float x) { return __gpu2cpu::at_most(x > 0 ? x : 0, 1.f); }

__GPU2CPU_UNARY(exp, __GPU2CPU_FAST_OR(__expf, __gpu2cpu::exp), __gpu2cpu::exp)
__GPU2CPU_UNARY(sin, __GPU2CPU_FAST_OR(__sinf, __gpu2cpu::sin), __gpu2cpu::sin)
__GPU2CPU_UNARY(cos, __GPU2CPU_FAST_OR(__cosf, __gpu2cpu::cos), __gpu2cpu::cos)
__GPU2CPU_UNARY_WITH(tan, __GPU2CPU_FAST_OR(__tanf, __gpu2cpu::tan))
__GPU2CPU_UNARY_INLINE(exp2)
__GPU2CPU_UNARY_INLINE(expm1)
__GPU2CPU_UNARY_INLINE(log)
__GPU2CPU_UNARY_INLINE(log1p)
__GPU2CPU_UNARY_INLINE(tanh)
__GPU2CPU_UNARY_INLINE(asin)
__GPU2CPU_UNARY_INLINE(acos)
__GPU2CPU_UNARY_INLINE(atan)
__GPU2CPU_BINARY_INLINE(atan2)
__GPU2CPU_BINARY_INLINE(hypot)
__GPU2CPU_BINARY_INLINE(fmod)
__GPU2CPU_UNARY_WITH(exp10, __gpu2cpu::exp10)
__GPU2CPU_UNARY_WITH(log2, __gpu2cpu::log2)
__GPU2CPU_UNARY_WITH(log10, __gpu2cpu::log10)
__GPU2CPU_UNARY_WITH(cbrt, __gpu2cpu::cbrt)
__GPU2CPU_UNARY_WITH(sinpi, __gpu2cpu::sinpi)
__GPU2CPU_UNARY_WITH(cospi, __gpu2cpu::cospi)
__GPU2CPU_UNARY_WITH(erf, __gpu2cpu::erf)
__GPU2CPU_UNARY_WITH(erfc, __gpu2cpu::erfc)
__GPU2CPU_UNARY_PRIMITIVE(rsqrt)
__GPU2CPU_UNARY_PRIMITIVE(sinh)
__GPU2CPU_UNARY_PRIMITIVE(cosh)
__GPU2CPU_UNARY_PRIMITIVE(asinh)
__GPU2CPU_UNARY_PRIMITIVE(acosh)
__GPU2CPU_UNARY_PRIMITIVE(atanh)
__GPU2CPU_UNARY_PRIMITIVE(lgamma)
__GPU2CPU_UNARY_PRIMITIVE(tgamma)
__GPU2CPU_UNARY_PRIMITIVE(j0)
__GPU2CPU_UNARY_PRIMITIVE(j1)
__GPU2CPU_UNARY_PRIMITIVE(y0)
__GPU2CPU_UNARY_PRIMITIVE(y1)
__GPU2CPU_BINARY_PRIMITIVE(remainder)

namespace __gpu2cpu {

__GPU2CPU_DEVICE float general_power(float x, float y) { return __GPU2CPU_FAST_OR(__powf, pow)(x, y); }

// Inline code would be under twice as fast, and ten times as slow to compile.
__GPU2CPU_DEVICE double general_power(double x, double y) { return library_pow(x, y); }

// The commonest constant operands need no logarithm.
template <class Real>
__GPU2CPU_DEVICE Real power(Real x, Real y) {
  if (__builtin_constant_p(y)) {
    if (y == 1) return x;
    if (y == 2) return x * x;
    if (y == 3) return x * x * x;
    if (y == -1) return 1 / x;
    if (y == Real(0.5)) return x == -infinity ? -x : ::fabs(::sqrt(x));
  }
  if (__builtin_constant_p(x) && x == 2) return ::exp2(y);
  return general_power(x, y);
}

template <class Real>
__GPU2CPU_DEVICE Real positive_difference(Real x, Real y) {
  return x <= y ? 0 : x - y;
}

template <class Real>
__GPU2CPU_DEVICE Real next_after(Real x, Real y) {
  using Bits = decltype(bits_of(x));
  Real stepped = from_bits(bits_of(x) + ((x < y) == (x > 0) ? 1 : -1));
  stepped = x == 0 ? ::copysign(from_bits(Bits(1)), y) : stepped;
  return x == y ? y : __builtin_isunordered(x, y) ? x + y : stepped;
}

}  // namespace __gpu2cpu

__GPU2CPU_BINARY(pow, __gpu2cpu::power, __gpu2cpu::power)
__GPU2CPU_BINARY(fdim, __gpu2cpu::positive_difference, __gpu2cpu::positive_difference)
__GPU2CPU_BINARY(nextafter, __gpu2cpu::next_after, __gpu2cpu::next_after)

// The functions with other signatures. `f` is the suffix of the names, and `b` that of clang's builtins.
#define __GPU2CPU_IRREGULAR(Real, f, b)                                                             \
  __GPU2CPU_DEVICE Real fma##f(Real x, Real y, Real z) { return __builtin_fma##b(x, y, z); }        \
  __GPU2CPU_DEVICE Real frexp##f(Real x, int* exponent) { return __builtin_frexp##b(x, exponent); } \
  __GPU2CPU_DEVICE Real ldexp##f(Real x, int exponent) { return __builtin_ldexp##b(x, exponent); }  \
  __GPU2CPU_DEVICE Real scalbn##f(Real x, int exponent) { return __builtin_ldexp##b(x, exponent); } \
  __GPU2CPU_DEVICE Real scalbln##f(Real x, long exponent) {                                         \
    return __builtin_ldexp##b(x, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : exponent);     \
  }                                                                                                 \
  __GPU2CPU_DEVICE Real modf##f(Real x, Real* whole) {                                              \
    *whole = trunc(x);                                                                              \
    return copysign(x == *whole ? 0 : x - *whole, x);                                               \
  }                                                                                                 \
  __GPU2CPU_DEVICE Real remquo##f(Real x, Real y, int* quotient) {                                  \
    return __gpu2cpu::divide(x, y, quotient);                                                       \
  }                                                                                                 \
  __GPU2CPU_DEVICE void sincos##f(Real x, Real* sine, Real* cosine) { *sine = sin(x), *cosine = cos(x); }

namespace __gpu2cpu {

// Returns the remainder, and the sign and low three bits of the quotient.
template <class Real>
__GPU2CPU_DEVICE Real divide(Real x, Real y, int* quotient) {
  Real divisor = ::fabs(y), rest = ::fmod(::fabs(x), 8 * divisor);
  int low = (int)::rint(rest / divisor - ::remainder(rest, divisor) / divisor) & 7;
  *quotient = (x < 0) == (y < 0) ? low : -low;
  return ::remainder(x, y);
}

}  // namespace __gpu2cpu

__GPU2CPU_IRREGULAR(double, , )
__GPU2CPU_IRREGULAR(float, , f)
__GPU2CPU_IRREGULAR(float, f, f)

namespace __gpu2cpu {

template <class Real>
__GPU2CPU_DEVICE int integer_exponent(Real x) {
  int exponent;
  ::frexp(x, &exponent);
  return __builtin_isinf(x) ? __INT_MAX__ : ::fabs(x) > 0 ? exponent - 1 : -__INT_MAX__ - 1;
}

template <class Real>
__GPU2CPU_DEVICE Real real_exponent(Real x) {
  return x == 0 ? -infinity : __builtin_isfinite(x) ? (Real)integer_exponent(x) : ::fabs(x);
}

}  // namespace __gpu2cpu

__GPU2CPU_UNARY_AS(int, int, ilogb, __gpu2cpu::integer_exponent, __gpu2cpu::integer_exponent)
__GPU2CPU_UNARY(logb, __gpu2cpu::real_exponent, __gpu2cpu::real_exponent)

__GPU2CPU_DEVICE double nan(const char*) { return __builtin_nan(""); }
__GPU2CPU_DEVICE float nanf(const char*) { return __builtin_nanf(""); }
__GPU2CPU_DEVICE double fdivide(double x, double y) { return x / y; }
__GPU2CPU_DEVICE float fdividef(float x, float y) { return x / y; }

// The C++ library's isnan, signbit, abs(float) and so on are constexpr, and so serve device code as they are.
#define __GPU2CPU_CLASSIFY(name, builtin)                    \
  __GPU2CPU_DEVICE int name(double x) { return builtin(x); } \
  __GPU2CPU_DEVICE int name##f(float x) { return builtin(x); }
__GPU2CPU_CLASSIFY(__isnan, __builtin_isnan)
__GPU2CPU_CLASSIFY(__isinf, __builtin_isinf)
__GPU2CPU_CLASSIFY(__finite, __builtin_isfinite)
__GPU2CPU_CLASSIFY(__signbit, __builtin_signbit)

#define __GPU2CPU_ABS(name, Integer) \
  __GPU2CPU_DEVICE Integer name(Integer x) { return x < 0 ? -(unsigned Integer)x : x; }
__GPU2CPU_ABS(abs, int)
__GPU2CPU_ABS(abs, long)
__GPU2CPU_ABS(abs, long long)
__GPU2CPU_ABS(labs, long)
__GPU2CPU_ABS(llabs, long long)

#undef __GPU2CPU_ABS
#undef __GPU2CPU_CLASSIFY
#undef __GPU2CPU_IRREGULAR
#undef __GPU2CPU_FAST_OR
#undef __GPU2CPU_BINARY_PRIMITIVE
#undef __GPU2CPU_UNARY_PRIMITIVE
#undef __GPU2CPU_UNARY_WITH
#undef __GPU2CPU_BINARY_INLINE
#undef __GPU2CPU_UNARY_INLINE
#undef __GPU2CPU_BINARY_BUILTIN
#undef __GPU2CPU_UNARY_BUILTIN
#undef __GPU2CPU_UNARY
#undef __GPU2CPU_BINARY
#undef __GPU2CPU_UNARY_AS
