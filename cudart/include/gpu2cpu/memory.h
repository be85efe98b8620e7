// Loads and stores with cache hints, which a CPU has no use for, and questions about memory spaces.
#pragma once
#include "../host_defines.h"
#include "primitives.h"

namespace __gpu2cpu {

// Keeps a parameter out of template argument deduction.
template <class Value>
struct Exactly {
  using Type = Value;
};

}  // namespace __gpu2cpu

#define __GPU2CPU_HINTED_LOAD(name)                   \
  template <class Value>                              \
  __GPU2CPU_DEVICE Value name(const Value* address) { \
    return *address;                                  \
  }
#define __GPU2CPU_HINTED_STORE(name)                                                           \
  template <class Value>                                                                       \
  __GPU2CPU_DEVICE void name(Value* address, typename __gpu2cpu::Exactly<Value>::Type value) { \
    *address = value;                                                                          \
  }
__GPU2CPU_HINTED_LOAD(__ldg)
__GPU2CPU_HINTED_LOAD(__ldca)
__GPU2CPU_HINTED_LOAD(__ldcs)
__GPU2CPU_HINTED_LOAD(__ldlu)
__GPU2CPU_HINTED_STORE(__stwb)
__GPU2CPU_HINTED_STORE(__stcg)
__GPU2CPU_HINTED_STORE(__stcs)
__GPU2CPU_HINTED_STORE(__stwt)
#undef __GPU2CPU_HINTED_STORE
#undef __GPU2CPU_HINTED_LOAD

// These two go past a multiprocessor's own cache, so a loop may poll with them.
template <class Value>
__GPU2CPU_DEVICE Value __ldcv(const Value* address) {
  constexpr unsigned size = alignof(Value) < 8 ? alignof(Value) : 8;
  using Piece = unsigned _BitInt(8 * size);
  Piece pieces[sizeof(Value) / size];
#pragma unroll
  for (unsigned i = 0; i < sizeof(Value) / size; i++) pieces[i] = ((const volatile Piece*)address)[i];
  return __builtin_bit_cast(Value, pieces);
}
template <class Value>
__GPU2CPU_DEVICE Value __ldcg(const Value* address) {
  return __ldcv(address);
}

// All memory is one space on a CPU, and an address does not say which it stands for.
#define __GPU2CPU_SPACE_QUERY(Result, name, Argument) \
  __GPU2CPU_DEVICE Result name(Argument) { return __gpu2cpu_unsupported(#name), (Result)0; }
#define __GPU2CPU_SPACE_QUERIES(Space, space)                                  \
  __GPU2CPU_SPACE_QUERY(unsigned, __is##Space, const void*)                    \
  __GPU2CPU_SPACE_QUERY(__SIZE_TYPE__, __cvta_generic_to_##space, const void*) \
  __GPU2CPU_SPACE_QUERY(void*, __cvta_##space##_to_generic, __SIZE_TYPE__)
__GPU2CPU_SPACE_QUERIES(Shared, shared)
__GPU2CPU_SPACE_QUERIES(Constant, constant)
__GPU2CPU_SPACE_QUERIES(Local, local)
__GPU2CPU_SPACE_QUERY(unsigned, __isGlobal, const void*)
#undef __GPU2CPU_SPACE_QUERIES
#undef __GPU2CPU_SPACE_QUERY
__GPU2CPU_DEVICE __SIZE_TYPE__ __cvta_generic_to_global(const void* address) {
  return (__SIZE_TYPE__)address;
}
__GPU2CPU_DEVICE void* __cvta_global_to_generic(__SIZE_TYPE__ address) { return (void*)address; }
