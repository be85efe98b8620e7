// Checks the directed-rounding intrinsics against the CPU's own rounding modes. Usage: rounding TRIALS.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include <limits>
#include <random>

// The code under test runs in the default mode, which the compiler may assume.
#pragma STDC FENV_ACCESS OFF
#include "gpu2cpu/math/rounding.h"
#pragma STDC FENV_ACCESS ON

namespace ours = __gpu2cpu;

static std::mt19937_64 generator(1);
static int failures;

// Favours what is hard: the ends of the range, magnitudes near 1, and few or many set bits.
template <class Real>
static Real awkward() {
  using Limits = std::numeric_limits<Real>;
  const Real specials[] = {
      0, 1, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::min(), Limits::denorm_min()};
  const int centres[] = {
      0, 0, Limits::min_exponent, Limits::min_exponent / 2, Limits::max_exponent, Limits::max_exponent / 2};
  Real sign = generator() % 2 ? 1 : -1;
  if (generator() % 8 == 0) return sign * specials[generator() % 7];
  unsigned long long digits = generator() % 2 ? generator() : ~0ull << generator() % 64;
  int spread = generator() % 2 ? 2 : 2 * Limits::digits;
  return sign * ldexp((Real)digits, centres[generator() % 6] + int(generator() % (2 * spread)) - spread - 64);
}

template <class Real, class Reference>
static void check(const char* name, ours::Rounding mode, Real got, Reference reference, double x,
                  double y = 0, double z = 0) {
  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  volatile Real result = got;
  fesetround(modes[mode]);
  volatile Real want = reference();
  fesetround(FE_TONEAREST);
  if (ours::bits_of(result) == ours::bits_of(want) || (isnan(result) && isnan(want))) return;
  if (failures++ < 20) printf("%s(%a, %a, %a) in mode %d = %a, want %a\n", name, x, y, z, mode, result, want);
}

template <class Real, class Integer>
static void check_conversion(ours::Rounding mode) {
  volatile Integer n = (generator() % 4 ? generator() : ~0ull) >> generator() % 64
                                                                      << generator() % 2 * (generator() % 64);
  check("from_integer", mode, ours::from_integer<Real>(mode, n), [&] { return (Real)n; }, n);
}

template <class Real>
static void check_all(ours::Rounding mode) {
  volatile Real x = awkward<Real>(), y = awkward<Real>(), z = generator() % 4 ? awkward<Real>() : -x * y;
  check("add", mode, ours::add(mode, x, y), [&] { return x + y; }, x, y);
  check("multiply", mode, ours::multiply(mode, x, y), [&] { return x * y; }, x, y);
  check("quotient", mode, ours::quotient(mode, x, y), [&] { return x / y; }, x, y);
  check("square_root", mode, ours::square_root(mode, x), [&] { return sqrt(x); }, x);
  check("fused", mode, ours::fused(mode, x, y, z), [&] { return fma(x, y, z); }, x, y, z);
  volatile double wide = (double)x * y;
  check("narrow", mode, ours::narrow(mode, wide), [&] { return (float)wide; }, wide);
  check_conversion<Real, int>(mode);
  check_conversion<Real, unsigned>(mode);
  check_conversion<Real, long long>(mode);
  check_conversion<Real, unsigned long long>(mode);
}

int main(int, char** argv) {
  for (int i = atoi(argv[1]); i > 0; i--) {
    check_all<float>(ours::Rounding(i % 4));
    check_all<double>(ours::Rounding(i % 4));
  }
  return failures != 0;
}
