// Fused attention. A thread keeps one query in registers and runs an online softmax over shared tiles of keys and values.
#include <algorithm>
#include <cmath>
#include <vector>

#include "bench.h"
#define BLOCK 64
#define TILE 32
#define DIM 32
#define SCALE 0.17677670f  // 1 / sqrt(DIM)

#if defined(BENCH_CUDA)
__global__ void attention(int n, const float* __restrict__ q, const float* __restrict__ k,
                          const float* __restrict__ v, float* __restrict__ out) {
  __shared__ float keys[TILE * DIM], values[TILE * DIM];
  int head = blockIdx.y * n * DIM, row = blockIdx.x * blockDim.x + threadIdx.x;
  float query[DIM], acc[DIM];
#pragma unroll
  for (int d = 0; d < DIM; d++) {
    query[d] = q[head + row * DIM + d] * SCALE;
    acc[d] = 0.0f;
  }
  float top = -INFINITY, total = 0.0f;
  for (int first = 0; first < n; first += TILE) {
    for (int i = threadIdx.x; i < TILE * DIM; i += BLOCK) {
      keys[i] = k[head + first * DIM + i];
      values[i] = v[head + first * DIM + i];
    }
    __syncthreads();
    for (int j = 0; j < TILE; j++) {
      float score = 0.0f;
#pragma unroll
      for (int d = 0; d < DIM; d++) score += query[d] * keys[j * DIM + d];
      float new_top = fmaxf(top, score), decay = expf(top - new_top), weight = expf(score - new_top);
      top = new_top;
      total = total * decay + weight;
#pragma unroll
      for (int d = 0; d < DIM; d++) acc[d] = acc[d] * decay + weight * values[j * DIM + d];
    }
    __syncthreads();
  }
#pragma unroll
  for (int d = 0; d < DIM; d++) out[head + row * DIM + d] = acc[d] / total;
}

void run(int heads, int n, const float* q, const float* k, const float* v, float* out) {
  attention<<<dim3(n / BLOCK, heads), BLOCK>>>(n, q, k, v, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL attention(int n, global const float* restrict q, global const float* restrict k,
                 global const float* restrict v, global float* restrict out) {
  local float keys[TILE * DIM], values[TILE * DIM];
  int head = get_group_id(1) * n * DIM, row = get_global_id(0);
  float query[DIM], acc[DIM];
  UNROLL for (int d = 0; d < DIM; d++) {
    query[d] = q[head + row * DIM + d] * SCALE;
    acc[d] = 0.0f;
  }
  float top = -INFINITY, total = 0.0f;
  for (int first = 0; first < n; first += TILE) {
    for (int i = get_local_id(0); i < TILE * DIM; i += BLOCK) {
      keys[i] = k[head + first * DIM + i];
      values[i] = v[head + first * DIM + i];
    }
    syncthreads();
    for (int j = 0; j < TILE; j++) {
      float score = 0.0f;
      UNROLL for (int d = 0; d < DIM; d++) score += query[d] * keys[j * DIM + d];
      float new_top = fmax(top, score), decay = exp(top - new_top), weight = exp(score - new_top);
      top = new_top;
      total = total * decay + weight;
      UNROLL for (int d = 0; d < DIM; d++) acc[d] = acc[d] * decay + weight * values[j * DIM + d];
    }
    syncthreads();
  }
  UNROLL for (int d = 0; d < DIM; d++) out[head + row * DIM + d] = acc[d] / total;
});

void run(int heads, int n, cl_mem q, cl_mem k, cl_mem v, cl_mem out) {
  static Kernel attention(source, "attention", BLOCK);
  attention(Dim(n / BLOCK, heads), n, q, k, v, out);
}

#else
void run(int heads, int n, const float* q, const float* k, const float* v, float* out) {
#pragma omp parallel for
  for (int h = 0; h < heads; h++) {
    const int head = h * n * DIM;
    std::vector<float> transposed(DIM * n), scores(n);
    for (int j = 0; j < n; j++)
      for (int d = 0; d < DIM; d++) transposed[d * n + j] = k[head + j * DIM + d] * SCALE;
    for (int row = head; row < head + n * DIM; row += DIM) {
      float top = -INFINITY, total = 0, acc[DIM] = {};
#pragma omp simd
      for (int j = 0; j < n; j++) {
        float score = 0;
#pragma unroll
        for (int d = 0; d < DIM; d++) score += q[row + d] * transposed[d * n + j];
        scores[j] = score;
      }
#pragma omp simd reduction(max : top)
      for (int j = 0; j < n; j++) top = std::max(top, scores[j]);
#pragma omp simd reduction(+ : total)
      for (int j = 0; j < n; j++) total += scores[j] = expf(scores[j] - top);
      for (int j = 0; j < n; j++)
#pragma omp simd
        for (int d = 0; d < DIM; d++) acc[d] += scores[j] * v[head + j * DIM + d];
      for (int d = 0; d < DIM; d++) out[row + d] = acc[d] / total;
    }
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int heads = bench.size(16, 2), n = bench.size(512, 128), count = heads * n * DIM;  // n is a multiple of BLOCK.
  auto q = random_floats(count, -2, 2), k = random_floats(count, -2, 2), v = random_floats(count, -1, 1);
  Buffer<float> d_q(q), d_k(k), d_v(v), d_out(count);
  bench.measure([&] { run(heads, n, d_q, d_k, d_v, d_out); });

  std::vector<float> out(count);
  for (int head = 0; head < count; head += n * DIM)
    for (int row = head; row < head + n * DIM; row += DIM) {
      double total = 0, acc[DIM] = {};
      for (int key = head; key < head + n * DIM; key += DIM) {
        double score = 0;
        for (int d = 0; d < DIM; d++) score += double(q[row + d]) * k[key + d];
        const double weight = std::exp(score * SCALE);
        total += weight;
        for (int d = 0; d < DIM; d++) acc[d] += weight * v[key + d];
      }
      for (int d = 0; d < DIM; d++) out[row + d] = float(acc[d] / total);
    }
  bench.check(d_out, out, 5e-5);
  bench.work(16.0 * count, 4.0 * count * n);
  return bench.report();
}
