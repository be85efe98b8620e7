// Arithmetic on the types of float16_types.inc. A float has more than twice their digits, so a sum, product,
// quotient or square root that is computed in floats and then narrowed is correctly rounded.

// Each defines a function on single numbers from an expression in floats, and its twin on pairs.
#define __GPU2CPU_UNARY(one, two, ...)                  \
  __GPU2CPU_DEVICE __GPU2CPU_ONE one(__GPU2CPU_ONE a) { \
    float x = a.__widened();                            \
    return __GPU2CPU_ONE::__nearest(__VA_ARGS__);       \
  }                                                     \
  __GPU2CPU_DEVICE __GPU2CPU_TWO two(__GPU2CPU_TWO a) { return {one(a.x), one(a.y)}; }
#define __GPU2CPU_BINARY(name, suffix, ...)                                                 \
  __GPU2CPU_ANYWHERE __GPU2CPU_ONE __h##name##suffix(__GPU2CPU_ONE a, __GPU2CPU_ONE b) {    \
    float x = a.__widened(), y = b.__widened();                                             \
    return __GPU2CPU_ONE::__nearest(__VA_ARGS__);                                           \
  }                                                                                         \
  __GPU2CPU_ANYWHERE __GPU2CPU_TWO __h##name##2##suffix(__GPU2CPU_TWO a, __GPU2CPU_TWO b) { \
    return {__h##name##suffix(a.x, b.x), __h##name##suffix(a.y, b.y)};                      \
  }
#define __GPU2CPU_FUSED(suffix, ...)                                                                    \
  __GPU2CPU_ANYWHERE __GPU2CPU_ONE __hfma##suffix(__GPU2CPU_ONE a, __GPU2CPU_ONE b, __GPU2CPU_ONE c) {  \
    float x = __gpu2cpu::float16::fused<__GPU2CPU_FORMAT>(a.__widened(), b.__widened(), c.__widened()); \
    return __GPU2CPU_ONE::__nearest(__VA_ARGS__);                                                       \
  }                                                                                                     \
  __GPU2CPU_ANYWHERE __GPU2CPU_TWO __hfma2##suffix(__GPU2CPU_TWO a, __GPU2CPU_TWO b, __GPU2CPU_TWO c) { \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                              \
  }
#define __GPU2CPU_BASIC(name, operation)     \
  __GPU2CPU_BINARY(name, , x operation y)    \
  __GPU2CPU_BINARY(name, _rn, x operation y) \
  __GPU2CPU_BINARY(name, _sat, __gpu2cpu::float16::saturate(x operation y))

__GPU2CPU_BASIC(add, +)
__GPU2CPU_BASIC(sub, -)
__GPU2CPU_BASIC(mul, *)
__GPU2CPU_BINARY(min, , __gpu2cpu::float16::lesser(x, y))
__GPU2CPU_BINARY(max, , __gpu2cpu::float16::greater(x, y))
__GPU2CPU_BINARY(min, _nan, x != x || y != y ? NAN : __gpu2cpu::float16::lesser(x, y))
__GPU2CPU_BINARY(max, _nan, x != x || y != y ? NAN : __gpu2cpu::float16::greater(x, y))
__GPU2CPU_FUSED(, x)
__GPU2CPU_FUSED(_sat, __gpu2cpu::float16::saturate(x))
__GPU2CPU_FUSED(_relu, x < 0 ? 0 : x)

__GPU2CPU_ANYWHERE __GPU2CPU_ONE __hdiv(__GPU2CPU_ONE a, __GPU2CPU_ONE b) {
  return __GPU2CPU_ONE::__nearest(a.__widened() / b.__widened());
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __h2div(__GPU2CPU_TWO a, __GPU2CPU_TWO b) {
  return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)};
}
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __hneg(__GPU2CPU_ONE a) {
  return __GPU2CPU_ONE::__of_bits(a.__x ^ __gpu2cpu::float16::sign_bit);
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __hneg2(__GPU2CPU_TWO a) { return {__hneg(a.x), __hneg(a.y)}; }
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __habs(__GPU2CPU_ONE a) {
  return __GPU2CPU_ONE::__of_bits(a.__x & ~__gpu2cpu::float16::sign_bit);
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __habs2(__GPU2CPU_TWO a) { return {__habs(a.x), __habs(a.y)}; }
// a * b + c, on pairs that stand for complex numbers.
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __hcmadd(__GPU2CPU_TWO a, __GPU2CPU_TWO b, __GPU2CPU_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.x, b.y, __hfma(a.y, b.x, c.y))};
}

