// Eight threads to a row of eight numbers, which an index picks from a table.
#include "bench.h"
#define WIDTH 8

__global__ void pick_rows(int n, const int* picks, const float* table, float* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = table[picks[i / WIDTH] * WIDTH + i % WIDTH];
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = 4096, n = bench.size(300000, 100) * WIDTH;
  auto picks = random_ints<int>(n / WIDTH, 0, rows - 1);
  auto table = random_floats(rows * WIDTH, -1, 1);
  Buffer<int> d_picks(picks);
  Buffer<float> d_table(table), d_out(n);
  bench.measure([&] { pick_rows<<<ceil_div(n, 256), 256>>>(n, d_picks, d_table, d_out); });

  std::vector<float> out(n);
  for (int i = 0; i < n; i++) out[i] = table[picks[i / WIDTH] * WIDTH + i % WIDTH];
  bench.check(d_out, out);
  return bench.report();
}
