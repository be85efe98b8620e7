// make_char1 to make_double4.
#pragma once
#include "vector_types.h"

#define __GPU2CPU_VECTOR_MAKERS(name, T)                          \
  __GPU2CPU_ANYWHERE name##1 make_##name##1(T x) {                \
    name##1 v = {x};                                              \
    return v;                                                     \
  }                                                               \
  __GPU2CPU_ANYWHERE name##2 make_##name##2(T x, T y) {           \
    name##2 v = {x, y};                                           \
    return v;                                                     \
  }                                                               \
  __GPU2CPU_ANYWHERE name##3 make_##name##3(T x, T y, T z) {      \
    name##3 v = {x, y, z};                                        \
    return v;                                                     \
  }                                                               \
  __GPU2CPU_ANYWHERE name##4 make_##name##4(T x, T y, T z, T w) { \
    name##4 v = {x, y, z, w};                                     \
    return v;                                                     \
  }
__GPU2CPU_VECTOR_FAMILIES(__GPU2CPU_VECTOR_MAKERS)
#undef __GPU2CPU_VECTOR_MAKERS
