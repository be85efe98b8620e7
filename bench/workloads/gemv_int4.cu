// y = W * x for 4-bit weights, packed eight to a word with a scale per 128. A warp unpacks a row and sums it with shuffles.
#include <cstdint>
#include <vector>

#include "bench.h"
#define BLOCK 128
#define WARPS (BLOCK / 32)
#define GROUP_WORDS 16

#if defined(BENCH_CUDA)
__global__ void gemv_int4(int words, const uint32_t* __restrict__ weights, const float* __restrict__ scales,
                          const float* __restrict__ x, float* __restrict__ y) {
  int lane = threadIdx.x % 32, row = blockIdx.x * WARPS + threadIdx.x / 32;
  weights += row * words;
  scales += row * (words / GROUP_WORDS);
  float sum = 0.0f;
  for (int word = lane; word < words; word += 32) {
    uint32_t bits = weights[word];
    float dot = 0.0f;
#pragma unroll
    for (int i = 0; i < 8; i++) dot += ((int)(bits >> 4 * i & 15) - 8) * x[8 * word + i];
    sum += scales[word / GROUP_WORDS] * dot;
  }
  for (int mask = 16; mask > 0; mask >>= 1) sum += __shfl_xor_sync(0xffffffff, sum, mask);
  if (lane == 0) y[row] = sum;
}

void run(int rows, int words, const uint32_t* weights, const float* scales, const float* x, float* y) {
  gemv_int4<<<rows / WARPS, BLOCK>>>(words, weights, scales, x, y);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
WARP_KERNEL gemv_int4(int words, global const uint* restrict weights, global const float* restrict scales,
                      global const float* restrict x, global float* restrict y) {
  local float lanes[BLOCK];
  int lane = LANE_ID, row = get_group_id(0) * WARPS + WARP_ID;
  weights += row * words;
  scales += row * (words / GROUP_WORDS);
  float sum = 0.0f;
  for (int word = lane; word < words; word += 32) {
    uint bits = weights[word];
    float dot = 0.0f;
    UNROLL for (int i = 0; i < 8; i++) dot += ((int)(bits >> 4 * i & 15) - 8) * x[8 * word + i];
    sum += scales[word / GROUP_WORDS] * dot;
  }
  for (int mask = 16; mask > 0; mask >>= 1) sum += shfl_xor(sum, mask, lanes);
  if (lane == 0) y[row] = sum;
});

void run(int rows, int words, cl_mem weights, cl_mem scales, cl_mem x, cl_mem y) {
  static Kernel gemv_int4(source, "gemv_int4", BLOCK);
  gemv_int4(rows / WARPS, words, weights, scales, x, y);
}

#else
void run(int rows, int words, const uint32_t* weights, const float* scales, const float* x, float* y) {
  std::vector<float> planes(8 * words);  // x, ordered by its weight's place in the word.
  for (int c = 0; c < 8 * words; c++) planes[c % 8 * words + c / 8] = x[c];
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    float sums[GROUP_WORDS] = {}, sum = 0;
    for (int first = 0; first < words; first += GROUP_WORDS) {
      const float scale = scales[(row * words + first) / GROUP_WORDS];
#pragma omp simd
      for (int j = 0; j < GROUP_WORDS; j++) {
        const uint32_t bits = weights[row * words + first + j];
        float dot = 0;
#pragma unroll
        for (int i = 0; i < 8; i++) dot += (int(bits >> 4 * i & 15) - 8) * planes[i * words + first + j];
        sums[j] += scale * dot;
      }
    }
    for (float part : sums) sum += part;
    y[row] = sum;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(11008, 12), cols = bench.size(4096, 640), words = cols / 8;
  std::vector<uint32_t> weights(rows * words);
  for (uint32_t& word : weights) word = random_bits();
  auto scales = random_ints<float>(rows * words / GROUP_WORDS, 1, 7), x = random_ints<float>(cols, -9, 9);
  Buffer<uint32_t> d_weights(weights);
  Buffer<float> d_scales(scales), d_x(x), d_y(rows);
  bench.measure([&] { run(rows, words, d_weights, d_scales, d_x, d_y); });

  std::vector<float> y(rows);
  for (int row = 0; row < rows; row++)
    for (int c = 0; c < cols; c++) {
      const int word = row * words + c / 8;
      y[row] += (int(weights[word] >> c % 8 * 4 & 15) - 8) * scales[word / GROUP_WORDS] * x[c];
    }
  bench.check(d_y, y);
  bench.work(4.0 * (weights.size() + scales.size() + cols + rows), 2.0 * rows * cols);
  return bench.report();
}
