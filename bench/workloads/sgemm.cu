// C = A * B for square matrices, through 16x16 shared-memory tiles. n is a multiple of 16.
#include "bench.h"
#define TILE 16

#if defined(BENCH_CUDA)
__global__ void sgemm(int n, const float* A, const float* B, float* C) {
  __shared__ float As[TILE][TILE];
  __shared__ float Bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    As[ty][tx] = A[row * n + t + tx];
    Bs[ty][tx] = B[(t + ty) * n + col];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += As[ty][k] * Bs[k][tx];
    __syncthreads();
  }
  C[row * n + col] = sum;
}

void run(int n, const float* A, const float* B, float* C) {
  dim3 grid(n / TILE, n / TILE), block(TILE, TILE);
  sgemm<<<grid, block>>>(n, A, B, C);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL sgemm(int n, global const float* A, global const float* B, global float* C) {
  local float As[TILE][TILE];
  local float Bs[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int row = get_global_id(1), col = get_global_id(0);
  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    As[ty][tx] = A[row * n + t + tx];
    Bs[ty][tx] = B[(t + ty) * n + col];
    syncthreads();
    UNROLL for (int k = 0; k < TILE; k++) sum += As[ty][k] * Bs[k][tx];
    syncthreads();
  }
  C[row * n + col] = sum;
});

void run(int n, cl_mem A, cl_mem B, cl_mem C) {
  static Kernel sgemm(source, "sgemm", {TILE, TILE});
  sgemm({n / TILE, n / TILE}, n, A, B, C);
}

#else
// A 4x16 patch of C stays in registers while a strip of B stays in cache.
void run(int n, const float* A, const float* B, float* C) {
#pragma omp parallel for
  for (int col = 0; col < n; col += 16)
    for (int row = 0; row < n; row += 4) {
      float sum[4][16] = {};
      for (long k = 0; k < n; k++)
        for (long i = 0; i < 4; i++)
          for (long j = 0; j < 16; j++) sum[i][j] += A[(row + i) * n + k] * B[k * n + col + j];
      for (long i = 0; i < 4; i++)
        for (long j = 0; j < 16; j++) C[(row + i) * n + col + j] = sum[i][j];
    }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(720, 48);
  auto A = random_floats(n * n, -1, 1), B = random_floats(n * n, -1, 1);
  Buffer<float> d_A(A), d_B(B), d_C(n * n);
  bench.measure([&] { run(n, d_A, d_B, d_C); });

  std::vector<float> C(n * n);
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) C[i * n + j] += A[i * n + k] * B[k * n + j];
  bench.check(d_C, C, 2e-4);
  bench.work(12.0 * n * n, 2.0 * n * n * n);
  return bench.report();
}
