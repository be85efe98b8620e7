// Matrix transpose through a padded 32x32 shared-memory tile, four elements per thread.
#include "bench.h"
#define TILE 32
#define ROWS 8

#if defined(BENCH_CUDA)
__global__ void transpose(int w, int h, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[TILE][TILE + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * TILE + tx, y = blockIdx.y * TILE + ty;
  for (int j = 0; j < TILE; j += ROWS)
    if (x < w && y + j < h) tile[ty + j][tx] = in[(y + j) * w + x];
  __syncthreads();
  x = blockIdx.y * TILE + tx;
  y = blockIdx.x * TILE + ty;
  for (int j = 0; j < TILE; j += ROWS)
    if (x < h && y + j < w) out[(y + j) * h + x] = tile[tx][ty + j];
}

void run(int w, int h, const float* in, float* out) {
  dim3 grid(ceil_div(w, TILE), ceil_div(h, TILE)), block(TILE, ROWS);
  transpose<<<grid, block>>>(w, h, in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL transpose(int w, int h, global const float* restrict in, global float* restrict out) {
  local float tile[TILE][TILE + 1];
  int tx = get_local_id(0), ty = get_local_id(1);
  int x = get_group_id(0) * TILE + tx, y = get_group_id(1) * TILE + ty;
  for (int j = 0; j < TILE; j += ROWS)
    if (x < w && y + j < h) tile[ty + j][tx] = in[(y + j) * w + x];
  syncthreads();
  x = get_group_id(1) * TILE + tx;
  y = get_group_id(0) * TILE + ty;
  for (int j = 0; j < TILE; j += ROWS)
    if (x < h && y + j < w) out[(y + j) * h + x] = tile[tx][ty + j];
});

void run(int w, int h, cl_mem in, cl_mem out) {
  static Kernel transpose(source, "transpose", {TILE, ROWS});
  transpose({ceil_div(w, TILE), ceil_div(h, TILE)}, w, h, in, out);
}

#else
void run(int w, int h, const float* __restrict in, float* __restrict out) {
  const int side = 128;
#pragma omp parallel for collapse(2)
  for (int x0 = 0; x0 < w; x0 += side)
    for (int y0 = 0; y0 < h; y0 += side) {
      const long x1 = std::min(x0 + side, w), y1 = std::min(y0 + side, h);
      for (long x = x0; x < x1; x++)
        for (long y = y0; y < y1; y++) out[x * h + y] = in[y * w + x];
    }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int w = bench.size(4000, 100), h = bench.size(3000, 70);
  auto in = random_floats(w * h, -1, 1);
  Buffer<float> d_in(in), d_out(w * h);
  bench.measure([&] { run(w, h, d_in, d_out); });

  std::vector<float> out(w * h);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[x * h + y] = in[y * w + x];
  bench.check(d_out, out);
  bench.work(8.0 * w * h, 0);
  return bench.report();
}
