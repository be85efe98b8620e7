// Activations from NCHW to NHWC, as between two layers: one element a thread, on a tensor that stays in the cache.
#include "bench.h"
#define SIDE 16
#define LAYERS 40

#if defined(BENCH_CUDA)
__global__ void channels_last(int channels, int pixels, const float* __restrict__ in, float* __restrict__ out) {
  int c = blockIdx.x * SIDE + threadIdx.x, p = blockIdx.y * SIDE + threadIdx.y;
  if (c < channels && p < pixels) out[p * channels + c] = in[c * pixels + p];
}

void run(int channels, int pixels, const float* in, float* out) {
  dim3 grid(ceil_div(channels, SIDE), ceil_div(pixels, SIDE)), block(SIDE, SIDE);
  for (int layer = 0; layer < LAYERS; layer++) channels_last<<<grid, block>>>(channels, pixels, in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL channels_last(int channels, int pixels, global const float* restrict in, global float* restrict out) {
  int c = get_global_id(0), p = get_global_id(1);
  if (c < channels && p < pixels) out[p * channels + c] = in[c * pixels + p];
});

void run(int channels, int pixels, cl_mem in, cl_mem out) {
  static Kernel channels_last(source, "channels_last", {SIDE, SIDE});
  for (int layer = 0; layer < LAYERS; layer++)
    channels_last({ceil_div(channels, SIDE), ceil_div(pixels, SIDE)}, channels, pixels, in, out);
}

#else
void run(int channels, int pixels, const float* __restrict in, float* __restrict out) {
  for (int layer = 0; layer < LAYERS; layer++) {
#pragma omp parallel for
    for (int p0 = 0; p0 < pixels; p0 += SIDE)
      for (long p = p0; p < std::min(p0 + SIDE, pixels); p++)
        for (long c = 0; c < channels; c++) out[p * channels + c] = in[c * pixels + p];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int channels = bench.size(144, 24), pixels = bench.size(28 * 28, 7 * 7);
  auto in = random_floats(channels * pixels, -1, 1);
  Buffer<float> d_in(in), d_out(channels * pixels);
  bench.measure([&] { run(channels, pixels, d_in, d_out); });

  std::vector<float> out(channels * pixels);
  for (int c = 0; c < channels; c++)
    for (int p = 0; p < pixels; p++) out[p * channels + c] = in[c * pixels + p];
  bench.check(d_out, out);
  bench.work(8.0 * LAYERS * channels * pixels, 0);
  return bench.report();
}
