// What the device's own math routines are made of.
#pragma once
#include "../../host_defines.h"
#include "../primitives.h"

__GPU2CPU_MATH(muladd, f32, float, float, float, float);

// Starts a function each of whose operations must round on its own. Outside a function the pragma would leak
// into the program.
#define __GPU2CPU_AS_WRITTEN _Pragma("clang fp contract(off) reciprocal(off)")

namespace __gpu2cpu {

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_nanf("");

__GPU2CPU_ANYWHERE int bits_of(float x) { return __builtin_bit_cast(int, x); }
__GPU2CPU_ANYWHERE long long bits_of(double x) { return __builtin_bit_cast(long long, x); }
__GPU2CPU_ANYWHERE float from_bits(int bits) { return __builtin_bit_cast(float, bits); }
__GPU2CPU_ANYWHERE double from_bits(long long bits) { return __builtin_bit_cast(double, bits); }

// Fused where the CPU can do that, so whatever uses it must be accurate either way.
__GPU2CPU_DEVICE float muladd(float x, float y, float z) { return __gpu2cpu_math_muladd_f32(x, y, z); }

// Evaluates a polynomial whose coefficients are given from the constant term up.
__GPU2CPU_DEVICE float polynomial(float, float c0) { return c0; }
template <class... Rest>
__GPU2CPU_DEVICE float polynomial(float x, float c0, float c1, Rest... rest) {
  return muladd(polynomial(x, c1, rest...), x, c0);
}

// Unlike fminf and fmaxf these keep a NaN, and are one instruction each.
__GPU2CPU_DEVICE float at_most(float x, float limit) { return limit < x ? limit : x; }
__GPU2CPU_DEVICE float at_least(float x, float limit) { return limit > x ? limit : x; }
__GPU2CPU_DEVICE float clamp(float x, float low, float high) { return at_most(at_least(x, low), high); }

}  // namespace __gpu2cpu
