// Integer arithmetic on the bytes or halves of a word, and the three-way minima and maxima.
#pragma once
#include "../host_defines.h"

namespace __gpu2cpu {

// Applies an operation to each Part of three words. The parts are widened to int, so they cannot overflow.
template <class Part, class Operation>
__GPU2CPU_ANYWHERE unsigned each_part(unsigned x, unsigned y, unsigned z, Operation operation) {
  constexpr unsigned width = 8 * sizeof(Part), mask = (1u << width) - 1;
  unsigned word = 0;
#pragma unroll
  for (unsigned at = 0; at < 32; at += width)
    word |= (operation(Part(x >> at), Part(y >> at), Part(z >> at)) & mask) << at;
  return word;
}

template <class Part>
__GPU2CPU_ANYWHERE int saturate(int n) {
  constexpr int values = 1 << 8 * sizeof(Part), low = Part(-1) < 0 ? -values / 2 : 0, high = low + values - 1;
  return n < low ? low : n > high ? high : n;
}

__GPU2CPU_ANYWHERE unsigned sum_of_halves(unsigned x) { return (x & 0xffff) + (x >> 16); }
__GPU2CPU_ANYWHERE unsigned sum_of_bytes(unsigned x) {
  return sum_of_halves((x & 0xff00ff) + (x >> 8 & 0xff00ff));
}

}  // namespace __gpu2cpu

// Defines __vNAME2 and __vNAME4 from an expression in the parts a and b.
#define __GPU2CPU_PACKED_AS(name, Type, ...)                                                   \
  __GPU2CPU_DEVICE unsigned name(unsigned x, unsigned y) {                                     \
    using Part = Type;                                                                         \
    return __gpu2cpu::each_part<Part>(x, y, 0, [](int a, int b, int) { return __VA_ARGS__; }); \
  }
#define __GPU2CPU_PACKED(name, sign, ...)                    \
  __GPU2CPU_PACKED_AS(__v##name##2, sign short, __VA_ARGS__) \
  __GPU2CPU_PACKED_AS(__v##name##4, sign char, __VA_ARGS__)
#define __GPU2CPU_PACKED_EACH_SIGN(name, ...)    \
  __GPU2CPU_PACKED(name##s, signed, __VA_ARGS__) \
  __GPU2CPU_PACKED(name##u, unsigned, __VA_ARGS__)
// A comparison that holds gives all ones from __vcmp, and 1 from __vset.
#define __GPU2CPU_PACKED_ORDER(name, comparison)           \
  __GPU2CPU_PACKED_EACH_SIGN(cmp##name, -(a comparison b)) \
  __GPU2CPU_PACKED_EACH_SIGN(set##name, +(a comparison b))

__GPU2CPU_PACKED(add, unsigned, a + b)
__GPU2CPU_PACKED(sub, unsigned, a - b)
__GPU2CPU_PACKED(addss, signed, __gpu2cpu::saturate<Part>(a + b))
__GPU2CPU_PACKED(addus, unsigned, __gpu2cpu::saturate<Part>(a + b))
__GPU2CPU_PACKED(subss, signed, __gpu2cpu::saturate<Part>(a - b))
__GPU2CPU_PACKED(subus, unsigned, __gpu2cpu::saturate<Part>(a - b))
__GPU2CPU_PACKED(haddu, unsigned, (a + b) >> 1)
__GPU2CPU_PACKED_EACH_SIGN(avg, (a + b + (a + b >= 0)) >> 1)  // halves round away from zero
__GPU2CPU_PACKED_EACH_SIGN(absdiff, a > b ? a - b : b - a)
__GPU2CPU_PACKED_EACH_SIGN(min, a < b ? a : b)
__GPU2CPU_PACKED_EACH_SIGN(max, a > b ? a : b)
__GPU2CPU_PACKED(cmpeq, unsigned, -(a == b))
__GPU2CPU_PACKED(cmpne, unsigned, -(a != b))
__GPU2CPU_PACKED(seteq, unsigned, +(a == b))
__GPU2CPU_PACKED(setne, unsigned, +(a != b))
__GPU2CPU_PACKED_ORDER(lt, <)
__GPU2CPU_PACKED_ORDER(le, <=)
__GPU2CPU_PACKED_ORDER(gt, >)
__GPU2CPU_PACKED_ORDER(ge, >=)

#define __GPU2CPU_PACKED_DERIVED(count, sum)                                                              \
  __GPU2CPU_DEVICE unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }                     \
  __GPU2CPU_DEVICE unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }                 \
  __GPU2CPU_DEVICE unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(x, 0); }                \
  __GPU2CPU_DEVICE unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); } \
  __GPU2CPU_DEVICE unsigned __vsads##count(unsigned x, unsigned y) {                                      \
    return __gpu2cpu::sum(__vabsdiffs##count(x, y));                                                      \
  }                                                                                                       \
  __GPU2CPU_DEVICE unsigned __vsadu##count(unsigned x, unsigned y) {                                      \
    return __gpu2cpu::sum(__vabsdiffu##count(x, y));                                                      \
  }
__GPU2CPU_PACKED_DERIVED(2, sum_of_halves)
__GPU2CPU_PACKED_DERIVED(4, sum_of_bytes)

// The instructions for dynamic programming, on the host too. `wins` picks the first operand.
#define __GPU2CPU_EXTREME_OF_WORDS(name, wins, Word, type)                    \
  __GPU2CPU_ANYWHERE Word __vib##name##_##type(Word a, Word b, bool* first) { \
    return (*first = a wins b) ? a : b;                                       \
  }                                                                           \
  __GPU2CPU_ANYWHERE Word __vi##name##3_##type(Word a, Word b, Word c) {      \
    return a = a wins b ? a : b, a wins c ? a : c;                            \
  }                                                                           \
  __GPU2CPU_ANYWHERE Word __viadd##name##_##type(Word a, Word b, Word c) {    \
    return __vi##name##3_##type((unsigned)a + b, c, c);                       \
  }
