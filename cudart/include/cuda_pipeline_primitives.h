// A thread's asynchronous copies. They are made at once, which leaves nothing to commit or to wait for.
#pragma once
#include "cuda_runtime.h"

#ifdef __CUDA__
// The last `zeros` bytes are cleared, not copied.
__GPU2CPU_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  memcpy(to, from, bytes - zeros);
  memset((char*)to + bytes - zeros, 0, zeros);
}
__GPU2CPU_DEVICE void __pipeline_commit() {}
__GPU2CPU_DEVICE void __pipeline_wait_prior(size_t) {}
#endif
