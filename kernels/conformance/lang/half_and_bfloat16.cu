// 16-bit floats round correctly in every conversion and operation, on the device and the host, and work in pairs,
// shuffles and atomics.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../check.h"

const int N = 4096, RESULTS = 10;
typedef unsigned short u16;

// Rounds to a format by scaling its last place to 1.
struct Format {
  int digits, min_exponent;
  double largest;
  double round(long double x, long double (*to_whole)(long double) = rintl) const {
    if (x == 0 || !isfinite(x)) return x;
    int last = std::max(ilogbl(x), min_exponent) - digits + 1;
    long double r = ldexpl(to_whole(ldexpl(x, -last)), last);
    return fabsl(r) <= largest ? r : copysign(fabsl(to_whole(copysignl(0.75, x))) ? INFINITY : largest, x);
  }
};

#define COMPUTE(H, word) \
  __host__ __device__ void compute(H a, H b, H c, float x, int n, float* out) { \
    H results[RESULTS] = {a + b, a * b, a / b, __hfma(a, b, c), __float2##word##_rz(x), __float2##word##_ru(x), \
                          __double2##word(x * (1 + 1e-12)), __int2##word##_rd(n), __hmax(a, b), \
                          __high2##word(__hsub2(make_##word##2(c, a), __##word##2##word##2(b)))}; \
    for (H r : results) *out++ = r; \
  }
COMPUTE(half, half)
COMPUTE(nv_bfloat16, bfloat16)

template <class H> __global__ void evaluate(const H* in, const float* xs, const int* ns, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  compute(in[i], in[N + i], in[2 * N + i], xs[i], ns[i], out + RESULTS * i);
}

template <class H> void check(Format f) {
  Vec<u16> bits = randoms<u16>(3 * N);
  Vec<H> in(3 * N);
  memcpy((void*)in.data(), bits.data(), 6 * N);
  Vec<float> xs(N), on_host(N * RESULTS);
  Vec<int> ns = randoms<int>(N);
  for (int i = 0; i < N; i++) xs[i] = ldexpf(ns[i] >> 19, i % 50 - 40), ns[i] >>= i % 24;  // many are ties
  float* out = fresh<float>(N * RESULTS);
  evaluate<<<N / 128, 128>>>(upload(in), upload(xs), upload(ns), out);
  Vec<float> on_device = download(out, N * RESULTS);
  for (int i = 0; i < N; i++) {
    compute(in[i], in[N + i], in[2 * N + i], xs[i], ns[i], &on_host[RESULTS * i]);
    long double a = (float)in[i], b = (float)in[N + i], c = (float)in[2 * N + i];
    // A term too small for a long double still breaks a tie.
    long double tiny = fabsl(c) < fabsl(a * b) * 1e-15L && c != 0 ? copysignl(a * b * 1e-15L, c) : c;
    double want[RESULTS] = {f.round(a + b), f.round(a * b), f.round(a / b), f.round(a * b + tiny), f.round(xs[i], truncl), f.round(xs[i], ceill),
                            f.round(xs[i] * (1 + 1e-12)), f.round(ns[i], floorl), (double)fmaxl(a, b), f.round(a - b)};
    for (int r = 0; r < RESULTS; r++)
      for (float got : {on_host[RESULTS * i + r], on_device[RESULTS * i + r]})
        if (got != want[r] && !(isnan(got) && isnan(want[r]))) FAIL("%d digits, result %d of case %d: got %a, want %a", f.digits, r, i, got, want[r]);
  }
}

__global__ void together(half* total, nv_bfloat162* totals, int* out) {
  half mine = threadIdx.x % 4;
  atomicAdd(total + 1, mine);
  atomicAdd(totals, __floats2bfloat162_rn(1, -2));
  half2 other = __shfl_xor_sync(FULL, half2(mine, hsqrt(mine * mine)), 1);
  out[threadIdx.x] = __half2int_rn(other.x + other.y) + 10 * (other > half2(1, 1)) + 100 * __hisinf(-hexp(half(20)));
}

int main() {
  check<half>({11, -14, 65504});
  check<nv_bfloat16>({8, -126, 0x1.fep127});
  half* total = zeros<half>(2);
  REQUIRE(float(static_cast<half>(nv_bfloat16(1.5f))) == 1.5f && float(nv_bfloat16(half(257.f))) == 256);
  nv_bfloat162* totals = zeros<nv_bfloat162>(1);
  int* out = fresh<int>(64);
  together<<<2, 64>>>(total, totals, out);
  expect("atomic half", total, Vec<half>{0, 192});
  expect("atomic pair", totals, Vec<nv_bfloat162>{__floats2bfloat162_rn(128, -256)});
  Vec<int> want;
  for (int i = 0; i < 16; i++) want.insert(want.end(), {-98, -100, -84, -86});
  expect("shuffled", out, want);
  return pass();
}