__GPU2CPU_ANYWHERE bool __hisnan(__GPU2CPU_ONE a) { return __habs(a).__x > __GPU2CPU_FORMAT::infinity; }
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __hisnan2(__GPU2CPU_TWO a) {
  return {__GPU2CPU_ONE::__nearest(__hisnan(a.x)), __GPU2CPU_ONE::__nearest(__hisnan(a.y))};
}
__GPU2CPU_ANYWHERE int __hisinf(__GPU2CPU_ONE a) {
  return __habs(a).__x != __GPU2CPU_FORMAT::infinity ? 0 : a.__x >> 15 ? -1 : 1;
}

// Pairs compare to 1 or 0 in each half, to one answer for both, or to a mask.
#define __GPU2CPU_COMPARISON(name, ...)                                                                    \
  __GPU2CPU_ANYWHERE bool __h##name(__GPU2CPU_ONE a, __GPU2CPU_ONE b) {                                    \
    float x = a.__widened(), y = b.__widened();                                                            \
    return __VA_ARGS__;                                                                                    \
  }                                                                                                        \
  __GPU2CPU_ANYWHERE __GPU2CPU_TWO __h##name##2(__GPU2CPU_TWO a, __GPU2CPU_TWO b) {                        \
    return {__GPU2CPU_ONE::__nearest(__h##name(a.x, b.x)), __GPU2CPU_ONE::__nearest(__h##name(a.y, b.y))}; \
  }                                                                                                        \
  __GPU2CPU_ANYWHERE bool __hb##name##2(__GPU2CPU_TWO a, __GPU2CPU_TWO b) {                                \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                                     \
  }                                                                                                        \
  __GPU2CPU_ANYWHERE unsigned __h##name##2_mask(__GPU2CPU_TWO a, __GPU2CPU_TWO b) {                        \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);                  \
  }
