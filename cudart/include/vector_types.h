// The vector types, char1 to double4, and dim3.
#pragma once
#include "host_defines.h"

// Calls M(name, element type) for each family of vector types.
// clang-format off
#define __GPU2CPU_VECTOR_FAMILIES(M)                      \
  M(char, signed char)   M(uchar, unsigned char)          \
  M(short, short)        M(ushort, unsigned short)        \
  M(int, int)            M(uint, unsigned int)            \
  M(long, long)          M(ulong, unsigned long)          \
  M(longlong, long long) M(ulonglong, unsigned long long) \
  M(float, float)        M(double, double)
// clang-format on

// Pairs and quadruples are aligned to their size, up to 16 bytes.
#define __GPU2CPU_VECTOR_TYPES(name, T)                                                  \
  typedef struct name##1 { T x; }                                                        \
  name##1;                                                                               \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; }                            \
  name##2;                                                                               \
  typedef struct name##3 { T x, y, z; }                                                  \
  name##3;                                                                               \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } \
  name##4;
__GPU2CPU_VECTOR_FAMILIES(__GPU2CPU_VECTOR_TYPES)
#undef __GPU2CPU_VECTOR_TYPES

typedef struct dim3 {
  unsigned int x, y, z;
#if defined(__cplusplus) && __cplusplus >= 201103L
  __GPU2CPU_MEMBER constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  __GPU2CPU_MEMBER constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __GPU2CPU_MEMBER constexpr operator uint3() const { return uint3{x, y, z}; }
#elif defined(__cplusplus)
  dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1) : x(vx), y(vy), z(vz) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
#endif
} dim3;
