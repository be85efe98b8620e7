// Integer intrinsics.
#pragma once
#include "../vector_types.h"

__GPU2CPU_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__GPU2CPU_DEVICE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__GPU2CPU_DEVICE int __clz(int __x) { return __builtin_clzg((unsigned)__x, 32); }
__GPU2CPU_DEVICE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__GPU2CPU_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__GPU2CPU_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__GPU2CPU_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__GPU2CPU_DEVICE unsigned long long __brevll(unsigned long long __x) { return __builtin_bitreverse64(__x); }

__GPU2CPU_DEVICE int __mulhi(int __x, int __y) { return (long long)__x * __y >> 32; }
__GPU2CPU_DEVICE unsigned __umulhi(unsigned __x, unsigned __y) { return (unsigned long long)__x * __y >> 32; }
// Built from 32-bit products, which vector units have.
__GPU2CPU_DEVICE unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y) {
  unsigned long long __x0 = (unsigned)__x, __x1 = __x >> 32, __y0 = (unsigned)__y, __y1 = __y >> 32;
  unsigned long long __first = __x1 * __y0 + (__x0 * __y0 >> 32);
  unsigned long long __second = __x0 * __y1 + (unsigned)__first;
  return __x1 * __y1 + (__first >> 32) + (__second >> 32);
}
__GPU2CPU_DEVICE long long __mul64hi(long long __x, long long __y) {
  return __umul64hi(__x, __y) - (__x >> 63 & __y) - (__y >> 63 & __x);
}
__GPU2CPU_DEVICE int __mul24(int __x, int __y) {
  return (unsigned)((int)((unsigned)__x << 8) >> 8) * (unsigned)((int)((unsigned)__y << 8) >> 8);
}
__GPU2CPU_DEVICE unsigned __umul24(unsigned __x, unsigned __y) { return (__x & 0xffffff) * (__y & 0xffffff); }

// Averages that cannot overflow, rounded down and up.
__GPU2CPU_DEVICE int __hadd(int __x, int __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__GPU2CPU_DEVICE int __rhadd(int __x, int __y) { return (__x | __y) - ((__x ^ __y) >> 1); }
__GPU2CPU_DEVICE unsigned __uhadd(unsigned __x, unsigned __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__GPU2CPU_DEVICE unsigned __urhadd(unsigned __x, unsigned __y) { return (__x | __y) - ((__x ^ __y) >> 1); }

__GPU2CPU_DEVICE unsigned __sad(int __x, int __y, unsigned __sum) {
  return __sum + (__x > __y ? (unsigned)__x - __y : (unsigned)__y - __x);
}
__GPU2CPU_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __sum) {
  return __sum + (__x > __y ? __x - __y : __y - __x);
}

namespace __gpu2cpu {
__GPU2CPU_DEVICE unsigned pick_byte(unsigned low, unsigned high, unsigned index) {
  return (index & 4 ? high : low) >> (index & 3) * 8 & 0xff;
}
}  // namespace __gpu2cpu

__GPU2CPU_DEVICE unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __selector) {
  return __gpu2cpu::pick_byte(__x, __y, __selector) | __gpu2cpu::pick_byte(__x, __y, __selector >> 4) << 8 |
         __gpu2cpu::pick_byte(__x, __y, __selector >> 8) << 16 |
         __gpu2cpu::pick_byte(__x, __y, __selector >> 12) << 24;
}

// The shift wraps at 32, or with the c suffix is clamped to it.
__GPU2CPU_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __shift) {
  return __high << (__shift & 31) | __low >> 1 >> (~__shift & 31);
}
__GPU2CPU_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __shift) {
  return __low >> (__shift & 31) | __high << 1 << (~__shift & 31);
}
__GPU2CPU_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __shift) {
  return __shift < 32 ? __funnelshift_l(__low, __high, __shift) : __low;
}
__GPU2CPU_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __shift) {
  return __shift < 32 ? __funnelshift_r(__low, __high, __shift) : __high;
}

namespace __gpu2cpu {

// The position of the set bit that has `rank` set bits below it, or ~0 if there is none.
__GPU2CPU_DEVICE unsigned nth_set_bit(unsigned bits, unsigned rank) {
  unsigned position = 0;
#pragma unroll
  for (unsigned step = 16; step > 0; step /= 2) {
    unsigned below = __popc(bits & ((1u << (position + step)) - 1));
    position += below <= rank ? step : 0;
  }
  return rank < (unsigned)__popc(bits) ? position : ~0u;
}

}  // namespace __gpu2cpu

// Finds the offset-th set bit from `base`, upwards or for a negative offset downwards.
__GPU2CPU_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  unsigned __bit = 1u << (__base & 31);
  if (__offset == 0) return __mask & __bit ? __base : ~0u;
  if (__offset > 0) return __gpu2cpu::nth_set_bit(__mask & -__bit, __offset - 1);
  unsigned __below = __mask & (2 * __bit - 1);
  return __gpu2cpu::nth_set_bit(__below, (unsigned)__popc(__below) + __offset);
}

// Dot products of four bytes, and of two halves with the low or high two bytes.
#define __GPU2CPU_DOT_PRODUCTS(T, Bytes, Halves)                                            \
  __GPU2CPU_DEVICE T __dp4a(Bytes __a, Bytes __b, T __sum) {                                \
    return (unsigned)__sum + __a.x * __b.x + __a.y * __b.y + __a.z * __b.z + __a.w * __b.w; \
  }                                                                                         \
  __GPU2CPU_DEVICE T __dp2a_lo(Halves __a, Bytes __b, T __sum) {                            \
    return (unsigned)__sum + __a.x * __b.x + __a.y * __b.y;                                 \
  }                                                                                         \
  __GPU2CPU_DEVICE T __dp2a_hi(Halves __a, Bytes __b, T __sum) {                            \
    return (unsigned)__sum + __a.x * __b.z + __a.y * __b.w;                                 \
  }                                                                                         \
  __GPU2CPU_DEVICE T __dp4a(T __a, T __b, T __sum) {                                        \
    return __dp4a(__gpu2cpu::to_##Bytes(__a), __gpu2cpu::to_##Bytes(__b), __sum);           \
  }                                                                                         \
  __GPU2CPU_DEVICE T __dp2a_lo(T __a, T __b, T __sum) {                                     \
    return __dp2a_lo(__gpu2cpu::to_##Halves(__a), __gpu2cpu::to_##Bytes(__b), __sum);       \
  }                                                                                         \
  __GPU2CPU_DEVICE T __dp2a_hi(T __a, T __b, T __sum) {                                     \
    return __dp2a_hi(__gpu2cpu::to_##Halves(__a), __gpu2cpu::to_##Bytes(__b), __sum);       \
  }
namespace __gpu2cpu {
__GPU2CPU_DEVICE char4 to_char4(int x) { return __builtin_bit_cast(char4, x); }
__GPU2CPU_DEVICE uchar4 to_uchar4(unsigned x) { return __builtin_bit_cast(uchar4, x); }
__GPU2CPU_DEVICE short2 to_short2(int x) { return __builtin_bit_cast(short2, x); }
__GPU2CPU_DEVICE ushort2 to_ushort2(unsigned x) { return __builtin_bit_cast(ushort2, x); }
}  // namespace __gpu2cpu
__GPU2CPU_DOT_PRODUCTS(int, char4, short2)
__GPU2CPU_DOT_PRODUCTS(unsigned, uchar4, ushort2)
#undef __GPU2CPU_DOT_PRODUCTS
