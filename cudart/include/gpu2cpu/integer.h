// Integer intrinsics.
#pragma once
#include "../vector_types.h"

__GPU2CPU_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__GPU2CPU_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__GPU2CPU_DEVICE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__GPU2CPU_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__GPU2CPU_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__GPU2CPU_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__GPU2CPU_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__GPU2CPU_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__GPU2CPU_DEVICE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__GPU2CPU_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
// Built from 32-bit products, which vector units have.
__GPU2CPU_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  unsigned long long x0 = (unsigned)x, x1 = x >> 32, y0 = (unsigned)y, y1 = y >> 32;
  unsigned long long first = x1 * y0 + (x0 * y0 >> 32);
  unsigned long long second = x0 * y1 + (unsigned)first;
  return x1 * y1 + (first >> 32) + (second >> 32);
}
__GPU2CPU_DEVICE long long __mul64hi(long long x, long long y) {
  return __umul64hi(x, y) - (x >> 63 & y) - (y >> 63 & x);
}
__GPU2CPU_DEVICE int __mul24(int x, int y) {
  return (unsigned)((int)((unsigned)x << 8) >> 8) * (unsigned)((int)((unsigned)y << 8) >> 8);
}
__GPU2CPU_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }

// Averages that cannot overflow, rounded down and up.
__GPU2CPU_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__GPU2CPU_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__GPU2CPU_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__GPU2CPU_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

__GPU2CPU_DEVICE unsigned __sad(int x, int y, unsigned sum) {
  return sum + (x > y ? (unsigned)x - y : (unsigned)y - x);
}
__GPU2CPU_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return sum + (x > y ? x - y : y - x);
}

namespace __gpu2cpu {
__GPU2CPU_DEVICE unsigned pick_byte(unsigned low, unsigned high, unsigned index) {
  return (index & 4 ? high : low) >> (index & 3) * 8 & 0xff;
}
}  // namespace __gpu2cpu

__GPU2CPU_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  return __gpu2cpu::pick_byte(x, y, selector) | __gpu2cpu::pick_byte(x, y, selector >> 4) << 8 |
         __gpu2cpu::pick_byte(x, y, selector >> 8) << 16 | __gpu2cpu::pick_byte(x, y, selector >> 12) << 24;
}

// The shift wraps at 32, or with the c suffix is clamped to it.
__GPU2CPU_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return high << (shift & 31) | low >> 1 >> (~shift & 31);
}
__GPU2CPU_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return low >> (shift & 31) | high << 1 << (~shift & 31);
}
__GPU2CPU_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__GPU2CPU_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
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
__GPU2CPU_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  unsigned bit = 1u << (base & 31);
  if (offset == 0) return mask & bit ? base : ~0u;
  if (offset > 0) return __gpu2cpu::nth_set_bit(mask & -bit, offset - 1);
  unsigned below = mask & (2 * bit - 1);
  return __gpu2cpu::nth_set_bit(below, (unsigned)__popc(below) + offset);
}

// Dot products of four bytes, and of two halves with the low or high two bytes.
#define __GPU2CPU_DOT_PRODUCTS(T, Bytes, Halves)                                 \
  __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE T __dp4a(Bytes a, Bytes b, T sum) {     \
    return (unsigned)sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;        \
  }                                                                              \
  __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE T __dp2a_lo(Halves a, Bytes b, T sum) { \
    return (unsigned)sum + a.x * b.x + a.y * b.y;                                \
  }                                                                              \
  __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE T __dp2a_hi(Halves a, Bytes b, T sum) { \
    return (unsigned)sum + a.x * b.z + a.y * b.w;                                \
  }                                                                              \
  __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE T __dp4a(T a, T b, T sum) {             \
    return __dp4a(__gpu2cpu::to_##Bytes(a), __gpu2cpu::to_##Bytes(b), sum);      \
  }                                                                              \
  __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE T __dp2a_lo(T a, T b, T sum) {          \
    return __dp2a_lo(__gpu2cpu::to_##Halves(a), __gpu2cpu::to_##Bytes(b), sum);  \
  }                                                                              \
  __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE T __dp2a_hi(T a, T b, T sum) {          \
    return __dp2a_hi(__gpu2cpu::to_##Halves(a), __gpu2cpu::to_##Bytes(b), sum);  \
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
