// A 16-bit floating-point type, its pair, and their conversions. cuda_fp16.h and cuda_bf16.h first define:
//
//   __GPU2CPU_FORMAT              the format, from float16_formats.h
//   __GPU2CPU_ONE, __GPU2CPU_TWO  the names of the two types
//   __GPU2CPU_NAME(left, right)   the format's word between two parts, as in __float2 half _rn

#define __GPU2CPU_PASTE(left, right) left##right
#define __GPU2CPU_RAW(Type) __GPU2CPU_PASTE(Type, _raw)

struct __align__(2) __GPU2CPU_RAW(__GPU2CPU_ONE) {
  unsigned short x;
};
struct __align__(4) __GPU2CPU_RAW(__GPU2CPU_TWO) {
  unsigned short x, y;
};

#define __GPU2CPU_CONSTRUCT_FROM(Number)   \
  __GPU2CPU_MEMBER __GPU2CPU_ONE(Number n) \
      : __x(__GPU2CPU_FORMAT::nearest(__gpu2cpu::float16::stand_in(n))) {}
#define __GPU2CPU_CONVERT_TO(Integer)                                                                     \
  __GPU2CPU_MEMBER operator Integer() const {                                                             \
    return __gpu2cpu::float16::to_integer<Integer>(__gpu2cpu::float16::rz, __GPU2CPU_FORMAT::widen(__x)); \
  }
#define __GPU2CPU_CONVERT_BOTH_WAYS(Integer) __GPU2CPU_CONSTRUCT_FROM(Integer) __GPU2CPU_CONVERT_TO(Integer)

struct __align__(2) __GPU2CPU_ONE {
  using __Raw = __GPU2CPU_RAW(__GPU2CPU_ONE);
  unsigned short __x;

  __GPU2CPU_ONE() = default;
  __GPU2CPU_MEMBER constexpr __GPU2CPU_ONE(const __Raw& raw) : __x(raw.x) {}
  __GPU2CPU_MEMBER __GPU2CPU_ONE(const volatile __Raw& raw) : __x(raw.x) {}
  __GPU2CPU_MEMBER operator __Raw() const { return {__x}; }
  __GPU2CPU_MEMBER operator __Raw() const volatile { return {__x}; }
  __GPU2CPU_MEMBER void operator=(const __Raw& raw) volatile { __x = raw.x; }
  __GPU2CPU_MEMBER __GPU2CPU_ONE& operator=(const __Raw& raw) { return __x = raw.x, *this; }

#ifndef __GPU2CPU_NO_CONVERSIONS
  __GPU2CPU_CONSTRUCT_FROM(float)
  __GPU2CPU_CONSTRUCT_FROM(double)
  // From the other 16-bit format.
  template <class _Other, class = decltype(_Other().__widened())>
  __GPU2CPU_MEMBER explicit __GPU2CPU_ONE(_Other n) : __x(__GPU2CPU_FORMAT::nearest(n.__widened())) {}
  __GPU2CPU_CONVERT_BOTH_WAYS(short)
  __GPU2CPU_CONVERT_BOTH_WAYS(unsigned short)
  __GPU2CPU_CONVERT_BOTH_WAYS(int)
  __GPU2CPU_CONVERT_BOTH_WAYS(unsigned)
  __GPU2CPU_CONVERT_BOTH_WAYS(long)
  __GPU2CPU_CONVERT_BOTH_WAYS(unsigned long)
  __GPU2CPU_CONVERT_BOTH_WAYS(long long)
  __GPU2CPU_CONVERT_BOTH_WAYS(unsigned long long)
  __GPU2CPU_CONVERT_TO(char)
  __GPU2CPU_CONVERT_TO(signed char)
  __GPU2CPU_CONVERT_TO(unsigned char)
  __GPU2CPU_MEMBER operator float() const { return __GPU2CPU_FORMAT::widen(__x); }
  // Without this, a conversion to double could go through any of the others.
  __GPU2CPU_MEMBER operator double() const { return __GPU2CPU_FORMAT::widen(__x); }
  __GPU2CPU_MEMBER constexpr operator bool() const { return (__x & ~__gpu2cpu::float16::sign_bit) != 0; }
#endif

  __GPU2CPU_MEMBER float __widened() const { return __GPU2CPU_FORMAT::widen(__x); }
  __GPU2CPU_ANYWHERE __GPU2CPU_ONE __of_bits(unsigned short bits) { return __Raw{bits}; }
  __GPU2CPU_ANYWHERE __GPU2CPU_ONE __nearest(float x) { return __Raw{__GPU2CPU_FORMAT::nearest(x)}; }
};

struct __align__(4) __GPU2CPU_TWO {
  using __Raw = __GPU2CPU_RAW(__GPU2CPU_TWO);
  __GPU2CPU_ONE x, y;

  __GPU2CPU_TWO() = default;
  __GPU2CPU_MEMBER constexpr __GPU2CPU_TWO(const __GPU2CPU_ONE& low, const __GPU2CPU_ONE& high)
      : x(low), y(high) {}
  __GPU2CPU_MEMBER __GPU2CPU_TWO(const __Raw& raw)
      : x(__GPU2CPU_ONE::__of_bits(raw.x)), y(__GPU2CPU_ONE::__of_bits(raw.y)) {}
  __GPU2CPU_MEMBER operator __Raw() const { return {x.__x, y.__x}; }
};

