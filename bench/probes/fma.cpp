// Peak arithmetic: on every core, enough independent chains of vector FMAs to hide their latency.
#include "bench.h"

#if defined(__AVX512F__)
constexpr int kLanes = 16, kChains = 24;
#elif defined(__x86_64__)
constexpr int kLanes = 8, kChains = 12;
#else
constexpr int kLanes = 4, kChains = 24;
#endif
using Vector = float __attribute__((ext_vector_type(kLanes)));

// Each chain converges on 2. The factor is opaque, so that the compiler cannot know that.
__attribute__((min_vector_width(kLanes * 32))) float converge(int steps) {
  volatile float opaque = 0.5f;
  const Vector half = opaque;
  Vector chains[kChains], sum = 0;
  for (int c = 0; c < kChains; c++) chains[c] = half * float(c);
  for (int step = 0; step < steps; step++) {
#pragma unroll
    for (Vector& chain : chains) chain = chain * half + 1.0f;
  }
  for (Vector chain : chains) sum += chain;
  volatile Vector every_lane = sum;
  return Vector(every_lane)[0] / kChains;
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int steps = bench.size(4000000, 1000), threads = omp_get_max_threads();
  Buffer<float> limits(threads);
  bench.measure([&] {
#pragma omp parallel for
    for (int t = 0; t < threads; t++) limits[t] = converge(steps);
  });
  bench.check(limits, std::vector<float>(threads, 2), 1e-5);
  bench.work(0, 2.0 * kLanes * kChains * steps * threads);
  return bench.report();
}
