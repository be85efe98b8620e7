// A 256-bin histogram of bytes: shared-memory atomics per block, merged with global atomics.
#include "bench.h"
#define BLOCK 256
#define BINS 256
#define GRID 480

#if defined(BENCH_CUDA)
__global__ void histogram(int n, const unsigned char* data, unsigned* bins) {
  __shared__ unsigned counts[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) counts[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    atomicAdd(&counts[data[i]], 1u);
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&bins[b], counts[b]);
}

void run(int n, const unsigned char* data, unsigned* bins) {
  histogram<<<std::min(GRID, ceil_div(n, BLOCK * 4)), BLOCK>>>(n, data, bins);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL histogram(int n, global const uchar* data, global uint* bins) {
  local uint counts[BINS];
  for (int b = get_local_id(0); b < BINS; b += get_local_size(0)) counts[b] = 0;
  syncthreads();
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_add(&counts[data[i]], 1u);
  syncthreads();
  for (int b = get_local_id(0); b < BINS; b += get_local_size(0)) atomic_add(&bins[b], counts[b]);
});

void run(int n, cl_mem data, cl_mem bins) {
  static Kernel histogram(source, "histogram", BLOCK);
  histogram(std::min(GRID, ceil_div(n, BLOCK * 4)), n, data, bins);
}

#else
void run(int n, const unsigned char* data, unsigned* bins) {
#pragma omp parallel for reduction(+ : bins[:BINS])
  for (int i = 0; i < n; i++) bins[data[i]]++;
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(8000000, 5000);
  auto data = random_ints<unsigned char>(n, 0, BINS - 1);
  std::vector<unsigned> bins(BINS);
  Buffer<unsigned char> d_data(data);
  Buffer<unsigned> d_bins(bins);
  bench.measure([&] { run(n, d_data, d_bins); }, [&] { d_bins.upload(bins); });

  for (unsigned char v : data) bins[v]++;
  bench.check(d_bins, bins);
  bench.work(n, 0);
  return bench.report();
}
