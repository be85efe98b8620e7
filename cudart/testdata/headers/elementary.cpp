// Checks the inline single-precision functions against the C library's double ones, on every STRIDE-th float
// and on the special values. Usage: elementary STRIDE, where 1 is exhaustive. Build with -DFUSED=0 or 1.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu2cpu/math/elementary.h"

__GPU2CPU_PURE float __gpu2cpu_math_muladd_f32(float x, float y, float z) {
  return FUSED ? fmaf(x, y, z) : x * y + z;
}

__GPU2CPU_PURE float __gpu2cpu_math_sin_f32(float x) { return sinf(x); }
__GPU2CPU_PURE float __gpu2cpu_math_cos_f32(float x) { return cosf(x); }

namespace ours = __gpu2cpu;

// Neighbouring floats have neighbouring ranks.
static long long rank_of(float x) { return signbit(x) ? -(long long)ours::bits_of(-x) : ours::bits_of(x); }

static bool within_ulps(float got, float want, double ulps) {
  if (isnan(got) || isnan(want)) return isnan(got) && isnan(want);
  return signbit(got) == signbit(want) && llabs(rank_of(got) - rank_of(want)) <= ulps;
}

template <int ulps>
static bool accurate(float x, float got, double want) {
  return within_ulps(got, want, isinf(x) || x == 0 ? 0 : ulps);
}

static bool accurate_as_fast_exp(float x, float got, double want) {
  return within_ulps(got, want, fabsf(x) > 200 ? 0 : 2 + floor(1.173 * fabsf(x)));
}

static bool accurate_as_fast_trig(float x, float got, double want) {
  if (!isfinite(x)) return isnan(got);
  return fabsf(got) <= 1 && (fabsf(x) > 1000 || fabs(got - want) <= exp2(-21.41));
}

struct Function {
  const char* name;
  float (*tested)(float);
  double (*reference)(double);
  bool (*accepts)(float x, float got, double want);
};

// CUDA allows 2 ULP for all but logf and log2f.
static const Function functions[] = {
    {"expf", ours::exp, exp, accurate<1>},
    {"exp2f", ours::exp2, exp2, accurate<1>},
    {"exp10f", ours::exp10, exp10, accurate<2>},
    {"logf", ours::log, log, accurate<1>},
    {"log2f", ours::log2, log2, accurate<1>},
    {"log10f", ours::log10, log10, accurate<2>},
    {"tanhf", ours::tanh, tanh, accurate<2>},
    {"erff", ours::erf, erf, accurate<2>},
    {"sinf", ours::sin, sin, accurate<2>},
    {"cosf", ours::cos, cos, accurate<2>},
    {"__expf", ours::fast_exp, exp, accurate_as_fast_exp},
    {"__sinf", ours::fast_sin, sin, accurate_as_fast_trig},
    {"__cosf", ours::fast_cos, cos, accurate_as_fast_trig},
};

static int failures;

static void check(const Function& f, float x) {
  float got = f.tested(x);
  double want = f.reference(x);
  if (!f.accepts(x, got, want) && failures++ < 20) printf("%s(%a) = %a, want %a\n", f.name, x, got, want);
}

static void check_exact(const char* name, float x, float got, float want) {
  if (got != want && failures++ < 20) printf("%s(%a) = %a, want exactly %a\n", name, x, got, want);
}

int main(int, char** argv) {
  unsigned stride = atoi(argv[1]);
  for (const Function& f : functions) {
    for (unsigned long long bits = 0; bits >> 32 == 0; bits += stride) check(f, ours::from_bits((int)bits));
    const float specials[] = {0, 1, INFINITY, NAN, __FLT_DENORM_MIN__, __FLT_MIN__, __FLT_MAX__};
    for (float x : specials) check(f, x), check(f, -x);
  }
  // Programs truncate these to integers.
  for (int n = -149; n < 128; n++) {
    check_exact("exp2f", n, ours::exp2(n), ldexpf(1, n));
    check_exact("log2f", ldexpf(1, n), ours::log2(ldexpf(1, n)), n);
  }
  for (int n = 0; n <= 10; n++) {
    check_exact("exp10f", n, ours::exp10(n), pow(10, n));
    check_exact("log10f", pow(10, n), ours::log10(pow(10, n)), n);
  }
  return failures != 0;
}
