// Checks the inline functions against the C library's next wider ones. Usage: elementary STRIDE [NAME...].
// It tries every STRIDE-th float, as many pairs, a quarter as many doubles, and the special and hard
// arguments, and prints each function's largest error. Build with -DFUSED=0 or 1.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu2cpu/math/elementary.h"

namespace ours = __gpu2cpu;
using Exact = long double;

static double half_turn_sin(double x) {
  double turn = remainder(x, 2), folded = fmin(fabs(turn), 1 - fabs(turn));
  return copysign(sin(folded * M_PI), folded == 0 ? x : turn);
}
static double half_turn_cos(double x) { return sin((0.5 - fabs(remainder(x, 2))) * M_PI); }

// The primitives that the functions are made of, or hand their rare cases to.
#define UNARY(name, reference)                                                               \
  __GPU2CPU_PURE float __gpu2cpu_math_##name##_f32(float x) { return reference((double)x); } \
  __GPU2CPU_PURE double __gpu2cpu_math_##name##_f64(double x) { return reference(x); }
#define BINARY(name)                                                                           \
  __GPU2CPU_PURE float __gpu2cpu_math_##name##_f32(float x, float y) { return name##l(x, y); } \
  __GPU2CPU_PURE double __gpu2cpu_math_##name##_f64(double x, double y) { return name##l(x, y); }
UNARY(sin, sin)
UNARY(cos, cos)
UNARY(tan, tan)
UNARY(sinpi, half_turn_sin)
UNARY(cospi, half_turn_cos)
UNARY(expm1, expm1)
UNARY(log, log)
UNARY(log2, log2)
UNARY(log10, log10)
UNARY(log1p, log1p)
UNARY(cbrt, cbrt)
BINARY(pow)
BINARY(hypot)
BINARY(fmod)
BINARY(atan2)

__GPU2CPU_PURE float __gpu2cpu_math_muladd_f32(float x, float y, float z) {
  return FUSED ? fma(x, y, z) : x * y + z;
}
__GPU2CPU_PURE double __gpu2cpu_math_muladd_f64(double x, double y, double z) {
  return FUSED ? fma(x, y, z) : x * y + z;
}

// Neighbouring numbers have neighbouring ranks.
template <class Real>
static Exact rank_of(Real x) {
  return signbit(x) ? -(Exact)ours::bits_of(-x) : ours::bits_of(x);
}

// As CUDA counts, from the correctly rounded result.
template <class Real>
static bool within_ulps(Real got, Real want, double ulps) {
  if (isnan(got) || isnan(want)) return isnan(got) && isnan(want);
  return signbit(got) == signbit(want) && fabs(rank_of(got) - rank_of(want)) <= ulps;
}

template <int ulps, class Real>
static bool accurate(Real x, Real got, Exact want) {
  return within_ulps<Real>(got, want, isinf(x) || x == 0 ? 0 : ulps);
}

static bool accurate_as_fast_exp(float x, float got, Exact want) {
  return within_ulps<float>(got, want, fabsf(x) > 200 ? 0 : 2 + floor(1.173 * fabsf(x)));
}

static bool accurate_as_fast_trig(float x, float got, Exact want) {
  if (!isfinite(x)) return isnan(got);
  return fabsf(got) <= 1 && (fabsf(x) > 1000 || fabs(got - want) <= exp2(-21.41));
}

template <class Real, class Wider>
struct Unary {
  const char* name;
  Real (*tested)(Real);
  Wider (*reference)(Wider);
  bool (*accepts)(Real x, Real got, Exact want);
};

template <class Real, class Wider>
struct Binary {
  const char* name;
  Real (*tested)(Real, Real);
  Wider (*reference)(Wider, Wider);
  int ulps;
};

static double normal_distribution(double x) { return erfc(-x * M_SQRT1_2) / 2; }