#define __GPU2CPU_EXTREME_OF_HALVES(name, wins, Half, type)                                         \
  __GPU2CPU_ANYWHERE unsigned __vi##name##3_##type(unsigned x, unsigned y, unsigned z) {            \
    return __gpu2cpu::each_part<Half>(x, y, z, __vi##name##3_s32);                                  \
  }                                                                                                 \
  __GPU2CPU_ANYWHERE unsigned __vib##name##_##type(unsigned x, unsigned y, bool* high, bool* low) { \
    *high = (Half)(x >> 16) wins(Half)(y >> 16), *low = (Half)x wins(Half) y;                       \
    return __vi##name##3_##type(x, y, y);                                                           \
  }                                                                                                 \
  __GPU2CPU_ANYWHERE unsigned __viadd##name##_##type(unsigned x, unsigned y, unsigned z) {          \
    return __vi##name##3_##type(((x & 0xffff0000) + (y & 0xffff0000)) | ((x + y) & 0xffff), z, z);  \
  }
#define __GPU2CPU_EXTREME_AT_LEAST_ZERO(name, Word, type)                         \
  __GPU2CPU_ANYWHERE Word __vi##name##3_##type##_relu(Word a, Word b, Word c) {   \
    return __vimax3_##type(__vi##name##3_##type(a, b, c), 0, 0);                  \
  }                                                                               \
  __GPU2CPU_ANYWHERE Word __vi##name##_##type##_relu(Word a, Word b) {            \
    return __vi##name##3_##type##_relu(a, b, b);                                  \
  }                                                                               \
  __GPU2CPU_ANYWHERE Word __viadd##name##_##type##_relu(Word a, Word b, Word c) { \
    return __vimax3_##type(__viadd##name##_##type(a, b, c), 0, 0);                \
  }
#define __GPU2CPU_EXTREMES(name, wins)                           \
  __GPU2CPU_EXTREME_OF_WORDS(name, wins, int, s32)               \
  __GPU2CPU_EXTREME_OF_WORDS(name, wins, unsigned, u32)          \
  __GPU2CPU_EXTREME_OF_HALVES(name, wins, short, s16x2)          \
  __GPU2CPU_EXTREME_OF_HALVES(name, wins, unsigned short, u16x2) \
  __GPU2CPU_EXTREME_AT_LEAST_ZERO(name, int, s32)                \
  __GPU2CPU_EXTREME_AT_LEAST_ZERO(name, unsigned, s16x2)
__GPU2CPU_EXTREMES(max, >=)
__GPU2CPU_EXTREMES(min, <=)

#undef __GPU2CPU_EXTREMES
#undef __GPU2CPU_EXTREME_AT_LEAST_ZERO
#undef __GPU2CPU_EXTREME_OF_HALVES
#undef __GPU2CPU_EXTREME_OF_WORDS
#undef __GPU2CPU_PACKED_DERIVED
#undef __GPU2CPU_PACKED_ORDER
#undef __GPU2CPU_PACKED_EACH_SIGN
#undef __GPU2CPU_PACKED
#undef __GPU2CPU_PACKED_AS