// The names that end in u hold for a NaN as well.
#define __GPU2CPU_COMPARISONS(name, ordered) \
  __GPU2CPU_COMPARISON(name, ordered)        \
  __GPU2CPU_COMPARISON(name##u, ordered || __builtin_isunordered(x, y))
__GPU2CPU_COMPARISONS(eq, x == y)
__GPU2CPU_COMPARISONS(ne, x<y || x> y)
__GPU2CPU_COMPARISONS(lt, x < y)
__GPU2CPU_COMPARISONS(le, x <= y)
__GPU2CPU_COMPARISONS(gt, x > y)
__GPU2CPU_COMPARISONS(ge, x >= y)

#define __GPU2CPU_OPERATOR(Type, symbol, function)                                                 \
  __GPU2CPU_ANYWHERE Type operator symbol(const Type& a, const Type& b) { return function(a, b); } \
  __GPU2CPU_ANYWHERE Type& operator symbol##=(Type & a, const Type & b) { return a = function(a, b); }
#define __GPU2CPU_STEP(Type, symbol, step, unit)                             \
  __GPU2CPU_ANYWHERE Type& operator symbol(Type & a) { return a step unit; } \
  __GPU2CPU_ANYWHERE Type operator symbol(Type& a, int) {                    \
    Type old = a;                                                            \
    return symbol a, old;                                                    \
  }
#define __GPU2CPU_RELATION(Type, symbol, function) \
  __GPU2CPU_ANYWHERE bool operator symbol(const Type& a, const Type& b) { return function(a, b); }
// `n` ends the names of the functions, and `both` starts those of the comparisons.
#define __GPU2CPU_OPERATORS(Type, n, both, divide, unit)         \
  __GPU2CPU_OPERATOR(Type, +, __hadd##n)                         \
  __GPU2CPU_OPERATOR(Type, -, __hsub##n)                         \
  __GPU2CPU_OPERATOR(Type, *, __hmul##n)                         \
  __GPU2CPU_OPERATOR(Type, /, divide)                            \
  __GPU2CPU_STEP(Type, ++, +=, unit)                             \
  __GPU2CPU_STEP(Type, --, -=, unit)                             \
  __GPU2CPU_RELATION(Type, ==, both##eq##n)                      \
  __GPU2CPU_RELATION(Type, !=, both##neu##n)                     \
  __GPU2CPU_RELATION(Type, <, both##lt##n)                       \
  __GPU2CPU_RELATION(Type, <=, both##le##n)                      \
  __GPU2CPU_RELATION(Type, >, both##gt##n)                       \
  __GPU2CPU_RELATION(Type, >=, both##ge##n)                      \
  __GPU2CPU_ANYWHERE Type operator+(const Type& a) { return a; } \
  __GPU2CPU_ANYWHERE Type operator-(const Type& a) { return __hneg##n(a); }
#ifndef __GPU2CPU_NO_OPERATORS
__GPU2CPU_OPERATORS(__GPU2CPU_ONE, , __h, __hdiv, __GPU2CPU_ONE::__nearest(1))
#endif
#ifndef __GPU2CPU_NO_PAIR_OPERATORS
__GPU2CPU_OPERATORS(__GPU2CPU_TWO, 2, __hb, __h2div, __GPU2CPU_NAME(__float2, 2_rn)(1))
#endif

#ifdef __CUDA__
#define __GPU2CPU_FUNCTION(name) __GPU2CPU_UNARY(h##name, h2##name, name##f(x))
__GPU2CPU_FUNCTION(ceil)
__GPU2CPU_FUNCTION(floor)
__GPU2CPU_FUNCTION(rint)
__GPU2CPU_FUNCTION(trunc)
__GPU2CPU_FUNCTION(sqrt)
// These are correctly rounded: the few results that a float cannot decide are computed again in doubles.
#define __GPU2CPU_ROUNDED(name, of_float)                                              \
  __GPU2CPU_MATH(name, f64, double, double);                                           \
  __GPU2CPU_DEVICE __GPU2CPU_ONE h##name(__GPU2CPU_ONE a) {                            \
    float x = a.__widened(), y = of_float(x);                                          \
    if (__builtin_expect(__gpu2cpu::float16::is_near_tie<__GPU2CPU_FORMAT>(y), false)) \
      y = __gpu2cpu::float16::stand_in(__gpu2cpu_math_##name##_f64(x));                \
    return __GPU2CPU_ONE::__nearest(y);                                                \
  }                                                                                    \
  __GPU2CPU_DEVICE __GPU2CPU_TWO h2##name(__GPU2CPU_TWO a) { return {h##name(a.x), h##name(a.y)}; }
__GPU2CPU_ROUNDED(rsqrt, rsqrtf)
__GPU2CPU_ROUNDED(exp, __gpu2cpu::exp)
__GPU2CPU_ROUNDED(exp2, __gpu2cpu::exp2)
__GPU2CPU_ROUNDED(exp10, __gpu2cpu::exp10)
__GPU2CPU_ROUNDED(log, __gpu2cpu::log)
__GPU2CPU_ROUNDED(log2, __gpu2cpu::log2)
__GPU2CPU_ROUNDED(log10, __gpu2cpu::log10)
__GPU2CPU_ROUNDED(sin, __gpu2cpu::sin)
__GPU2CPU_ROUNDED(cos, __gpu2cpu::cos)
__GPU2CPU_ROUNDED(tanh, __gpu2cpu::tanh)
__GPU2CPU_UNARY(hrcp, h2rcp, 1 / x)

__GPU2CPU_SHUFFLES(__GPU2CPU_ONE)
__GPU2CPU_SHUFFLES(__GPU2CPU_TWO)

__GPU2CPU_REPLACEABLE
__GPU2CPU_DEVICE __GPU2CPU_ONE atomicAdd(__GPU2CPU_ONE* address, __GPU2CPU_ONE a) {
  return __GPU2CPU_ONE::__of_bits(
      __gpu2cpu::float16::atomic_add<__GPU2CPU_FORMAT>(&address->__x, a.__widened()));
}
// The halves are atomic one by one, as on a GPU.
__GPU2CPU_REPLACEABLE
__GPU2CPU_DEVICE __GPU2CPU_TWO atomicAdd(__GPU2CPU_TWO* address, __GPU2CPU_TWO a) {
  return {atomicAdd(&address->x, a.x), atomicAdd(&address->y, a.y)};
}
#endif

#undef __GPU2CPU_ROUNDED
#undef __GPU2CPU_FUNCTION
#undef __GPU2CPU_OPERATORS
#undef __GPU2CPU_RELATION
#undef __GPU2CPU_STEP
#undef __GPU2CPU_OPERATOR
#undef __GPU2CPU_COMPARISONS
#undef __GPU2CPU_COMPARISON
#undef __GPU2CPU_BASIC
#undef __GPU2CPU_FUSED
#undef __GPU2CPU_BINARY
#undef __GPU2CPU_UNARY

// What the including header defined.
#undef __GPU2CPU_NO_PAIR_OPERATORS
#undef __GPU2CPU_NO_OPERATORS
#undef __GPU2CPU_NO_CONVERSIONS
#undef __GPU2CPU_NAME
#undef __GPU2CPU_TWO
#undef __GPU2CPU_ONE
#undef __GPU2CPU_FORMAT
