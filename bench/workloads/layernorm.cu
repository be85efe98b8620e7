// Layer normalisation. A warp takes a row, reads it as float4s, and finds its mean and variance with shuffles.
#include "bench.h"
#define BLOCK 128
#define WARPS (BLOCK / 32)
#define EPSILON 1e-5f

#if defined(BENCH_CUDA)
__device__ float warp_sum(float v) {
  for (int mask = 16; mask > 0; mask >>= 1) v += __shfl_xor_sync(0xffffffff, v, mask);
  return v;
}

__global__ void layernorm(int quads, const float4* __restrict__ in, const float4* __restrict__ gain,
                          const float4* __restrict__ bias, float4* __restrict__ out) {
  int lane = threadIdx.x % 32, row = blockIdx.x * WARPS + threadIdx.x / 32;
  in += row * quads;
  out += row * quads;
  float sum = 0.0f, squares = 0.0f;
  for (int q = lane; q < quads; q += 32) {
    float4 v = in[q];
    sum += v.x + v.y + v.z + v.w;
    squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  float mean = warp_sum(sum) / (4 * quads);
  float scale = rsqrtf(warp_sum(squares) / (4 * quads) - mean * mean + EPSILON);
  for (int q = lane; q < quads; q += 32) {
    float4 v = in[q], g = gain[q], b = bias[q];
    out[q] = make_float4((v.x - mean) * scale * g.x + b.x, (v.y - mean) * scale * g.y + b.y,
                         (v.z - mean) * scale * g.z + b.z, (v.w - mean) * scale * g.w + b.w);
  }
}

void run(int rows, int cols, const float* in, const float* gain, const float* bias, float* out) {
  layernorm<<<rows / WARPS, BLOCK>>>(cols / 4, (const float4*)in, (const float4*)gain, (const float4*)bias, (float4*)out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
float warp_sum(float v, local float* lanes) {
  for (int mask = 16; mask > 0; mask >>= 1) v += shfl_xor(v, mask, lanes);
  return v;
}

WARP_KERNEL layernorm(int quads, global const float4* restrict in, global const float4* restrict gain,
                      global const float4* restrict bias, global float4* restrict out) {
  local float lanes[BLOCK];
  int lane = LANE_ID, row = get_group_id(0) * WARPS + WARP_ID;
  in += row * quads;
  out += row * quads;
  float sum = 0.0f, squares = 0.0f;
  for (int q = lane; q < quads; q += 32) {
    float4 v = in[q];
    sum += v.x + v.y + v.z + v.w;
    squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  float mean = warp_sum(sum, lanes) / (4 * quads);
  float scale = rsqrt(warp_sum(squares, lanes) / (4 * quads) - mean * mean + EPSILON);
  for (int q = lane; q < quads; q += 32) out[q] = (in[q] - mean) * scale * gain[q] + bias[q];
});

void run(int rows, int cols, cl_mem in, cl_mem gain, cl_mem bias, cl_mem out) {
  static Kernel layernorm(source, "layernorm", BLOCK);
  layernorm(rows / WARPS, cols / 4, in, gain, bias, out);
}

#else
void run(int rows, int cols, const float* in, const float* gain, const float* bias, float* out) {
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    const float* from = in + r * cols;
    float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (int c = 0; c < cols; c++) sum += from[c], squares += from[c] * from[c];
    const float mean = sum / cols, scale = 1.0f / sqrtf(squares / cols - mean * mean + EPSILON);
#pragma omp simd
    for (int c = 0; c < cols; c++) out[r * cols + c] = (from[c] - mean) * scale * gain[c] + bias[c];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(12000, 12), cols = 768;  // Both are multiples of 4.
  auto in = random_floats(rows * cols, -2, 3), gain = random_floats(cols, 0.5f, 1.5f), bias = random_floats(cols, -1, 1);
  Buffer<float> d_in(in), d_gain(gain), d_bias(bias), d_out(rows * cols);
  bench.measure([&] { run(rows, cols, d_in, d_gain, d_bias, d_out); });

  std::vector<float> out(rows * cols);
  for (int first = 0; first < rows * cols; first += cols) {
    const float* row = &in[first];
    double mean = std::accumulate(row, row + cols, 0.0) / cols, variance = 0;
    for (int c = 0; c < cols; c++) variance += (row[c] - mean) * (row[c] - mean) / cols;
    for (int c = 0; c < cols; c++) out[first + c] = float((row[c] - mean) / std::sqrt(variance + EPSILON) * gain[c] + bias[c]);
  }
  bench.check(d_out, out, 1e-5);
  bench.work(8.0 * rows * cols, 7.0 * rows * cols);
  return bench.report();
}
