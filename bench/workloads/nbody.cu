// All-pairs gravitational acceleration over shared-memory tiles of (x, y, z, mass) bodies.
// n is a multiple of the block size.
#include "bench.h"
#define BLOCK 256
#define SOFTENING 0.01f

#if defined(BENCH_CUDA)
__global__ void nbody(int n, const float4* bodies, float4* accel) {
  __shared__ float4 tile[BLOCK];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = bodies[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int first = 0; first < n; first += BLOCK) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BLOCK; j++) {
      float4 other = tile[j];
      float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
      float inv = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
      float s = other.w * inv * inv * inv;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    __syncthreads();
  }
  accel[i] = make_float4(ax, ay, az, 0.0f);
}

void run(int n, const float* bodies, float* accel) {
  nbody<<<n / BLOCK, BLOCK>>>(n, (const float4*)bodies, (float4*)accel);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL nbody(int n, global const float4* bodies, global float4* accel) {
  local float4 tile[BLOCK];
  int tid = get_local_id(0), i = get_global_id(0);
  float4 me = bodies[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int first = 0; first < n; first += BLOCK) {
    tile[tid] = bodies[first + tid];
    syncthreads();
    for (int j = 0; j < BLOCK; j++) {
      float4 other = tile[j];
      float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
      float inv = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
      float s = other.w * inv * inv * inv;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    syncthreads();
  }
  accel[i] = (float4)(ax, ay, az, 0.0f);
});

void run(int n, cl_mem bodies, cl_mem accel) {
  static Kernel nbody(source, "nbody", BLOCK);
  nbody(n / BLOCK, n, bodies, accel);
}

#else
void run(int n, const float* bodies, float* accel) {
  std::vector<float> columns(4 * n);
  for (int i = 0; i < 4 * n; i++) columns[i % 4 * n + i / 4] = bodies[i];
  const float *x = columns.data(), *y = x + n, *z = y + n, *mass = z + n;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    const float xi = x[i], yi = y[i], zi = z[i];
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; j++) {
      float dx = x[j] - xi, dy = y[j] - yi, dz = z[j] - zi;
      float inv = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
      float s = mass[j] * inv * inv * inv;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    accel[4 * i] = ax;
    accel[4 * i + 1] = ay;
    accel[4 * i + 2] = az;
    accel[4 * i + 3] = 0;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(6144, 512);
  auto bodies = random_floats(4 * n, 0, 1);
  Buffer<float> d_bodies(bodies), d_accel(4 * n);
  bench.measure([&] { run(n, d_bodies, d_accel); });

  std::vector<float> accel(4 * n);
  for (int i = 0; i < n; i++) {
    double a[3] = {};
    for (int j = 0; j < n; j++) {
      double d[3], r2 = SOFTENING;
      for (int k = 0; k < 3; k++) {
        d[k] = bodies[4 * j + k] - bodies[4 * i + k];
        r2 += d[k] * d[k];
      }
      double s = bodies[4 * j + 3] / (r2 * std::sqrt(r2));
      for (int k = 0; k < 3; k++) a[k] += d[k] * s;
    }
    for (int k = 0; k < 3; k++) accel[4 * i + k] = float(a[k]);
  }
  bench.check(d_accel, accel, 1e-6 * n, 1e-5);
  bench.work(32.0 * n, 20.0 * n * n);
  return bench.report();
}
