// Each thread counts its neighbours' labels in an array of its own, for few classes and for many.
#include "bench.h"
#define VOTERS 12

template <int Classes> __host__ __device__ int winner(const int* labels, int n) {
  int votes[Classes] = {}, best = 0, most = 0;
  for (int k = 0; k < VOTERS; k++) votes[labels[k * n] % unsigned(Classes)]++;
  for (int c = 0; c < Classes; c++)
    if (votes[c] > most) most = votes[c], best = c;
  return best;
}

template <int Classes> __global__ void majority(int n, const int* labels, int* winners) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) winners[i] = winner<Classes>(labels + i, n);
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int few = bench.size(200000, 1000), many = few / 4;
  auto labels = random_ints<int>(VOTERS * few, 0, 999);
  Buffer<int> d_labels(labels), d_few(few), d_many(many);
  bench.measure([&] {
    majority<6><<<ceil_div(few, 256), 256>>>(few, d_labels, d_few);
    majority<48><<<ceil_div(many, 256), 256>>>(many, d_labels, d_many);
  });

  std::vector<int> of_few(few), of_many(many);
  for (int i = 0; i < few; i++) of_few[i] = winner<6>(&labels[i], few);
  for (int i = 0; i < many; i++) of_many[i] = winner<48>(&labels[i], many);
  bench.check(d_few, of_few);
  bench.check(d_many, of_many);
  return bench.report();
}
