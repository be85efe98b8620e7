// Bilinear scaling of an 8-bit RGBA image with clamped edges, one thread per output pixel.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "bench.h"
#define BLOCK 16

#if defined(BENCH_CUDA)
__device__ unsigned char blend(float a, float b, float c, float d, float fx, float fy) {
  float upper = a + fx * (b - a), lower = c + fx * (d - c);
  return (unsigned char)(upper + fy * (lower - upper) + 0.5f);
}

__global__ void resize(int in_w, int in_h, int w, int h, float scale_x, float scale_y,
                       const uchar4* __restrict__ in, uchar4* __restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  float sx = fmaxf((x + 0.5f) * scale_x - 0.5f, 0.0f), sy = fmaxf((y + 0.5f) * scale_y - 0.5f, 0.0f);
  int x0 = (int)sx, y0 = (int)sy, x1 = min(x0 + 1, in_w - 1), y1 = min(y0 + 1, in_h - 1);
  float fx = sx - x0, fy = sy - y0;
  uchar4 a = in[y0 * in_w + x0], b = in[y0 * in_w + x1], c = in[y1 * in_w + x0], d = in[y1 * in_w + x1];
  out[y * w + x] = make_uchar4(
      blend(a.x, b.x, c.x, d.x, fx, fy), blend(a.y, b.y, c.y, d.y, fx, fy),
      blend(a.z, b.z, c.z, d.z, fx, fy), blend(a.w, b.w, c.w, d.w, fx, fy));
}

void run(int in_w, int in_h, int w, int h, const uint8_t* in, uint8_t* out) {
  resize<<<dim3(ceil_div(w, BLOCK), ceil_div(h, BLOCK)), dim3(BLOCK, BLOCK)>>>(
      in_w, in_h, w, h, float(in_w) / w, float(in_h) / h, (const uchar4*)in, (uchar4*)out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
unsigned char blend(float a, float b, float c, float d, float fx, float fy) {
  float upper = a + fx * (b - a), lower = c + fx * (d - c);
  return (unsigned char)(upper + fy * (lower - upper) + 0.5f);
}

KERNEL resize(int in_w, int in_h, int w, int h, float scale_x, float scale_y,
              global const uchar4* restrict in, global uchar4* restrict out) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  float sx = fmax((x + 0.5f) * scale_x - 0.5f, 0.0f), sy = fmax((y + 0.5f) * scale_y - 0.5f, 0.0f);
  int x0 = (int)sx, y0 = (int)sy, x1 = min(x0 + 1, in_w - 1), y1 = min(y0 + 1, in_h - 1);
  float fx = sx - x0, fy = sy - y0;
  uchar4 a = in[y0 * in_w + x0], b = in[y0 * in_w + x1], c = in[y1 * in_w + x0], d = in[y1 * in_w + x1];
  out[y * w + x] = (uchar4)(
      blend(a.x, b.x, c.x, d.x, fx, fy), blend(a.y, b.y, c.y, d.y, fx, fy),
      blend(a.z, b.z, c.z, d.z, fx, fy), blend(a.w, b.w, c.w, d.w, fx, fy));
});

void run(int in_w, int in_h, int w, int h, cl_mem in, cl_mem out) {
  static Kernel resize(source, "resize", Dim(BLOCK, BLOCK));
  resize(Dim(ceil_div(w, BLOCK), ceil_div(h, BLOCK)), in_w, in_h, w, h, float(in_w) / w, float(in_h) / h, in, out);
}

#else
void run(int in_w, int in_h, int w, int h, const uint8_t* in, uint8_t* out) {
  const float scale_x = float(in_w) / w, scale_y = float(in_h) / h;
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    const float sy = std::max((y + 0.5f) * scale_y - 0.5f, 0.0f), fy = sy - int(sy);
    const uint32_t* above = (const uint32_t*)in + int(sy) * in_w;
    const uint32_t* below = (const uint32_t*)in + std::min(int(sy) + 1, in_h - 1) * in_w;
    uint32_t* to = (uint32_t*)out + y * w;
#pragma omp simd
    for (int x = 0; x < w; x++) {
      const float centre = (x + 0.5f) * scale_x - 0.5f, sx = centre > 0 ? centre : 0;
      const int x0 = int(sx), x1 = x0 + (x0 + 1 < in_w);
      const float fx = sx - x0;
      uint32_t pixel = 0;
#pragma unroll
      for (int shift = 0; shift < 32; shift += 8) {
        const float a = above[x0] >> shift & 255, b = above[x1] >> shift & 255;
        const float c = below[x0] >> shift & 255, d = below[x1] >> shift & 255;
        const float upper = a + fx * (b - a), lower = c + fx * (d - c);
        pixel |= uint32_t(int(upper + fy * (lower - upper) + 0.5f)) << shift;
      }
      to[x] = pixel;
    }
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int in_w = bench.size(1920, 45), in_h = bench.size(1080, 27), w = in_w * 4 / 3, h = in_h * 4 / 3;
  auto in = random_ints<uint8_t>(4 * in_w * in_h, 0, 255);
  Buffer<uint8_t> d_in(in), d_out(4 * w * h);
  bench.measure([&] { run(in_w, in_h, w, h, d_in, d_out); });

  // At a scale of 3/4 the weights are eighths, so every variant's arithmetic is exact.
  std::vector<uint8_t> out(4 * w * h);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      const double sx = std::max((x + 0.5) * in_w / w - 0.5, 0.0), sy = std::max((y + 0.5) * in_h / h - 0.5, 0.0);
      const int x0 = int(sx), y0 = int(sy), x1 = std::min(x0 + 1, in_w - 1), y1 = std::min(y0 + 1, in_h - 1);
      const double fx = sx - x0, fy = sy - y0;
      for (int c = 0; c < 4; c++) {
        auto along = [&](int row) { return (1 - fx) * in[4 * (row * in_w + x0) + c] + fx * in[4 * (row * in_w + x1) + c]; };
        out[4 * (y * w + x) + c] = uint8_t((1 - fy) * along(y0) + fy * along(y1) + 0.5);
      }
    }
  bench.check(d_out, out);
  bench.work(4.0 * (in_w * in_h + w * h), 40.0 * w * h);
  return bench.report();
}