#define __GPU2CPU_FROM(Number, prefix, mode)                                      \
  __GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(prefix, _##mode)(Number n) {    \
    return __GPU2CPU_ONE::__of_bits(__gpu2cpu::float16::narrow<__GPU2CPU_FORMAT>( \
        __gpu2cpu::float16::mode, __gpu2cpu::float16::stand_in(n)));              \
  }
#define __GPU2CPU_FROM_AND_TO(Integer, name, mode)                                           \
  __GPU2CPU_FROM(Integer, __##name##2, mode)                                                 \
  __GPU2CPU_ANYWHERE Integer __GPU2CPU_NAME(__, 2##name##_##mode)(__GPU2CPU_ONE a) {         \
    return __gpu2cpu::float16::to_integer<Integer>(__gpu2cpu::float16::mode, a.__widened()); \
  }
#define __GPU2CPU_IN_MODE(mode)                       \
  __GPU2CPU_FROM(float, __float2, mode)               \
  __GPU2CPU_FROM_AND_TO(short, short, mode)           \
  __GPU2CPU_FROM_AND_TO(unsigned short, ushort, mode) \
  __GPU2CPU_FROM_AND_TO(int, int, mode)               \
  __GPU2CPU_FROM_AND_TO(unsigned, uint, mode)         \
  __GPU2CPU_FROM_AND_TO(long long, ll, mode)          \
  __GPU2CPU_FROM_AND_TO(unsigned long long, ull, mode)
__GPU2CPU_IN_MODE(rn)
__GPU2CPU_IN_MODE(rz)
__GPU2CPU_IN_MODE(ru)
__GPU2CPU_IN_MODE(rd)

__GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(__float2, )(float x) { return __GPU2CPU_ONE::__nearest(x); }
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(__double2, )(double x) {
  return __GPU2CPU_ONE::__nearest(__gpu2cpu::float16::stand_in(x));
}
__GPU2CPU_ANYWHERE float __GPU2CPU_NAME(__, 2float)(__GPU2CPU_ONE a) { return a.__widened(); }
__GPU2CPU_ANYWHERE signed char __GPU2CPU_NAME(__, 2char_rz)(__GPU2CPU_ONE a) {
  return __gpu2cpu::float16::to_integer<signed char>(__gpu2cpu::float16::rz, a.__widened());
}
__GPU2CPU_ANYWHERE unsigned char __GPU2CPU_NAME(__, 2uchar_rz)(__GPU2CPU_ONE a) {
  return __gpu2cpu::float16::to_integer<unsigned char>(__gpu2cpu::float16::rz, a.__widened());
}
__GPU2CPU_ANYWHERE short __GPU2CPU_NAME(__, _as_short)(__GPU2CPU_ONE a) { return a.__x; }
__GPU2CPU_ANYWHERE unsigned short __GPU2CPU_NAME(__, _as_ushort)(__GPU2CPU_ONE a) { return a.__x; }
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(__short_as_, )(short bits) {
  return __GPU2CPU_ONE::__of_bits(bits);
}
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(__ushort_as_, )(unsigned short bits) {
  return __GPU2CPU_ONE::__of_bits(bits);
}

__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(make_, 2)(__GPU2CPU_ONE low, __GPU2CPU_ONE high) {
  return {low, high};
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__halves2, 2)(__GPU2CPU_ONE low, __GPU2CPU_ONE high) {
  return {low, high};
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__floats2, 2_rn)(float x, float y) {
  return {__GPU2CPU_ONE::__nearest(x), __GPU2CPU_ONE::__nearest(y)};
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__float2, 2_rn)(float x) {
  return {__GPU2CPU_ONE::__nearest(x), __GPU2CPU_ONE::__nearest(x)};
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__float22, 2_rn)(float2 v) {
  return {__GPU2CPU_ONE::__nearest(v.x), __GPU2CPU_ONE::__nearest(v.y)};
}
__GPU2CPU_ANYWHERE float2 __GPU2CPU_NAME(__, 22float2)(__GPU2CPU_TWO a) {
  return {a.x.__widened(), a.y.__widened()};
}
__GPU2CPU_ANYWHERE float __low2float(__GPU2CPU_TWO a) { return a.x.__widened(); }
__GPU2CPU_ANYWHERE float __high2float(__GPU2CPU_TWO a) { return a.y.__widened(); }
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(__low2, )(__GPU2CPU_TWO a) { return a.x; }
__GPU2CPU_ANYWHERE __GPU2CPU_ONE __GPU2CPU_NAME(__high2, )(__GPU2CPU_TWO a) { return a.y; }
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__low2, 2)(__GPU2CPU_TWO a) { return {a.x, a.x}; }
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__high2, 2)(__GPU2CPU_TWO a) { return {a.y, a.y}; }
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__lows2, 2)(__GPU2CPU_TWO a, __GPU2CPU_TWO b) {
  return {a.x, b.x};
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __GPU2CPU_NAME(__highs2, 2)(__GPU2CPU_TWO a, __GPU2CPU_TWO b) {
  return {a.y, b.y};
}
__GPU2CPU_ANYWHERE __GPU2CPU_TWO __lowhigh2highlow(__GPU2CPU_TWO a) { return {a.y, a.x}; }

#undef __GPU2CPU_IN_MODE
#undef __GPU2CPU_FROM_AND_TO
#undef __GPU2CPU_FROM
#undef __GPU2CPU_CONVERT_BOTH_WAYS
#undef __GPU2CPU_CONVERT_TO
#undef __GPU2CPU_CONSTRUCT_FROM
#undef __GPU2CPU_RAW
#undef __GPU2CPU_PASTE
