// Calls that must resolve, to a result of the right type, on the device and on the host.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <memory>
#include <type_traits>

#define GIVES(Type, ...) static_assert(std::is_same<decltype(__VA_ARGS__), Type>::value, #__VA_ARGS__); (void)(__VA_ARGS__)

enum Unscoped { one = 1 };

__host__ __device__ void anywhere(int i, unsigned u, long l, float f, double d, half h, nv_bfloat16 b) {
  GIVES(float, sqrt(f) + std::exp(f) + std::tgamma(f) + pow(f, f) + std::fma(f, f, f) + abs(f) + std::abs(f));
  GIVES(float, rsqrt(f) + sinpi(f) + erfinv(f) + normcdf(f) + std::ldexp(f, i) + std::frexp(f, &i) + std::modf(f, &f));
  GIVES(double, sqrt(i) + std::tan(u) + std::erf(l) + std::atan2(i, f) + fmax(f, d) + std::pow(i, i) + rsqrt(i));
  GIVES(long, std::abs(l) + labs(l) + std::lround(f) + min(l, l));
  GIVES(bool, isnan(f) || std::isinf(d) || isfinite(d) || std::signbit(f));
  GIVES(unsigned, min(i, u) + max(u, i));
  GIVES(int, min(one, i) + max('a', short(2)) + abs(i));
  GIVES(float, min(f, f));
  GIVES(double, max(f, d));
  GIVES(const int&, std::min(i, i));
  GIVES(std::complex<float>, std::exp(std::complex<float>(f, f)) / std::conj(std::complex<float>(f, f)));
  GIVES(half, -h * h + half(i));
  GIVES(nv_bfloat162, make_bfloat162(b, b) * __float2bfloat162_rn(b));
  volatile half shared;
  shared = h;
  h = d, h = i, h = __half_raw(shared);
}

__global__ void on_device(int i, float f, double d) {
  using namespace std;
  anywhere(i, i, i, f, d, f, f);
  GIVES(float, sqrt(f) + exp10(f) + min(f, f) + floor(f) + j0(f));
  GIVES(double, log(i) + exp10(i) + pow(d, i) + abs(d));
  GIVES(int, __shfl_sync(~0u, 'a', 0) + __ldg(&i));
  GIVES(half, __shfl_down_sync(~0u, half(f), 1));
  dim3 shape = blockDim;
  uint3 index = threadIdx;
  assert(index.x < shape.x);
  std::printf("%d\n", warpSize);
  delete[] new float[i];
  new (std::memset(std::malloc(8), 0, 8)) int(i);
}

// Names that programs give their own functions and variables.
__device__ float norm(float3 v) { return v.x; }
__device__ float clamp(float x, float, float) { return x; }
__host__ __device__ float2 min(float2 a, float2) { return a; }
void launch(dim3 gridDim, dim3 blockDim) { anywhere(1, gridDim.x, blockDim.x, 1, 1, 1, 1); }
