// fmin and fmax give the other operand for any NaN, also a signalling one.
// always: aarch64
#include "../check.h"

template <class Real, class Bits> __global__ void extremes(const Bits* nans, Real number, Real* out) {
  Real nan = ((const Real*)nans)[threadIdx.x % 2];
  out += 4 * threadIdx.x;
  out[0] = fmin(nan, number), out[1] = fmin(number, nan), out[2] = fmax(nan, number), out[3] = fmax(number, nan);
}

template <class Real, class Bits> void check(Bits signalling, Bits quiet) {
  Real* out = fresh<Real>(4 * 33);
  extremes<<<1, 33>>>(upload(Vec<Bits>{signalling, quiet}), Real(-2), out);
  expect("extremes", out, Vec<Real>(4 * 33, -2));
}

int main() {
  check<float, u32>(0x7f800001, 0xffc00000);
  check<double, u64>(0xfff0000000000001, 0x7ff8000000000000);
  return pass();
}
