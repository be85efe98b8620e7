// European call and put prices. Bound by expf, logf, sqrtf and division.
#include "bench.h"
#define BLOCK 128
#define RATE 0.02f
#define VOLATILITY 0.3f
// The normal distribution's upper tail over its density (Abramowitz and Stegun 26.2.17).
#define TAIL_RATIO(k) \
  (k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f)))))

#if defined(BENCH_CUDA)
__device__ float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float tail = 0.39894228f * expf(-0.5f * d * d) * TAIL_RATIO(k);
  return d > 0.0f ? 1.0f - tail : tail;
}

__global__ void price(int n, const float* spot, const float* strike, const float* years, float* call,
                      float* put) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = spot[i], x = strike[i], t = years[i];
  float spread = VOLATILITY * sqrtf(t), discounted = x * expf(-RATE * t);
  float d1 = (logf(s / x) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}

void run(int n, const float* spot, const float* strike, const float* years, float* call, float* put) {
  price<<<ceil_div(n, BLOCK), BLOCK>>>(n, spot, strike, years, call, put);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * TAIL_RATIO(k);
  return d > 0.0f ? 1.0f - tail : tail;
}

KERNEL price(int n, global const float* spot, global const float* strike, global const float* years,
             global float* call, global float* put) {
  int i = get_global_id(0);
  if (i >= n) return;
  float s = spot[i], x = strike[i], t = years[i];
  float spread = VOLATILITY * sqrt(t), discounted = x * exp(-RATE * t);
  float d1 = (log(s / x) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
});

void run(int n, cl_mem spot, cl_mem strike, cl_mem years, cl_mem call, cl_mem put) {
  static Kernel price(source, "price", BLOCK);
  price(ceil_div(n, BLOCK), n, spot, strike, years, call, put);
}

#else
inline float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float tail = 0.39894228f * expf(-0.5f * d * d) * TAIL_RATIO(k);
  return d > 0.0f ? 1.0f - tail : tail;
}

void run(int n, const float* spot, const float* strike, const float* years, float* call, float* put) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) {
    float s = spot[i], x = strike[i], t = years[i];
    float spread = VOLATILITY * sqrtf(t), discounted = x * expf(-RATE * t);
    float d1 = (logf(s / x) + (RATE + 0.5f * VOLATILITY * VOLATILITY) * t) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(3000000, 2000);
  auto spot = random_floats(n, 20, 60), strike = random_floats(n, 20, 60);
  auto years = random_floats(n, 0.25f, 5);
  Buffer<float> d_spot(spot), d_strike(strike), d_years(years), d_call(n), d_put(n);
  bench.measure([&] { run(n, d_spot, d_strike, d_years, d_call, d_put); });

  auto cdf = [](double d) { return 0.5 * std::erfc(-d * std::sqrt(0.5)); };
  std::vector<float> call(n), put(n);
  for (int i = 0; i < n; i++) {
    double s = spot[i], t = years[i];
    double spread = VOLATILITY * std::sqrt(t), discounted = strike[i] * std::exp(-RATE * t);
    double d1 = std::log(s / discounted) / spread + spread / 2;
    double value = s * cdf(d1) - discounted * cdf(d1 - spread);
    call[i] = float(value);
    put[i] = float(value - s + discounted);
  }
  bench.check(d_call, call, 1e-4);
  bench.check(d_put, put, 1e-4);
  bench.work(20.0 * n, 0);
  return bench.report();
}
