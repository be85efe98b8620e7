// Memory bandwidth when only reading: the sum of an array that no cache holds.
#include "bench.h"

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(100000000, 5000);
  Buffer<int> ones(std::vector<int>(n, 1)), total(1);
  const int* in = ones;
  bench.measure([&] {
    int sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += in[i];
    total[0] = sum;
  });
  bench.check(total, {n});
  bench.work(4.0 * n, 0);
  return bench.report();
}
