// The math functions that the headers compose, in both precisions, against long double on the host.
#include <complex>

#include "../check.h"

typedef long double Long;
const Long ROOT2 = sqrtl(2);

// The x at which a rising function reaches y.
template <class F> Long solve(F f, Long y) {
  Long low = -40, high = 40;
  for (int i = 0; i < 110; i++) (f((low + high) / 2) < y ? low : high) = (low + high) / 2;
  return low;
}
Long inverse_erfc(Long y) { return solve([](Long x) { return -erfcl(x); }, -y); }
Long bessel_i(int order, Long x) {
  Long term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 200; k++) sum += term *= x * x / 4 / k / (k + order);
  return sum;
}
template <class R> __host__ __device__ R fraction_plus_exponent(R x) { int e; return x = frexp(x, &e), x + e; }
template <class R> __host__ __device__ R fraction_minus_whole(R x) { R w; return x = modf(x, &w), x - w; }
template <class R> __host__ __device__ R low_quotient(R x) { int q; return x = remquo(x, R(0.75), &q), x + q % 8; }
template <class R> __device__ R sine_times_cosine(R x) { R s, c; return sincospi(x, &s, &c), s * c; }
template <class R> __device__ R through_complex(R x) {
  std::complex<R> a(x, 2), b(3, 1);
  return std::abs(a * b / b);
}
#define EITHER(name, ...) (sizeof(x) == 4 ? name##f(__VA_ARGS__) : name(__VA_ARGS__))

// Device expression, reference, range of x, allowed ULP. t is x raised to a high power, to reach the tails.
#define FUNCTIONS(F) \
  F(erfinv(x), solve(erfl, x), -1, 1, 5) \
  F(erfcinv(x), inverse_erfc(x), 0, 2, 6) \
  F(erfcinv(t), inverse_erfc(t), 0.1, 1, 6) \
  F(normcdfinv(t), -ROOT2 * inverse_erfc(2 * t), 0.1, 1, 8) \
  F(normcdf(x), erfcl(-x / ROOT2) / 2, -12, 6, 5) \
  F(erfcx(x), erfcl(x) * expl(x * x), -8, 28, 4) \
  F(rcbrt(x), 1 / cbrtl(x), -100, 100, 1) \
  F(EITHER(rhypot, x, 3), 1 / hypotl(x, 3), -9, 9, 1) \
  F(EITHER(norm3d, t, t, 2 * t), sqrtl(6) * t, 0.1, 2, 2) \
  F(EITHER(rnorm4d, x, 1, 2, 2), 1 / hypotl(x, 3), -9, 9, 1) \
  F(cyl_bessel_i0(x), bessel_i(0, x), -40, 40, 6) \
  F(cyl_bessel_i1(x), bessel_i(1, x), -40, 40, 6) \
  F(jn(9, x) + 1, jnl(9, x) + 1, -20, 20, 8) \
  F(yn(5, x), ynl(5, x), 0.1, 5, 16) \
  F(sine_times_cosine(x), sinl(2 * M_PIl * x) / 2, -0.2, 0.2, 4) \
  F(pow(x, decltype(x)(3)), x * x * x, -9, 9, 2) \
  F(pow(decltype(x)(2), x), exp2l(x), -9, 9, 2) \
  F(std::pow(x, 2) + std::sqrt(int(x)) + std::erf(1), x * x + sqrtl(int(x)) + erfl(1), 0, 9, 2) \
  F(nextafter(x, decltype(x)(1)), nextafter(R(x), R(1)), -2, 2, 0) \
  F(ldexp(t, -40), ldexpl(t, -40), 0.1, 2, 0) \
  F(logb(t) + ilogb(t), 2 * logbl(t), 0.1, 2, 0) \
  F(fraction_plus_exponent(t), fraction_plus_exponent(R(t)), 0.1, 2, 0) \
  F(fraction_minus_whole(x), fraction_minus_whole(R(x)), -9, 9, 0) \
  F(low_quotient(x), low_quotient(R(x)), -90, 90, 0) \
  F(fdim(x, decltype(x)(1)), fdiml(x, 1), -2, 3, 0) \
  F(lrint(x) + 100 * llround(x), lrintl(x) + 100 * llroundl(x), -9, 9, 0) \
  F(max(x, 0.5f) + min(-1, 2u), fmaxl(x, 0.5) + 2, 0, 1, 0) \
  F(through_complex(x), hypotl(x, 2), -9, 9, 4)

struct Function { const char* name; double low, high; int ulps; };
#define DESCRIBE(device, host, low, high, ulps) {#device, low, high, ulps},
const Function functions[] = {FUNCTIONS(DESCRIBE)};
const int COUNT = sizeof(functions) / sizeof(Function), N = 128;

template <class R> __global__ void evaluate(const R* xs, const R* ts, R* out) {
  int i = threadIdx.x;
#define EVALUATE(device, ...) { R x = xs[i], t = ts[i]; (void)x, (void)t, out[i] = device, i += N; }
  FUNCTIONS(EVALUATE)
}

template <class R> void check() {
  Vec<R> xs, ts, want;
  for (const Function& f : functions)
    for (u32 r : randoms(N)) xs.push_back(f.low + (f.high - f.low) * (r + 0.5) / 4294967296.0), ts.push_back(pow(xs.back(), sizeof(R) == 4 ? 43 : 320));
#define REFER(device, host, ...) for (int n = 0; n < N; n++) { Long x = xs[want.size()], t = ts[want.size()]; (void)x, (void)t, want.push_back(host); }
  FUNCTIONS(REFER)
  R* out = fresh<R>(COUNT * N);
  evaluate<<<1, N>>>(upload(xs), upload(ts), out);
  Vec<R> got = download(out, COUNT * N);
  for (int i = 0; i < COUNT * N; i++) {
    R near = want[i];
    for (int step = 0; step < functions[i / N].ulps; step++) near = nextafter(near, got[i]);
    if (near != got[i]) FAIL("%s at %.17g, %zu bytes: got %.17g, want %.17g", functions[i / N].name, (double)xs[i], sizeof(R), (double)got[i], (double)want[i]);
  }
}

__global__ void special_values(double zero, double* out) {
  double inf = 1 / zero, nan = zero * inf, one = zero + 1;
  double values[] = {erfinv(one), -erfinv(-one), erfcinv(zero), -erfcinv(2 * one), -normcdfinv(zero), erfcx(-inf), rcbrt(zero),
                     norm3d(nan, inf, one), 1 / rhypot(inf, nan), rnorm3d(zero, zero, zero), 1 / normcdf(-inf), 1 / erfcx(inf),
                     cyl_bessel_i0(inf), -yn(3, zero), 1 / erfinv(zero), -logb(zero), pow(-inf, 0.5), 1 / jn(3, zero)};
  for (double value : values) *out++ = value;
  *out = isnan(erfinv(2 * one)) && isnan(erfcinv(-one)) && isnan(norm3d(nan, zero, zero)) && isnan(normcdf(nan)) && __saturatef(nan) == 0 ? inf : 0;
}

int main() {
  check<float>();
  check<double>();
  double* out = fresh<double>(19);
  special_values<<<1, 1>>>(0, out);
  expect("infinities", out, Vec<double>(19, INFINITY));
  REQUIRE(rsqrtf(4) == 0.5f && sinpi(-0.5) == -1 && cospif(1.5f) == 0 && normcdfinv(0.5) == 0);  // on the host too
  return pass();
}
