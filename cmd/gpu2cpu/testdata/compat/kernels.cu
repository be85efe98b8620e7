// The source of the .pir and .npy files here. See README.md.
#include <cassert>

namespace blas {
template <class T, int N>
__global__ void sum(const T* in, T* total) {
  __shared__ T partial[N];
  int t = threadIdx.x;
  partial[t] = in[blockIdx.x * N + t];
#pragma unroll 1
  for (int half = N / 2; half >= 32; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  if (t >= 32) return;
  T value = partial[t];
#pragma unroll 1
  for (int step = 16; step; step /= 2) value += __shfl_down_sync(~0u, value, step);
  if (t == 0) atomicAdd(total, value);
}
template __global__ void sum<int, 64>(const int*, int*);
}  // namespace blas

__global__ void paint(float4* pixels, float4 colour) { pixels[threadIdx.x] = colour; }

struct Scale {
  int count;
  float by;
};
extern "C" __global__ void scale(Scale s, const float* x, float* y, bool root) {
  extern __shared__ float stage[];
  int t = threadIdx.x;
  stage[t] = t < s.count ? x[t] : 0;
  __syncthreads();
  if (t < s.count) y[t] = s.by * (root ? sqrtf(stage[s.count - 1 - t]) : stage[t]);
}

__constant__ int squares[4] = {0, 1, 4, 9};
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void services(int* out, int n) {
  assert(n > 0);
  int* own = (int*)malloc(sizeof(int));
  *own = fibonacci(n + threadIdx.x) + squares[threadIdx.x % 4];
  out[threadIdx.x] = *own;
  if (threadIdx.x == 3) printf("thread 3 has %d\n", *own);
  free(own);
}
