// Memory bandwidth when reading and writing: an update in place of an array that no cache holds.
#include "bench.h"

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(100000000, 5000);
  Buffer<int> counts{std::vector<int>(n)};
  int *data = counts, runs = 0;
  bench.measure([&] {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) data[i]++;
    runs++;
  });
  bench.check(counts, std::vector<int>(n, runs));
  bench.work(8.0 * n, 0);
  return bench.report();
}