// No bound is looser than CUDA's.
static const Unary<float, double> of_float[] = {
    {"expf", ours::exp, exp, accurate<1>},
    {"exp2f", ours::exp2, exp2, accurate<1>},
    {"exp10f", ours::exp10, exp10, accurate<2>},
    {"expm1f", ours::expm1, expm1, accurate<1>},
    {"logf", ours::log, log, accurate<1>},
    {"log2f", ours::log2, log2, accurate<1>},
    {"log10f", ours::log10, log10, accurate<2>},
    {"log1pf", ours::log1p, log1p, accurate<1>},
    {"cbrtf", ours::cbrt, cbrt, accurate<1>},
    {"tanhf", ours::tanh, tanh, accurate<2>},
    {"erff", ours::erf, erf, accurate<2>},
    {"erfcf", ours::erfc, erfc, accurate<1>},
    {"normcdff", ours::normcdf, normal_distribution, accurate<1>},
    {"sinf", ours::sin, sin, accurate<2>},
    {"cosf", ours::cos, cos, accurate<2>},
    {"tanf", ours::tan, tan, accurate<4>},
    {"sinpif", ours::sinpi, half_turn_sin, accurate<1>},
    {"cospif", ours::cospi, half_turn_cos, accurate<1>},
    {"asinf", ours::asin, asin, accurate<2>},
    {"acosf", ours::acos, acos, accurate<2>},
    {"atanf", ours::atan, atan, accurate<2>},
    {"__expf", ours::fast_exp, exp, accurate_as_fast_exp},
    {"__sinf", ours::fast_sin, sin, accurate_as_fast_trig},
    {"__cosf", ours::fast_cos, cos, accurate_as_fast_trig},
};

static const Unary<double, Exact> of_double[] = {
    {"exp", ours::exp, expl, accurate<1>},       {"exp2", ours::exp2, exp2l, accurate<1>},
    {"expm1", ours::expm1, expm1l, accurate<1>}, {"log", ours::log, logl, accurate<1>},
    {"log1p", ours::log1p, log1pl, accurate<1>}, {"tanh", ours::tanh, tanhl, accurate<1>},
    {"sin", ours::sin, sinl, accurate<2>},       {"cos", ours::cos, cosl, accurate<2>},
    {"asin", ours::asin, asinl, accurate<2>},    {"acos", ours::acos, acosl, accurate<2>},
    {"atan", ours::atan, atanl, accurate<2>},
};

static const Binary<float, double> of_floats[] = {
    {"powf", ours::pow, pow, 2},
    {"atan2f", ours::atan2, atan2, 3},
    {"hypotf", ours::hypot, hypot, 2},
    {"fmodf", ours::fmod, fmod, 0},
};

static const Binary<double, Exact> of_doubles[] = {
    {"atan2", ours::atan2, atan2l, 2},
    {"hypot", ours::hypot, hypotl, 2},
    {"fmod", ours::fmod, fmodl, 0},
};

static int failures;
static double largest_error;  // from the exact result, in ULP

template <class Real>
static void record(const char* name, bool accepted, Real x, Real y, Real got, Exact want) {
  if (!accepted && failures++ < 20) printf("%s(%a, %a) = %a, want %a\n", name, x, y, got, (Real)want);
  Real below = ours::from_bits(ours::bits_of(fabs((Real)want)) & ours::bits_of((Real)INFINITY));
  Real ulp = fmax(below / (1LL << ours::Format<Real>::fraction_bits), ours::Format<Real>::least);
  if (isfinite(got) && isfinite(below)) largest_error = fmax(largest_error, (double)(fabs(got - want) / ulp));
}

template <class Real, class Wider>
static void check(const Unary<Real, Wider>& f, Real x) {
  Real got = f.tested(x);
  Wider want = f.reference(x);
  record<Real>(f.name, f.accepts(x, got, want), x, 0, got, want);
}

template <class Real, class Wider>
static void check(const Binary<Real, Wider>& f, Real x, Real y) {
  Real got = f.tested(x, y);
  Wider want = f.reference(x, y);
  bool special = isinf(x) || isinf(y) || x == 0 || y == 0;
  record(f.name, within_ulps<Real>(got, want, special ? 0 : f.ulps), x, y, got, want);
}

static unsigned long long random_bits() {
  static unsigned long long state = 1;
  state ^= state << 13, state ^= state >> 7;
  return state ^= state << 17;
}

// A number between -1 and 1.
static double random_fraction() { return (long long)random_bits() * 0x1p-63; }

