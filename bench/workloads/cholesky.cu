// The Cholesky factors of many small covariance matrices, as in MIMO receivers and Kalman filters. A matrix
// sits in shared memory, one thread per row. Bound by shared-memory loads and the chain of columns.
#include "bench.h"
#define N 32
#define PER_BLOCK 4

#if defined(BENCH_CUDA)
__global__ void cholesky(const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float a[PER_BLOCK][N][N + 1];
  __shared__ float scale[PER_BLOCK];
  int tx = threadIdx.x, m = threadIdx.y;
  int base = (blockIdx.x * PER_BLOCK + m) * N * N;
  for (int r = 0; r < N; r++) a[m][r][tx] = in[base + r * N + tx];
  __syncthreads();
  for (int j = 0; j < N; j++) {
    float sum = 0.0f;
    if (tx >= j) {
      sum = a[m][tx][j];
      for (int k = 0; k < j; k++) sum -= a[m][tx][k] * a[m][j][k];
      if (tx == j) scale[m] = 1.0f / sqrtf(sum);
    }
    __syncthreads();
    a[m][tx][j] = sum * scale[m];
    __syncthreads();
  }
  for (int r = 0; r < N; r++) out[base + r * N + tx] = a[m][r][tx];
}

void run(int count, const float* in, float* out) {
  cholesky<<<count / PER_BLOCK, dim3(N, PER_BLOCK)>>>(in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL cholesky(global const float* restrict in, global float* restrict out) {
  local float a[PER_BLOCK][N][N + 1];
  local float scale[PER_BLOCK];
  int tx = get_local_id(0), m = get_local_id(1);
  int base = (get_group_id(0) * PER_BLOCK + m) * N * N;
  for (int r = 0; r < N; r++) a[m][r][tx] = in[base + r * N + tx];
  syncthreads();
  for (int j = 0; j < N; j++) {
    float sum = 0.0f;
    if (tx >= j) {
      sum = a[m][tx][j];
      for (int k = 0; k < j; k++) sum -= a[m][tx][k] * a[m][j][k];
      if (tx == j) scale[m] = 1.0f / sqrt(sum);
    }
    syncthreads();
    a[m][tx][j] = sum * scale[m];
    syncthreads();
  }
  for (int r = 0; r < N; r++) out[base + r * N + tx] = a[m][r][tx];
});

void run(int count, cl_mem in, cl_mem out) {
  static Kernel cholesky(source, "cholesky", Dim(N, PER_BLOCK));
  cholesky(count / PER_BLOCK, in, out);
}

#else
void run(int count, const float* in, float* out) {
#pragma omp parallel for
  for (int m = 0; m < count; m++) {
    alignas(64) float columns[N][N];
    for (int j = 0; j < N; j++) {
      float sum[N];
      std::copy_n(in + (m * N + j) * N, N, sum);  // By symmetry, row j is column j.
      for (int k = 0; k < j; k++)
#pragma unroll
        for (int r = 0; r < N; r++) sum[r] -= columns[k][r] * columns[k][j];
      std::copy_n(sum, N, columns[j]);
      const float scale = 1.0f / sqrtf(columns[j][j]);
#pragma omp simd
      for (int r = 0; r < N; r++) columns[j][r] = r >= j ? columns[j][r] * scale : 0.0f;
    }
    for (int r = 0; r < N; r++)
      for (int j = 0; j < N; j++) out[(m * N + r) * N + j] = columns[j][r];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int count = bench.size(3000, 12);  // count is a multiple of PER_BLOCK.
  std::vector<float> in(count * N * N), out(count * N * N);
  for (int m = 0; m < count; m++) {
    auto h = random_floats(N * N, -0.5f, 0.5f);  // The matrix is H * transpose(H) + I.
    for (int r = 0; r < N; r++)
      for (int c = 0; c <= r; c++)
        in[(m * N + r) * N + c] = in[(m * N + c) * N + r] =
            std::inner_product(&h[r * N], &h[r * N] + N, &h[c * N], float(r == c));
  }
  Buffer<float> d_in(in), d_out(count * N * N);
  bench.measure([&] { run(count, d_in, d_out); });

  for (int m = 0; m < count; m++) {
    double l[N][N];
    for (int r = 0; r < N; r++)
      for (int c = 0; c <= r; c++) {
        double sum = in[(m * N + r) * N + c];
        for (int k = 0; k < c; k++) sum -= l[r][k] * l[c][k];
        out[(m * N + r) * N + c] = float(l[r][c] = r == c ? std::sqrt(sum) : sum / l[c][c]);
      }
  }
  bench.check(d_out, out, 2e-6, 2e-6);
  bench.work(4.0 * count * (N * (N + 1) / 2 + N * N), count * (N * N * N / 3.0));
  return bench.report();
}
