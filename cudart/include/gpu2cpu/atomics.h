// Atomic functions and fences. A CPU's atomics hold across the whole system, so the three scopes are one.
#pragma once
#include "../vector_types.h"
#include "primitives.h"

#define __GPU2CPU_INTEGER_ATOMICS(type, T) \
  __GPU2CPU_ATOMIC(add, type, T);          \
  __GPU2CPU_ATOMIC(exchange, type, T);     \
  __GPU2CPU_ATOMIC(smin, type, T);         \
  __GPU2CPU_ATOMIC(smax, type, T);         \
  __GPU2CPU_ATOMIC(umin, type, T);         \
  __GPU2CPU_ATOMIC(umax, type, T);         \
  __GPU2CPU_ATOMIC(and, type, T);          \
  __GPU2CPU_ATOMIC(or, type, T);           \
  __GPU2CPU_ATOMIC(xor, type, T);          \
  __GPU2CPU_CAS(type, T)
__GPU2CPU_INTEGER_ATOMICS(i32, unsigned);
__GPU2CPU_INTEGER_ATOMICS(i64, unsigned long long);
#undef __GPU2CPU_INTEGER_ATOMICS
__GPU2CPU_ATOMIC(inc, i32, unsigned);
__GPU2CPU_ATOMIC(dec, i32, unsigned);
__GPU2CPU_ATOMIC(fadd, f32, float);
__GPU2CPU_ATOMIC(fadd, f64, double);
__GPU2CPU_CAS(i16, unsigned short);

#define __GPU2CPU_IN_EACH_SCOPE(T, name, parameters, ...)          \
  __GPU2CPU_KIND T name parameters { return __VA_ARGS__; }         \
  __GPU2CPU_KIND T name##_block parameters { return __VA_ARGS__; } \
  __GPU2CPU_KIND T name##_system parameters { return __VA_ARGS__; }
#define __GPU2CPU_KIND __GPU2CPU_DEVICE

// Defines `name` on T by a primitive that works on Bits, a type of the same size.
#define __GPU2CPU_UPDATE(name, T, primitive, Bits) \
  __GPU2CPU_IN_EACH_SCOPE(                         \
      T, name, (T * p, T v),                       \
      __builtin_bit_cast(T, __gpu2cpu_atomic_##primitive((Bits*)p, __builtin_bit_cast(Bits, v))))
#define __GPU2CPU_UPDATE32(name, T, kind) __GPU2CPU_UPDATE(name, T, kind##_i32, unsigned)
#define __GPU2CPU_UPDATE64(name, T, kind) __GPU2CPU_UPDATE(name, T, kind##_i64, unsigned long long)
#define __GPU2CPU_UPDATE_INTEGERS(name, signed_kind, unsigned_kind) \
  __GPU2CPU_UPDATE32(name, int, signed_kind)                        \
  __GPU2CPU_UPDATE32(name, unsigned, unsigned_kind)                 \
  __GPU2CPU_UPDATE64(name, unsigned long long, unsigned_kind)

__GPU2CPU_UPDATE_INTEGERS(atomicAdd, add, add)
__GPU2CPU_UPDATE_INTEGERS(atomicExch, exchange, exchange)
__GPU2CPU_UPDATE_INTEGERS(atomicMin, smin, umin)
__GPU2CPU_UPDATE_INTEGERS(atomicMax, smax, umax)
__GPU2CPU_UPDATE64(atomicMin, long long, smin)
__GPU2CPU_UPDATE64(atomicMax, long long, smax)
__GPU2CPU_UPDATE32(atomicExch, float, exchange)
__GPU2CPU_UPDATE32(atomicInc, unsigned, inc)
__GPU2CPU_UPDATE32(atomicDec, unsigned, dec)
__GPU2CPU_UPDATE(atomicAdd, float, fadd_f32, float)

#define __GPU2CPU_UPDATE_BITS(name, kind)     \
  __GPU2CPU_UPDATE_INTEGERS(name, kind, kind) \
  __GPU2CPU_UPDATE64(name, long long, kind)
__GPU2CPU_UPDATE_BITS(atomicAnd, and)
__GPU2CPU_UPDATE_BITS(atomicOr, or)
__GPU2CPU_UPDATE_BITS(atomicXor, xor)

__GPU2CPU_IN_EACH_SCOPE(int, atomicSub, (int* p, int v), atomicAdd((unsigned*)p, -(unsigned)v))
__GPU2CPU_IN_EACH_SCOPE(unsigned, atomicSub, (unsigned* p, unsigned v), atomicAdd(p, -v))

#define __GPU2CPU_COMPARE_AND_SWAP(T, type, Bits)                       \
  __GPU2CPU_IN_EACH_SCOPE(T, atomicCAS, (T * p, T expected, T desired), \
                          __gpu2cpu_cas_##type((Bits*)p, expected, desired))
__GPU2CPU_COMPARE_AND_SWAP(int, i32, unsigned)
__GPU2CPU_COMPARE_AND_SWAP(unsigned, i32, unsigned)
__GPU2CPU_COMPARE_AND_SWAP(unsigned long long, i64, unsigned long long)

// Earlier GPUs lack the rest.
#undef __GPU2CPU_KIND
#define __GPU2CPU_KIND __GPU2CPU_REPLACEABLE __GPU2CPU_DEVICE
__GPU2CPU_COMPARE_AND_SWAP(unsigned short, i16, unsigned short)
__GPU2CPU_UPDATE(atomicAdd, double, fadd_f64, double)
// Vectors are atomic element by element, as on a GPU.
__GPU2CPU_IN_EACH_SCOPE(float2, atomicAdd, (float2 * p, float2 v),
                        {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y)})
__GPU2CPU_IN_EACH_SCOPE(float4, atomicAdd, (float4 * p, float4 v),
                        {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y), atomicAdd(&p->z, v.z),
                         atomicAdd(&p->w, v.w)})

#undef __GPU2CPU_KIND
#undef __GPU2CPU_COMPARE_AND_SWAP
#undef __GPU2CPU_UPDATE_BITS
#undef __GPU2CPU_UPDATE_INTEGERS
#undef __GPU2CPU_UPDATE64
#undef __GPU2CPU_UPDATE32
#undef __GPU2CPU_UPDATE
#undef __GPU2CPU_IN_EACH_SCOPE

__GPU2CPU_DEVICE void __threadfence_block() { __gpu2cpu_fence_block(); }
__GPU2CPU_DEVICE void __threadfence() { __gpu2cpu_fence_system(); }
__GPU2CPU_DEVICE void __threadfence_system() { __gpu2cpu_fence_system(); }
