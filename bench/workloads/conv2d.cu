// A 7 by 7 convolution of an image padded with zeros: weights in constant memory, input in a shared tile.
#include "bench.h"
#define TILE 16
#define RADIUS 3
#define TAPS (2 * RADIUS + 1)
#define SPAN (TILE + 2 * RADIUS)

#if defined(BENCH_CUDA)
__constant__ float weights[TAPS * TAPS];

__global__ void conv2d(int w, int h, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[SPAN][SPAN];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int j = ty; j < SPAN; j += TILE)
    for (int i = tx; i < SPAN; i += TILE) {
      int x = left + i - RADIUS, y = top + j - RADIUS;
      tile[j][i] = x >= 0 && x < w && y >= 0 && y < h ? in[y * w + x] : 0.0f;
    }
  __syncthreads();
  float sum = 0.0f;
#pragma unroll
  for (int j = 0; j < TAPS; j++)
#pragma unroll
    for (int i = 0; i < TAPS; i++) sum += weights[j * TAPS + i] * tile[ty + j][tx + i];
  if (left + tx < w && top + ty < h) out[(top + ty) * w + left + tx] = sum;
}

void run(int w, int h, const float* filter, const float* in, float* out) {
  static cudaError_t copied = cudaMemcpyToSymbol(weights, filter, sizeof weights, 0, cudaMemcpyDeviceToDevice);
  device::ok(copied);
  dim3 grid(ceil_div(w, TILE), ceil_div(h, TILE)), block(TILE, TILE);
  conv2d<<<grid, block>>>(w, h, in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL conv2d(int w, int h, constant float* restrict weights, global const float* restrict in,
              global float* restrict out) {
  local float tile[SPAN][SPAN];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  for (int j = ty; j < SPAN; j += TILE)
    for (int i = tx; i < SPAN; i += TILE) {
      int x = left + i - RADIUS, y = top + j - RADIUS;
      tile[j][i] = x >= 0 && x < w && y >= 0 && y < h ? in[y * w + x] : 0.0f;
    }
  syncthreads();
  float sum = 0.0f;
  UNROLL for (int j = 0; j < TAPS; j++)
    UNROLL for (int i = 0; i < TAPS; i++) sum += weights[j * TAPS + i] * tile[ty + j][tx + i];
  if (left + tx < w && top + ty < h) out[(top + ty) * w + left + tx] = sum;
});

void run(int w, int h, cl_mem filter, cl_mem in, cl_mem out) {
  static Kernel conv2d(source, "conv2d", {TILE, TILE});
  conv2d({ceil_div(w, TILE), ceil_div(h, TILE)}, w, h, filter, in, out);
}

#else
void run(int w, int h, const float* filter, const float* in, float* out) {
  const std::vector<float> zeros(w);
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    const float* rows[TAPS];
    for (int j = 0; j < TAPS; j++)
      rows[j] = y + j >= RADIUS && y + j - RADIUS < h ? in + (y + j - RADIUS) * w : zeros.data();
    auto point = [&](int x, bool at_edge) {
      float sum = 0;
#pragma unroll
      for (int j = 0; j < TAPS; j++)
#pragma unroll
        for (int i = 0; i < TAPS; i++)
          if (!at_edge || (x + i >= RADIUS && x + i - RADIUS < w)) sum += filter[j * TAPS + i] * rows[j][x + i - RADIUS];
      return sum;
    };
    for (int x = 0; x < RADIUS; x++) {
      out[y * w + x] = point(x, true);
      out[y * w + w - 1 - x] = point(w - 1 - x, true);
    }
#pragma omp simd
    for (int x = RADIUS; x < w - RADIUS; x++) [[clang::always_inline]] out[y * w + x] = point(x, false);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int w = bench.size(2560, 70), h = bench.size(1440, 50);
  auto filter = random_floats(TAPS * TAPS, -0.2f, 0.2f), in = random_floats(w * h, 0, 1);
  Buffer<float> d_filter(filter), d_in(in), d_out(w * h);
  bench.measure([&] { run(w, h, d_filter, d_in, d_out); });

  std::vector<float> out(w * h);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      double sum = 0;
      for (int j = std::max(y - RADIUS, 0); j <= std::min(y + RADIUS, h - 1); j++)
        for (int i = std::max(x - RADIUS, 0); i <= std::min(x + RADIUS, w - 1); i++)
          sum += filter[(j - y + RADIUS) * TAPS + i - x + RADIUS] * in[j * w + i];
      out[y * w + x] = float(sum);
    }
  bench.check(d_out, out, 1e-5);
  bench.work(8.0 * w * h, 2.0 * TAPS * TAPS * w * h);
  return bench.report();
}
