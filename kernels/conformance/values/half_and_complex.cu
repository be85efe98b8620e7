// The math functions of half and bfloat16 are correctly rounded for every argument, their NaN is the
// canonical one, and complex arithmetic keeps its range and its infinities.
#include <cuComplex.h>
#include <cuda_bf16.h>

#include <complex>

#include "../check.h"

const int PATTERNS = 1 << 16, FUNCTIONS = 9;

template <class T>
__global__ void apply(T* out) {
  unsigned short bits = blockIdx.x * blockDim.x + threadIdx.x;
  T x, *o = out + FUNCTIONS * bits;
  memcpy(&x, &bits, sizeof x);
  o[0] = hexp(x), o[1] = hexp2(x), o[2] = hexp10(x), o[3] = hlog(x), o[4] = hlog2(x), o[5] = hlog10(x);
  o[6] = hsin(x), o[7] = hcos(x), o[8] = hrsqrt(x);
}

template <class T>
void check_functions(const char* name) {
  T* out = fresh<T>(FUNCTIONS * PATTERNS);
  apply<<<PATTERNS / 256, 256>>>(out);
  Vec<T> want;
  for (int bits = 0; bits < PATTERNS; bits++) {
    T narrow;
    memcpy(&narrow, &bits, sizeof narrow);
    double x = float(narrow);
    for (double y : {exp(x), exp2(x), pow(10, x), log(x), log2(x), log10(x), sin(x), cos(x), 1 / sqrt(x)})
      want.push_back(T(y));
  }
  expect(name, out, want);
}

__global__ void special_halves(const __half* in, unsigned short* out) {
  __half nan = in[0], one = in[1], large = in[2];
  int n = 0;
  for (__half h : {__hmax_nan(one, nan), __hmin(nan, nan), __hfma_relu(nan, one, one), nan + one})
    out[n++] = __half_as_ushort(h);
  out[n++] = __half2short_rz(large);
  out[n++] = __half2uchar_rz(large);
}

using Complex = std::complex<float>;

__global__ void complex_edges(const Complex* in, Complex* out) {
  Complex large = in[0], four = in[1], endless = in[2], zero = in[3];
  cuComplex q = cuCdivf(make_cuComplex(large.real(), large.imag()), make_cuComplex(four.real(), four.imag()));
  out[0] = {q.x, q.y};
  out[1] = large / four, out[2] = endless * four, out[3] = endless / four, out[4] = four / endless;
  out[5] = four / zero;
}

int main() {
  check_functions<__half>("half");
  check_functions<__nv_bfloat16>("bfloat16");

  unsigned short* bits = fresh<unsigned short>(6);
  special_halves<<<1, 1>>>(upload<__half>({__ushort_as_half(0xfe01), 1.f, 60000.f}), bits);
  expect("special halves", bits, {0x7fff, 0x7fff, 0x7fff, 0x7fff, SHRT_MAX, UCHAR_MAX});

  Complex *out = fresh<Complex>(6), infinite{INFINITY, INFINITY};
  complex_edges<<<1, 1>>>(upload<Complex>({{3e38f, 3e38f}, {4, 4}, {INFINITY, NAN}, 0}), out);
  expect("complex", out, {3e38f / 4, 3e38f / 4, infinite, {INFINITY, -INFINITY}, 0, infinite});
  return pass();
}
