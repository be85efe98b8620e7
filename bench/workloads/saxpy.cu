// y = a * x + y, one thread per element. Bound by memory bandwidth.
#include "bench.h"
#define BLOCK 256

#if defined(BENCH_CUDA)
__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

void run(int n, float a, const float* x, float* y) {
  saxpy<<<ceil_div(n, BLOCK), BLOCK>>>(n, a, x, y);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL saxpy(int n, float a, global const float* x, global float* y) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
});

void run(int n, float a, cl_mem x, cl_mem y) {
  static Kernel saxpy(source, "saxpy", BLOCK);
  saxpy(ceil_div(n, BLOCK), n, a, x, y);
}

#else
void run(int n, float a, const float* x, float* y) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i];
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(25000000, 5000);
  const float a = 1.5f;
  auto x = random_floats(n, -1, 1), y = random_floats(n, -1, 1);
  Buffer<float> d_x(x), d_y(y);
  bench.measure([&] { run(n, a, d_x, d_y); }, [&] { d_y.upload(y); });

  for (int i = 0; i < n; i++) y[i] += a * x[i];
  bench.check(d_y, y, 1e-6);
  bench.work(12.0 * n, 2.0 * n);
  return bench.report();
}
