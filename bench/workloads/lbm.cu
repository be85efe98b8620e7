// One D2Q9 lattice Boltzmann step on a periodic grid: pull from the neighbours, then collide or bounce off an obstacle.
#include <cstdint>
#include <vector>

#include "bench.h"
#define BLOCK_W 32
#define BLOCK_H 8
#define OMEGA 1.7f
#define DX {0, 1, 0, -1, 0, 1, -1, -1, 1}
#define DY {0, 0, 1, 0, -1, 1, 1, -1, -1}
#define OPPOSITE {0, 3, 4, 1, 2, 7, 8, 5, 6}
#define WEIGHTS {4.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 9, 1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36}

#if defined(BENCH_CUDA)
__global__ void lbm(int w, int h, const uint8_t* __restrict__ solid, const float* __restrict__ in,
                    float* __restrict__ out) {
  const int dx[9] = DX, dy[9] = DY, opposite[9] = OPPOSITE;
  const float weights[9] = WEIGHTS;
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int west = x == 0 ? w - 1 : x - 1, east = x == w - 1 ? 0 : x + 1;
  int south = y == 0 ? h - 1 : y - 1, north = y == h - 1 ? 0 : y + 1;
  int cell = y * w + x, cells = w * h;
  float f[9];
#pragma unroll
  for (int i = 0; i < 9; i++) {
    int from_x = dx[i] > 0 ? west : dx[i] < 0 ? east : x, from_y = dy[i] > 0 ? south : dy[i] < 0 ? north : y;
    f[i] = in[i * cells + from_y * w + from_x];
  }
  if (solid[cell]) {
#pragma unroll
    for (int i = 0; i < 9; i++) out[i * cells + cell] = f[opposite[i]];
    return;
  }
  float rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  float ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho, uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;
  float rest = 1.0f - 1.5f * (ux * ux + uy * uy);
#pragma unroll
  for (int i = 0; i < 9; i++) {
    float u = dx[i] * ux + dy[i] * uy;
    out[i * cells + cell] = f[i] + OMEGA * (weights[i] * rho * (rest + 3.0f * u + 4.5f * u * u) - f[i]);
  }
}

void run(int w, int h, const uint8_t* solid, const float* in, float* out) {
  lbm<<<dim3(ceil_div(w, BLOCK_W), ceil_div(h, BLOCK_H)), dim3(BLOCK_W, BLOCK_H)>>>(w, h, solid, in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL lbm(int w, int h, global const uchar* restrict solid, global const float* restrict in,
           global float* restrict out) {
  const int dx[9] = DX, dy[9] = DY, opposite[9] = OPPOSITE;
  const float weights[9] = WEIGHTS;
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  int west = x == 0 ? w - 1 : x - 1, east = x == w - 1 ? 0 : x + 1;
  int south = y == 0 ? h - 1 : y - 1, north = y == h - 1 ? 0 : y + 1;
  int cell = y * w + x, cells = w * h;
  float f[9];
  UNROLL for (int i = 0; i < 9; i++) {
    int from_x = dx[i] > 0 ? west : dx[i] < 0 ? east : x, from_y = dy[i] > 0 ? south : dy[i] < 0 ? north : y;
    f[i] = in[i * cells + from_y * w + from_x];
  }
  if (solid[cell]) {
    UNROLL for (int i = 0; i < 9; i++) out[i * cells + cell] = f[opposite[i]];
    return;
  }
  float rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  float ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho, uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;
  float rest = 1.0f - 1.5f * (ux * ux + uy * uy);
  UNROLL for (int i = 0; i < 9; i++) {
    float u = dx[i] * ux + dy[i] * uy;
    out[i * cells + cell] = f[i] + OMEGA * (weights[i] * rho * (rest + 3.0f * u + 4.5f * u * u) - f[i]);
  }
});

void run(int w, int h, cl_mem solid, cl_mem in, cl_mem out) {
  static Kernel lbm(source, "lbm", Dim(BLOCK_W, BLOCK_H));
  lbm(Dim(ceil_div(w, BLOCK_W), ceil_div(h, BLOCK_H)), w, h, solid, in, out);
}

#else
// Updates column x of one row. rows[i] is the row that direction i streams from.
[[gnu::always_inline]] inline void update(int west, int x, int east, int cells, const float* const* rows,
                                          const uint8_t* solid, float* out) {
  static constexpr int dx[9] = DX, dy[9] = DY, opposite[9] = OPPOSITE;
  static constexpr float weights[9] = WEIGHTS;
  float f[9];
#pragma unroll
  for (int i = 0; i < 9; i++) f[i] = rows[i][dx[i] > 0 ? west : dx[i] < 0 ? east : x];
  const float rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  const float ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) / rho, uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) / rho;
  const float rest = 1.0f - 1.5f * (ux * ux + uy * uy);
  const bool bounce = solid[x];
#pragma unroll
  for (int i = 0; i < 9; i++) {
    const float u = dx[i] * ux + dy[i] * uy;
    const float relaxed = f[i] + OMEGA * (weights[i] * rho * (rest + 3.0f * u + 4.5f * u * u) - f[i]);
    out[i * cells + x] = bounce ? f[opposite[i]] : relaxed;
  }
}

void run(int w, int h, const uint8_t* solid, const float* in, float* out) {
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    const int dy[9] = DY, cells = w * h;
    const float* rows[9];
    for (int i = 0; i < 9; i++) rows[i] = in + i * cells + (y - dy[i] + h) % h * w;
    update(w - 1, 0, 1, cells, rows, solid + y * w, out + y * w);
#pragma omp simd
    for (int x = 1; x < w - 1; x++) update(x - 1, x, x + 1, cells, rows, solid + y * w, out + y * w);
    update(w - 2, w - 1, 0, cells, rows, solid + y * w, out + y * w);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int w = bench.size(1600, 70), h = bench.size(900, 21), cells = w * h;
  const int dx[9] = DX, dy[9] = DY, opposite[9] = OPPOSITE;
  const float weights[9] = WEIGHTS;
  auto in = random_floats(9 * cells, 0.9f, 1.1f);
  for (int i = 0; i < 9 * cells; i++) in[i] *= weights[i / cells];
  std::vector<uint8_t> solid(cells);
  for (int cell = 0; cell < cells; cell++) {  // A lattice of cylinders.
    const int x = cell % w % 100 - 20, y = cell / w % 100 - 20;
    solid[cell] = x * x + y * y < 15 * 15;
  }
  Buffer<uint8_t> d_solid(solid);
  Buffer<float> d_in(in), d_out(9 * cells);
  bench.measure([&] { run(w, h, d_solid, d_in, d_out); });

  std::vector<float> out(9 * cells);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      double f[9], rho = 0, ux = 0, uy = 0;
      for (int i = 0; i < 9; i++) {
        f[i] = in[i * cells + (y - dy[i] + h) % h * w + (x - dx[i] + w) % w];
        rho += f[i], ux += dx[i] * f[i], uy += dy[i] * f[i];
      }
      ux /= rho, uy /= rho;
      for (int i = 0; i < 9; i++) {
        const double u = dx[i] * ux + dy[i] * uy;
        const double equilibrium = weights[i] * rho * (1 + 3 * u + 4.5 * u * u - 1.5 * (ux * ux + uy * uy));
        out[i * cells + y * w + x] = float(solid[y * w + x] ? f[opposite[i]] : f[i] + OMEGA * (equilibrium - f[i]));
      }
    }
  bench.check(d_out, out, 5e-6);
  bench.work(73.0 * cells, 100.0 * cells);
  return bench.report();
}
