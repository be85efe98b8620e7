// Escape counts: a loop whose trip count differs between neighbouring threads.
// The orbit is chaotic, so every FMA is spelled out and all variants must agree exactly.
#include "bench.h"
#define TILE 16
#define LIMIT 256

#if defined(BENCH_CUDA)
__global__ void mandelbrot(int w, int h, float step, int* counts) {
  int px = blockIdx.x * blockDim.x + threadIdx.x, py = blockIdx.y * blockDim.y + threadIdx.y;
  if (px >= w || py >= h) return;
  float cx = fmaf((float)px, step, -2.0f), cy = fmaf((float)py, step, -1.125f), x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < LIMIT && fmaf(x, x, y * y) <= 4.0f) {
    float next = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(x + x, y, cy);
    x = next;
    count++;
  }
  counts[py * w + px] = count;
}

void run(int w, int h, float step, int* counts) {
  dim3 grid(ceil_div(w, TILE), ceil_div(h, TILE)), block(TILE, TILE);
  mandelbrot<<<grid, block>>>(w, h, step, counts);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL mandelbrot(int w, int h, float step, global int* counts) {
  int px = get_global_id(0), py = get_global_id(1);
  if (px >= w || py >= h) return;
  float cx = fma((float)px, step, -2.0f), cy = fma((float)py, step, -1.125f), x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < LIMIT && fma(x, x, y * y) <= 4.0f) {
    float next = fma(x, x, fma(-y, y, cx));
    y = fma(x + x, y, cy);
    x = next;
    count++;
  }
  counts[py * w + px] = count;
});

void run(int w, int h, float step, cl_mem counts) {
  static Kernel mandelbrot(source, "mandelbrot", {TILE, TILE});
  mandelbrot({ceil_div(w, TILE), ceil_div(h, TILE)}, w, h, step, counts);
}

#else
// Strips of pixels iterate together until all have escaped; an escaped orbit never comes back.
void run(int w, int h, float step, int* counts) {
  const int strip = 32;
#pragma omp parallel for schedule(dynamic)
  for (int py = 0; py < h; py++)
    for (int first = 0; first < w; first += strip) {
      float cx[strip], cy = fmaf(float(py), step, -1.125f), x[strip] = {}, y[strip] = {};
      int count[strip] = {};
      for (int i = 0; i < strip; i++) cx[i] = fmaf(float(first + i), step, -2.0f);
      for (int round = 0, live = 1; round < LIMIT && live; round++) {
        live = 0;
#pragma omp simd reduction(| : live)
        for (int i = 0; i < strip; i++) {
          int inside = fmaf(x[i], x[i], y[i] * y[i]) <= 4.0f;
          float next = fmaf(x[i], x[i], fmaf(-y[i], y[i], cx[i]));
          y[i] = fmaf(x[i] + x[i], y[i], cy);
          x[i] = next;
          count[i] += inside;
          live |= inside;
        }
      }
      std::copy_n(count, std::min(strip, w - first), counts + py * w + first);
    }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int w = bench.size(1000, 60), h = w * 3 / 4;
  const float step = 3.0f / w;
  Buffer<int> d_counts(w * h);
  bench.measure([&] { run(w, h, step, d_counts); });

  std::vector<int> counts(w * h);
  for (int i = 0; i < w * h; i++) {
    float cx = fmaf(float(i % w), step, -2.0f), cy = fmaf(float(i / w), step, -1.125f), x = 0, y = 0;
    for (; counts[i] < LIMIT && fmaf(x, x, y * y) <= 4.0f; counts[i]++) {
      float next = fmaf(x, x, fmaf(-y, y, cx));
      y = fmaf(x + x, y, cy);
      x = next;
    }
  }
  bench.check(d_counts, counts);
  bench.work(4.0 * w * h, 10 * std::accumulate(counts.begin(), counts.end(), 0.0));
  return bench.report();
}
