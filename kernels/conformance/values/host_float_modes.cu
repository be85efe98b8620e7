// Kernels are deaf to the host's rounding mode and traps, on whichever thread they run, and leave both the
// modes and the status flags as they were.
// always: omp
#include <fenv.h>

#include "../check.h"

const int BLOCKS = 64, THREADS = 32, N = BLOCKS * THREADS;

__global__ void apply(double* out, float* sums) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  double x = 0.5 + i;
  out[i] = cosh(x) + cbrt(x) + log10(x) + j0(x) + exp10(x) / 3;
  // Each sum comes to 1 if it is rounded to nearest, in any order.
  atomicAdd(&sums[i % 4], i < 4 ? 1 : 0x1p-40f);
}

// It waits for the host, so it starts on the host's thread and ends on one of the runtime's.
__global__ void apply_when_ready(volatile u32* ready, double* out) {
  while (!*ready) {
  }
  out[threadIdx.x] = cbrt(2.0 + threadIdx.x) / 3 + cosh(threadIdx.x * 100.0);
}

Vec<double> results() {
  double* out = fresh<double>(N + THREADS);
  float* sums = zeros<float>(4);
  u32* ready;
  OK(cudaHostAlloc(&ready, sizeof *ready, cudaHostAllocMapped));
  *ready = 0;
  apply_when_ready<<<1, THREADS>>>(ready, out + N);
  __atomic_store_n(ready, 1, __ATOMIC_RELEASE);
  apply<<<BLOCKS, THREADS>>>(out, sums);
  expect("sums", sums, Vec<float>(4, 1));
  return download(out, N + THREADS);
}

int main() {
  // The runtime starts its threads under these modes.
  REQUIRE(fesetround(FE_UPWARD) == 0);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  int traps = fegetexcept();
  Vec<double> upward = results();
  REQUIRE(fegetround() == FE_UPWARD && fegetexcept() == traps && !fetestexcept(FE_ALL_EXCEPT));

  fesetenv(FE_DFL_ENV);
  expect("results", upward, results());
  REQUIRE(!fetestexcept(FE_ALL_EXCEPT));
  REQUIRE(upward[N - 1] == INFINITY);
  return pass();
}
