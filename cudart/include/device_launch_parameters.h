// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once
#include "vector_types.h"

#ifdef __CUDA__
// Nothing defines these: the frontend reads them from their registers.
extern const __device__ __attribute__((weak)) uint3 threadIdx, blockIdx;
extern const __device__ __attribute__((weak)) dim3 blockDim, gridDim;

constexpr int warpSize = 32;
#endif
