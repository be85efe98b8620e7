// A block that is one thread wider than some whole vectors stores narrowed values. That lane must leave its
// always: clang-22
// neighbour alone.
#include "../check.h"

template <class Narrow, class Wide>
__global__ void narrow(const Wide* in, Narrow* out, int rounds) {
  Wide sum = 0;
  for (int r = 0; r < rounds; r++) out[r * 40 + threadIdx.x] = sum += in[r * 40 + threadIdx.x];
}

template <class Narrow, class Wide>
void check(const char* name) {
  constexpr int kThreads = 33, kRounds = 2;
  const Vec<Wide> in(40 * kRounds, Wide(0x0102030405060708));
  Vec<Narrow> want(in.size(), 7);
  Narrow* out = upload(want);
  for (int r = 0; r < kRounds; r++)
    for (int t = 0; t < kThreads; t++) want[r * 40 + t] = in[0] * (r + 1);
  narrow<<<1, kThreads>>>(upload(in), out, kRounds);
  expect(name, out, want);
}

int main() {
  check<unsigned char, u32>("bytes");
  check<unsigned short, u32>("halves");
  check<u32, unsigned long long>("words");
  return pass();
}
