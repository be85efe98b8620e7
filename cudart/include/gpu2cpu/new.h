// new and delete for types that need more alignment than malloc gives. Clang's headers have the other forms.
#pragma once
#include <new>

#include "libc.h"

#ifdef __cpp_aligned_new
namespace __gpu2cpu {

// The word before an object holds the address of its block.
__GPU2CPU_DEVICE void* allocate_aligned(size_t size, size_t alignment) {
  size_t step = alignment < sizeof(void*) ? sizeof(void*) : alignment;
  char* block = size + step < size ? nullptr : (char*)malloc(size + step);
  if (!block) return nullptr;
  char* object = block + step - (size_t)block % step;
  ((void**)object)[-1] = block;
  return object;
}
__GPU2CPU_DEVICE void free_aligned(void* object) {
  if (object) free(((void**)object)[-1]);
}

}  // namespace __gpu2cpu

#define __GPU2CPU_ALIGNED_OPERATORS(new, delete)                                                  \
  __GPU2CPU_DEVICE_MEMBER void* operator new(size_t size, std::align_val_t alignment) {           \
    return __gpu2cpu::allocate_aligned(size, (size_t)alignment);                                  \
  }                                                                                               \
  __GPU2CPU_DEVICE_MEMBER void* operator new(size_t size, std::align_val_t alignment,             \
                                             const std::nothrow_t&) noexcept {                    \
    return __gpu2cpu::allocate_aligned(size, (size_t)alignment);                                  \
  }                                                                                               \
  __GPU2CPU_DEVICE_MEMBER void operator delete(void* object, std::align_val_t) noexcept {         \
    __gpu2cpu::free_aligned(object);                                                              \
  }                                                                                               \
  __GPU2CPU_DEVICE_MEMBER void operator delete(void* object, size_t, std::align_val_t) noexcept { \
    __gpu2cpu::free_aligned(object);                                                              \
  }
__GPU2CPU_ALIGNED_OPERATORS(new, delete)
__GPU2CPU_ALIGNED_OPERATORS(new[], delete[])
#undef __GPU2CPU_ALIGNED_OPERATORS
#endif
