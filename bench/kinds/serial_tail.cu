// A count for each block, which its first thread adds up alone.
#include "bench.h"
#define BLOCK 512

__global__ void count_inside(const float* x, const float* y, int* counts) {
  __shared__ int inside[BLOCK];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  inside[threadIdx.x] = fabsf(x[i]) < y[i];
  __syncthreads();
  if (threadIdx.x != 0) return;
  int count = 0;
  for (int t = 0; t < blockDim.x; t++) count += inside[t];
  counts[blockIdx.x] = count;
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int blocks = bench.size(4000, 10), n = blocks * BLOCK;
  auto x = random_floats(n, -1, 1), y = random_floats(n, 0, 1);
  Buffer<float> d_x(x), d_y(y);
  Buffer<int> d_counts(blocks);
  bench.measure([&] { count_inside<<<blocks, BLOCK>>>(d_x, d_y, d_counts); });

  std::vector<int> counts(blocks);
  for (int i = 0; i < n; i++) counts[i / BLOCK] += std::fabs(x[i]) < y[i];
  bench.check(d_counts, counts);
  return bench.report();
}
