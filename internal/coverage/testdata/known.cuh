#pragma once

#define SWAP(a, b)                 \
  do {               /* 100 */     \
    int kept = a;    /* 100 */     \
    a = b, b = kept; /* 100 */     \
  } while (0)        /* 100 */

__device__ inline int clamp_to(int x, int limit) {  // 83
  if (x > limit)                                    // 83: 8 75
    return limit;                                   // 8
  return x;                                         // 75
}

__device__ inline int never_called(int x) {  // 0
  // Not a line of code.
#ifndef __CUDA_ARCH__
  x++;
#endif
  return x;  // 0
}

constexpr int for_the_host(int x) { return x + 1; }
