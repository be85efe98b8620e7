// Monte Carlo payoffs of an Asian option. A thread walks one path with its own xorshift generator and Box-Muller normals.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "bench.h"
#define BLOCK 256
#define SPOT 100.0f
#define STRIKE 95.0f
#define DRIFT 0.0004f
#define VOLATILITY 0.03f
#define TWO_PI 6.2831853f

// The next number in (0, 1].
inline float host_uniform(uint32_t& state) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return float(int(state >> 8) + 1) * 0x1p-24f;
}

#if defined(BENCH_CUDA)
__device__ float next_uniform(uint32_t* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return ((*state >> 8) + 1) * 0x1p-24f;
}

__global__ void montecarlo(int n, int steps, const uint32_t* __restrict__ seeds, float* __restrict__ payoffs) {
  int path = blockIdx.x * blockDim.x + threadIdx.x;
  if (path >= n) return;
  uint32_t state = seeds[path];
  float price = SPOT, sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    float radius = sqrtf(-2.0f * logf(next_uniform(&state)));
    float normal = radius * cosf(TWO_PI * next_uniform(&state));
    price *= expf(DRIFT + VOLATILITY * normal);
    sum += price;
  }
  payoffs[path] = fmaxf(sum / steps - STRIKE, 0.0f);
}

void run(int n, int steps, const uint32_t* seeds, float* payoffs) {
  montecarlo<<<ceil_div(n, BLOCK), BLOCK>>>(n, steps, seeds, payoffs);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
float next_uniform(uint* state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return ((*state >> 8) + 1) * 0x1p-24f;
}

KERNEL montecarlo(int n, int steps, global const uint* restrict seeds, global float* restrict payoffs) {
  int path = get_global_id(0);
  if (path >= n) return;
  uint state = seeds[path];
  float price = SPOT, sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    float radius = sqrt(-2.0f * log(next_uniform(&state)));
    float normal = radius * cos(TWO_PI * next_uniform(&state));
    price *= exp(DRIFT + VOLATILITY * normal);
    sum += price;
  }
  payoffs[path] = fmax(sum / steps - STRIKE, 0.0f);
});

void run(int n, int steps, cl_mem seeds, cl_mem payoffs) {
  static Kernel montecarlo(source, "montecarlo", BLOCK);
  montecarlo(ceil_div(n, BLOCK), n, steps, seeds, payoffs);
}

#else
void run(int n, int steps, const uint32_t* seeds, float* payoffs) {
#pragma omp parallel for
  for (int first = 0; first < n; first += BLOCK) {
    const int count = std::min(BLOCK, n - first);
    uint32_t state[BLOCK];
    float price[BLOCK], sum[BLOCK] = {};
    std::copy_n(seeds + first, count, state);
    std::fill_n(price, count, SPOT);
    for (int step = 0; step < steps; step++)
#pragma omp simd
      for (int i = 0; i < count; i++) {
        const float radius = sqrtf(-2.0f * logf(host_uniform(state[i])));
        const float normal = radius * cosf(TWO_PI * host_uniform(state[i]));
        price[i] *= expf(DRIFT + VOLATILITY * normal);
        sum[i] += price[i];
      }
    for (int i = 0; i < count; i++) payoffs[first + i] = std::max(sum[i] / steps - STRIKE, 0.0f);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(65000, 700), steps = 64;
  std::vector<uint32_t> seeds(n);
  for (uint32_t& seed : seeds) seed = random_bits() | 1;
  Buffer<uint32_t> d_seeds(seeds);
  Buffer<float> d_payoffs(n);
  bench.measure([&] { run(n, steps, d_seeds, d_payoffs); });

  std::vector<float> payoffs(n);
  for (int path = 0; path < n; path++) {
    double price = SPOT, sum = 0;
    for (int step = 0; step < steps; step++) {
      const double radius = std::sqrt(-2 * std::log(double(host_uniform(seeds[path]))));
      const double normal = radius * std::cos(double(TWO_PI) * host_uniform(seeds[path]));
      price *= std::exp(DRIFT + VOLATILITY * normal);
      sum += price;
    }
    payoffs[path] = float(std::max(sum / steps - STRIKE, 0.0));
  }
  bench.check(d_payoffs, payoffs, 2e-3, 2e-5);
  bench.work(8.0 * n, 13.0 * n * steps);  // A math function counts as one operation.
  return bench.report();
}
