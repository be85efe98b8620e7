// A vector sum as one grid-stride loop, with a grid that is sized for a GPU and not for the data.
#include "bench.h"

__global__ void add(int n, const float* x, const float* y, float* sum) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum[i] = x[i] + y[i];
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(4000000, 100000);
  auto x = random_floats(n, -1, 1), y = random_floats(n, -1, 1);
  Buffer<float> d_x(x), d_y(y), d_sum(n);
  bench.measure([&] { add<<<320, 128>>>(n, d_x, d_y, d_sum); });

  for (int i = 0; i < n; i++) x[i] += y[i];
  bench.check(d_sum, x);
  return bench.report();
}
