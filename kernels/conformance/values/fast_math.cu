// Fast math flushes subnormal floats, and leaves doubles, halves and the host alone.
// flags: --use_fast_math
// always: x86-64-v2 aarch64
#include <cuda_fp16.h>

#include "../check.h"

const int THREADS = 32;

__device__ void use_floats(const float* in, float* out) {
  float least_normal = in[0], subnormal = in[1];
  out[0] = -least_normal * 0.25f;
  out[1] = subnormal * 1e30f;
  out[2] = subnormal > 0;
  out[3] = subnormal;  // a copy is not arithmetic
  out[4] = least_normal * 0.1;
  out[5] = __half2float(__ushort_as_half(in[2]));
}

__global__ void floats_only(const float* in, float* out) { use_floats(in, out + 6 * threadIdx.x); }

__global__ void with_doubles(const float* in, float* out, const double* wide_in, double* wide_out) {
  use_floats(in, out + 6 * threadIdx.x);
  double* o = wide_out + 4 * threadIdx.x;
  o[0] = wide_in[0] * 0.25, o[1] = wide_in[1] / 3.0, o[2] = wide_in[2] / 49.0, o[3] = wide_in[1] / wide_in[3];
}

// The doubles are only on the way from one float to another.
__global__ void through_doubles(const float* in, float* out) {
  double x = in[0];
  out[threadIdx.x] = x * 0x1p-900 * in[2] * 0x1p1000;
}

// The usual ways to these normal results lead through subnormal numbers.
__global__ void near_the_limits(const float* in, float* out) {
  float least = in[0], one = in[2], *o = out + 5 * threadIdx.x;
  o[0] = hypotf(0x3p125f * one, 0x4p125f * one), o[1] = hypotf(0x1.8p-63f * one, 0x1.4p-64f * one);
  o[2] = fmodf(0x1.ffcp9f * least, 0x1p9f * least), o[3] = asinhf(least * 1.25f);
  o[4] = __fadd_ru(0x1p10f * least, 0x1.00001p0f * least);
}

template <class T>
Vec<T> for_each_thread(Vec<T> values) {
  Vec<T> all;
  for (int t = 0; t < THREADS; t++) all.insert(all.end(), values.begin(), values.end());
  return all;
}

// Each 1 is lost beside the large first term, unless the sum is split.
__global__ void sum_in_order(const float* terms, int n, float* out) {
  if (threadIdx.x != 0) return;
  float sum = 0;
  for (int i = 0; i < n; i++) sum += terms[i];
  *out = sum;
}

int main() {
  Vec<float> terms(1000, 1.0f);
  terms[0] = 1e9f;
  float* total = fresh<float>(1);
  sum_in_order<<<1, 32>>>(upload(terms), terms.size(), total);
  expect("sum_in_order", total, {1e9f});

  float *in = upload<float>({0x1p-126f, 0x1p-130f, 1}), *out = fresh<float>(6 * THREADS);
  Vec<float> want = for_each_thread<float>({-0.f, 0, 0, 0x1p-130f, 0, 0x1p-24f});
  floats_only<<<1, THREADS>>>(in, out);
  expect("floats", out, want);

  double* wide_out = fresh<double>(4 * THREADS);
  with_doubles<<<1, THREADS>>>(in, out = fresh<float>(6 * THREADS), upload<double>({0x1p-1022, 5, 49, 3}),
                               wide_out);
  expect("floats beside doubles", out, want);
  expect("doubles", wide_out, for_each_thread<double>({0x1p-1024, 5 / 3.0, 1, 5 / 3.0}));

  through_doubles<<<1, THREADS>>>(in, out);
  expect("through doubles", out, for_each_thread<float>({0x1p-26f}));

  near_the_limits<<<1, THREADS>>>(in, out);
  expect("near the limits", out,
         for_each_thread<float>({0x5p125f, 0x1.ap-63f, 0x1.ff8p-118f, 0x1.4p-126f, 0x1.004002p-116f}));

  volatile float on_host = 0x1p-126f;
  REQUIRE(on_host * 0.25f > 0);
  return pass();
}
