// The count, sum, least and greatest of the valid samples, as people first write it: every thread makes its own atomics.
#include <climits>

#include "bench.h"
#define BLOCK 256
#define MISSING 0

#if defined(BENCH_CUDA)
__global__ void statistics(int n, const int* samples, int* totals) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int v = samples[i];
  if (v == MISSING) return;
  atomicAdd(&totals[0], 1);
  atomicAdd(&totals[1], v);
  atomicMin(&totals[2], v);
  atomicMax(&totals[3], v);
}

void run(int n, const int* samples, int* totals) { statistics<<<ceil_div(n, BLOCK), BLOCK>>>(n, samples, totals); }

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL statistics(int n, global const int* samples, global int* totals) {
  int i = get_global_id(0);
  if (i >= n) return;
  int v = samples[i];
  if (v == MISSING) return;
  atomic_add(&totals[0], 1);
  atomic_add(&totals[1], v);
  atomic_min(&totals[2], v);
  atomic_max(&totals[3], v);
});

void run(int n, cl_mem samples, cl_mem totals) {
  static Kernel statistics(source, "statistics", BLOCK);
  statistics(ceil_div(n, BLOCK), n, samples, totals);
}

#else
void run(int n, const int* samples, int* totals) {
  int count = totals[0], sum = totals[1], least = totals[2], most = totals[3];
#pragma omp parallel for simd reduction(+ : count, sum) reduction(min : least) reduction(max : most)
  for (int i = 0; i < n; i++) {
    int v = samples[i];
    count += v != MISSING;
    sum += v;
    least = std::min(least, v == MISSING ? INT_MAX : v);
    most = std::max(most, v == MISSING ? INT_MIN : v);
  }
  totals[0] = count, totals[1] = sum, totals[2] = least, totals[3] = most;
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(1000000, 5000);
  auto samples = random_ints<int>(n, -20, 100);
  std::vector<int> totals = {0, 0, INT_MAX, INT_MIN};
  Buffer<int> d_samples(samples), d_totals(totals);
  bench.measure([&] { run(n, d_samples, d_totals); }, [&] { d_totals.upload(totals); });

  for (int v : samples)
    if (v != MISSING) totals = {totals[0] + 1, totals[1] + v, std::min(totals[2], v), std::max(totals[3], v)};
  bench.check(d_totals, totals);
  bench.work(4.0 * n, 0);
  return bench.report();
}
