// One five-point heat-diffusion step with clamped edges. Border threads load the tile's halo.
#include "bench.h"
#define TILE 16
#define RATE 0.2f

#if defined(BENCH_CUDA)
__global__ void stencil(int w, int h, const float* __restrict__ in, float* __restrict__ out) {
  __shared__ float tile[TILE + 2][TILE + 2];
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  bool inside = x < w && y < h;
  if (inside) {
    tile[ty][tx] = in[y * w + x];
    if (tx == 1) tile[ty][0] = in[y * w + max(x - 1, 0)];
    if (tx == TILE || x == w - 1) tile[ty][tx + 1] = in[y * w + min(x + 1, w - 1)];
    if (ty == 1) tile[0][tx] = in[max(y - 1, 0) * w + x];
    if (ty == TILE || y == h - 1) tile[ty + 1][tx] = in[min(y + 1, h - 1) * w + x];
  }
  __syncthreads();
  if (inside) {
    float c = tile[ty][tx];
    float around = tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] + tile[ty + 1][tx];
    out[y * w + x] = c + RATE * (around - 4.0f * c);
  }
}

void run(int w, int h, const float* in, float* out) {
  dim3 grid(ceil_div(w, TILE), ceil_div(h, TILE)), block(TILE, TILE);
  stencil<<<grid, block>>>(w, h, in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL stencil(int w, int h, global const float* restrict in, global float* restrict out) {
  local float tile[TILE + 2][TILE + 2];
  int tx = get_local_id(0) + 1, ty = get_local_id(1) + 1;
  int x = get_global_id(0), y = get_global_id(1);
  bool inside = x < w && y < h;
  if (inside) {
    tile[ty][tx] = in[y * w + x];
    if (tx == 1) tile[ty][0] = in[y * w + max(x - 1, 0)];
    if (tx == TILE || x == w - 1) tile[ty][tx + 1] = in[y * w + min(x + 1, w - 1)];
    if (ty == 1) tile[0][tx] = in[max(y - 1, 0) * w + x];
    if (ty == TILE || y == h - 1) tile[ty + 1][tx] = in[min(y + 1, h - 1) * w + x];
  }
  syncthreads();
  if (inside) {
    float c = tile[ty][tx];
    float around = tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] + tile[ty + 1][tx];
    out[y * w + x] = c + RATE * (around - 4.0f * c);
  }
});

void run(int w, int h, cl_mem in, cl_mem out) {
  static Kernel stencil(source, "stencil", {TILE, TILE});
  stencil({ceil_div(w, TILE), ceil_div(h, TILE)}, w, h, in, out);
}

#else
void run(int w, int h, const float* in, float* out) {
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    const float *row = in + y * w, *up = y > 0 ? row - w : row, *down = y < h - 1 ? row + w : row;
    float* to = out + y * w;
    auto point = [=](int x, int left, int right) {
      to[x] = row[x] + RATE * (row[left] + row[right] + up[x] + down[x] - 4.0f * row[x]);
    };
    point(0, 0, 1);
#pragma omp simd
    for (int x = 1; x < w - 1; x++) point(x, x - 1, x + 1);
    point(w - 1, w - 2, w - 1);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int w = bench.size(4100, 70), h = bench.size(3000, 50);
  auto in = random_floats(w * h, 0, 1);
  Buffer<float> d_in(in), d_out(w * h);
  bench.measure([&] { run(w, h, d_in, d_out); });

  auto at = [&](int x, int y) {
    return in[std::min(std::max(y, 0), h - 1) * w + std::min(std::max(x, 0), w - 1)];
  };
  std::vector<float> out(w * h);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
      out[y * w + x] = at(x, y) + RATE * (around - 4.0f * at(x, y));
    }
  bench.check(d_out, out, 1e-6);
  bench.work(8.0 * w * h, 7.0 * w * h);
  return bench.report();
}
