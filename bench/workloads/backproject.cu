// Cone-beam CT back-projection (FDK): each voxel sums a weighted bilinear sample of every view. A thread takes
// a short column of voxels, which share their geometry. Bound by the interpolated reads of the views.
#include "bench.h"
#define TILE_X 32
#define TILE_Y 8
#define COLUMN 8

// The volume is n^3 and a view is m^2. The source circles the z axis at `radius`, and `focal` is its distance
// from the detector, which is wide enough to see every voxel. `angles` holds each view's cosine and sine.
#if defined(BENCH_CUDA)
__global__ void backproject(int n, int m, int count, float radius, float focal, const float2* __restrict__ angles,
                            const float* __restrict__ views, float* __restrict__ volume) {
  int x = blockIdx.x * TILE_X + threadIdx.x, row = blockIdx.y * TILE_Y + threadIdx.y;
  int y = row % n, z = row / n * COLUMN;
  if (x >= n) return;
  float centre = 0.5f * (n - 1), middle = 0.5f * (m - 1), px = x - centre, py = y - centre, pz = z - centre;
  float sum[COLUMN] = {};
  for (int a = 0; a < count; a++) {
    float2 t = angles[a];
    float scale = focal / (radius - px * t.x - py * t.y), weight = scale * scale;
    float u = (py * t.x - px * t.y) * scale + middle;
    int iu = (int)u;
    float fu = u - iu;
    const float* view = views + a * m * m + iu;
#pragma unroll
    for (int k = 0; k < COLUMN; k++) {
      float v = (pz + k) * scale + middle;
      int iv = (int)v;
      const float* p = view + iv * m;
      float low = p[0] + fu * (p[1] - p[0]), high = p[m] + fu * (p[m + 1] - p[m]);
      sum[k] += weight * (low + (v - iv) * (high - low));
    }
  }
#pragma unroll
  for (int k = 0; k < COLUMN; k++) volume[((z + k) * n + y) * n + x] = sum[k];
}

void run(int n, int m, int count, float radius, float focal, const float* angles, const float* views, float* volume) {
  dim3 grid(ceil_div(n, TILE_X), n / TILE_Y * (n / COLUMN));
  backproject<<<grid, dim3(TILE_X, TILE_Y)>>>(n, m, count, radius, focal, (const float2*)angles, views, volume);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL backproject(int n, int m, int count, float radius, float focal, global const float2* restrict angles,
                   global const float* restrict views, global float* restrict volume) {
  int x = get_global_id(0), row = get_global_id(1);
  int y = row % n, z = row / n * COLUMN;
  if (x >= n) return;
  float centre = 0.5f * (n - 1), middle = 0.5f * (m - 1), px = x - centre, py = y - centre, pz = z - centre;
  float sum[COLUMN] = {0};
  for (int a = 0; a < count; a++) {
    float2 t = angles[a];
    float scale = focal / (radius - px * t.x - py * t.y), weight = scale * scale;
    float u = (py * t.x - px * t.y) * scale + middle;
    int iu = (int)u;
    float fu = u - iu;
    global const float* view = views + a * m * m + iu;
    UNROLL for (int k = 0; k < COLUMN; k++) {
      float v = (pz + k) * scale + middle;
      int iv = (int)v;
      global const float* p = view + iv * m;
      float low = p[0] + fu * (p[1] - p[0]), high = p[m] + fu * (p[m + 1] - p[m]);
      sum[k] += weight * (low + (v - iv) * (high - low));
    }
  }
  UNROLL for (int k = 0; k < COLUMN; k++) volume[((z + k) * n + y) * n + x] = sum[k];
});

void run(int n, int m, int count, float radius, float focal, cl_mem angles, cl_mem views, cl_mem volume) {
  static Kernel backproject(source, "backproject", Dim(TILE_X, TILE_Y));
  backproject(Dim(ceil_div(n, TILE_X), n / TILE_Y * (n / COLUMN)), n, m, count, radius, focal, angles, views, volume);
}

#else
void run(int n, int m, int count, float radius, float focal, const float* angles, const float* views, float* volume) {
  const float centre = 0.5f * (n - 1), middle = 0.5f * (m - 1);
#pragma omp parallel for
  for (int y = 0; y < n; y++) {
    std::vector<float> slice(n * n), scales(n), us(n);
    for (int a = 0; a < count; a++) {
      const float *view = views + a * m * m, c = angles[2 * a], s = angles[2 * a + 1], py = y - centre;
#pragma omp simd
      for (int x = 0; x < n; x++) {
        scales[x] = focal / (radius - (x - centre) * c - py * s);
        us[x] = (py * c - (x - centre) * s) * scales[x] + middle;
      }
      for (int z = 0; z < n; z++)
#pragma omp simd
        for (int x = 0; x < n; x++) {
          const float scale = scales[x], v = (z - centre) * scale + middle;
          const int iu = int(us[x]), iv = int(v), i = iv * m + iu;
          const float fu = us[x] - iu, low = view[i] + fu * (view[i + 1] - view[i]);
          const float high = view[i + m] + fu * (view[i + m + 1] - view[i + m]);
          slice[z * n + x] += scale * scale * (low + (v - iv) * (high - low));
        }
    }
    for (int z = 0; z < n; z++) std::copy_n(&slice[z * n], n, volume + (z * n + y) * n);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(64, 24), m = n * 5 / 3, count = bench.size(60, 7);  // n is a multiple of 8.
  const float radius = 3.0f * n, focal = radius;
  auto views = random_floats(count * m * m, -1, 1);
  std::vector<float> angles(2 * count);
  for (int a = 0; a < count; a++) {
    angles[2 * a] = float(std::cos(2 * M_PI * a / count));
    angles[2 * a + 1] = float(std::sin(2 * M_PI * a / count));
  }
  Buffer<float> d_angles(angles), d_views(views), d_volume(n * n * n);
  bench.measure([&] { run(n, m, count, radius, focal, d_angles, d_views, d_volume); });

  std::vector<float> volume(n * n * n);
  const double centre = 0.5 * (n - 1), middle = 0.5 * (m - 1);
  for (int i = 0; i < n * n * n; i++) {
    double x = i % n - centre, y = i / n % n - centre, z = i / n / n - centre, sum = 0;
    for (int a = 0; a < count; a++) {
      double c = angles[2 * a], s = angles[2 * a + 1], scale = focal / (radius - x * c - y * s);
      double u = (y * c - x * s) * scale + middle, v = z * scale + middle, fu = u - int(u), fv = v - int(v);
      const float* p = &views[(a * m + int(v)) * m + int(u)];
      sum += scale * scale * ((1 - fv) * ((1 - fu) * p[0] + fu * p[1]) + fv * ((1 - fu) * p[m] + fu * p[m + 1]));
    }
    volume[i] = float(sum);
  }
  bench.check(d_volume, volume, 4e-4);  // A sample's position is only good to about 1e-5 of a pixel.
  bench.work(4.0 * count * m * m + 4.0 * n * n * n, 14.0 * count * n * n * n);
  return bench.report();
}
