// Softmax of each row by one block, with shared-memory reductions for the maximum and the sum.
#include "bench.h"
#define BLOCK 256

#if defined(BENCH_CUDA)
__global__ void softmax(int cols, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float partial[BLOCK];
  int tid = threadIdx.x;
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;

  float top = -INFINITY;
  for (int c = tid; c < cols; c += BLOCK) top = fmaxf(top, in[c]);
  partial[tid] = top;
  __syncthreads();
  for (int s = BLOCK / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] = fmaxf(partial[tid], partial[tid + s]);
    __syncthreads();
  }
  top = partial[0];
  __syncthreads();

  float sum = 0.0f;
  for (int c = tid; c < cols; c += BLOCK) {
    float e = expf(in[c] - top);
    out[c] = e;
    sum += e;
  }
  partial[tid] = sum;
  __syncthreads();
  for (int s = BLOCK / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] += partial[tid + s];
    __syncthreads();
  }
  float scale = 1.0f / partial[0];
  for (int c = tid; c < cols; c += BLOCK) out[c] *= scale;
}

void run(int rows, int cols, const float* in, float* out) {
  softmax<<<rows, BLOCK>>>(cols, in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL softmax(int cols, global const float* restrict in, global float* restrict out) {
  local float partial[BLOCK];
  int tid = get_local_id(0);
  in += get_group_id(0) * cols;
  out += get_group_id(0) * cols;

  float top = -INFINITY;
  for (int c = tid; c < cols; c += BLOCK) top = fmax(top, in[c]);
  partial[tid] = top;
  syncthreads();
  for (int s = BLOCK / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] = fmax(partial[tid], partial[tid + s]);
    syncthreads();
  }
  top = partial[0];
  syncthreads();

  float sum = 0.0f;
  for (int c = tid; c < cols; c += BLOCK) {
    float e = exp(in[c] - top);
    out[c] = e;
    sum += e;
  }
  partial[tid] = sum;
  syncthreads();
  for (int s = BLOCK / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] += partial[tid + s];
    syncthreads();
  }
  float scale = 1.0f / partial[0];
  for (int c = tid; c < cols; c += BLOCK) out[c] *= scale;
});

void run(int rows, int cols, cl_mem in, cl_mem out) {
  static Kernel softmax(source, "softmax", BLOCK);
  softmax(rows, cols, in, out);
}

#else
void run(int rows, int cols, const float* in, float* out) {
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    const float* from = in + r * cols;
    float* to = out + r * cols;
    float tops[8], sum = 0;  // Clang does not vectorise a floating-point max reduction by itself.
    std::fill_n(tops, 8, from[0]);
    for (int c = 0; c < cols; c += 8)
#pragma omp simd
      for (int i = 0; i < 8; i++) tops[i] = from[c + i] > tops[i] ? from[c + i] : tops[i];
    const float top = *std::max_element(tops, tops + 8);
#pragma omp simd reduction(+ : sum)
    for (int c = 0; c < cols; c++) sum += to[c] = expf(from[c] - top);
    const float scale = 1.0f / sum;
    for (int c = 0; c < cols; c++) to[c] *= scale;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(6000, 6), cols = 1000;  // cols is a multiple of 8.
  auto in = random_floats(rows * cols, -8, 8);
  Buffer<float> d_in(in), d_out(rows * cols);
  bench.measure([&] { run(rows, cols, d_in, d_out); });

  std::vector<float> out(rows * cols);
  for (int first = 0; first < rows * cols; first += cols) {
    double sum = 0;
    for (int i = first; i < first + cols; i++) sum += out[i] = std::exp(in[i]);
    for (int i = first; i < first + cols; i++) out[i] = float(out[i] / sum);
  }
  bench.check(d_out, out, 0, 1e-5);
  bench.work(8.0 * rows * cols, 0);
  return bench.report();
}