// Any number at all, or more often a moderate one, or one near 1.
template <class Real>
static Real random_number() {
  switch (random_bits() % 8) {
    case 0:
      return ours::from_bits((typename ours::Format<Real>::Bits)random_bits());
    case 1:
      return 1 + ldexp(random_fraction(), -(int)(random_bits() % 54));
    case 2:
    case 3:
      return ldexp(random_fraction(), (int)(random_bits() % 90) - 56);
    case 4:
      return ldexp(random_fraction(), random_bits() % 11);
    default:
      return 1.5 * random_fraction();
  }
}

template <class Real, class Visit>
static void each_special(Visit visit) {
  using Format = ours::Format<Real>;
  const Real specials[] = {0,
                           0.5,
                           1,
                           1.5,
                           2,
                           3,
                           4194303,
                           8388609,
                           1e15 + 1,
                           0x1p52 + 1,
                           INFINITY,
                           NAN,
                           Format::least,
                           Format::least_normal,
                           Format::greatest};
  for (Real x : specials) visit(x), visit(-x);
}

template <class Real, class Wider>
static void sweep(const Unary<Real, Wider>& f, unsigned stride) {
  for (unsigned long long bits = 0; bits >> 32 == 0; bits += stride)
    check<Real>(f, sizeof(Real) == sizeof(float) ? ours::from_bits((int)bits) : random_number<Real>());
  each_special<Real>([&](Real x) { check(f, x); });
  // Taking off quarter turns cancels most digits here.
  for (int n = 1; n < 700000; n += 1 + n * 1e-6 * stride / 4) check<Real>(f, n * M_PI_2l);
}

template <class Real, class Wider>
static void sweep(const Binary<Real, Wider>& f, unsigned stride) {
  for (unsigned long long bits = 0; bits >> 32 == 0; bits += 4 * stride) {
    Real x = random_number<Real>(), y = random_number<Real>();
    check(f, x, y);
    check<Real>(f, x, rint(20 * y));
    check<Real>(f, x * (random_bits() % 100), x);  // a remainder near 0
    check<Real>(f, fabs(x), 1.2 * ours::Format<Real>::bias * random_fraction() / log2(fabs(x)));  // any power
  }
  each_special<Real>([&](Real x) { each_special<Real>([&](Real y) { check(f, x, y); }); });
}

template <class Function, int count>
static void sweep_named(const Function (&functions)[count], unsigned stride, char** names) {
  for (const Function& f : functions) {
    bool named = !*names;
    for (char** name = names; *name; name++) named |= !strcmp(*name, f.name);
    if (!named) continue;
    largest_error = 0;
    sweep(f, stride);
    printf("%-8s %.3g\n", f.name, largest_error);
  }
}

static void check_exact(const char* name, double x, double got, double want) {
  if (got != want && failures++ < 20) printf("%s(%a) = %a, want exactly %a\n", name, x, got, want);
}

// Programs truncate these to integers.
static void check_whole_results() {
  for (int n = -149; n < 128; n++) {
    check_exact("exp2f", n, ours::exp2((float)n), ldexpf(1, n));
    check_exact("powf", n, ours::pow(2.f, (float)n), ldexpf(1, n));
    check_exact("log2f", ldexpf(1, n), ours::log2(ldexpf(1, n)), n);
  }
  for (int n = -1074; n < 1024; n++) check_exact("exp2", n, ours::exp2((double)n), ldexp(1, n));
  for (int n = 0; n <= 10; n++) {
    check_exact("exp10f", n, ours::exp10(n), pow(10, n));
    check_exact("log10f", pow(10, n), ours::log10(pow(10, n)), n);
  }
  for (double base = 2; base < 5000; base++) {
    for (double n = 0, power = 1; power < 0x1p24; n++, power *= base) {
      check_exact("powf", base, ours::pow((float)base, (float)n), power);
      if (n == 3) check_exact("cbrtf", power, ours::cbrt(power), base);
    }
  }
}

int main(int, char** argv) {
  unsigned stride = atoi(argv[1]);
  sweep_named(of_float, stride, argv + 2);
  sweep_named(of_double, 4 * stride, argv + 2);
  sweep_named(of_floats, stride, argv + 2);
  sweep_named(of_doubles, 4 * stride, argv + 2);
  check_whole_results();
  return failures != 0;
}
