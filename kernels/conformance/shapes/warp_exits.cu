// A warp's sync waits for the lanes that are on their way out, and so sees what they write.
#include "../check.h"

const int N = 64;

// One kernel for each way round, since either arm of the branch may come first.
template <bool UpperLeaves> __global__ void hand_over(u32* out) {
  __shared__ u32 s[N];
  int t = threadIdx.x;
  s[t] = 0;
  __syncthreads();
  if (UpperLeaves ? t % 32 >= 16 : t % 32 < 16) {
    atomicAdd(&s[t], t + 1);
    return;
  }
  __syncwarp();
  out[t / 32 * 16 + t % 16] = s[t ^ 16];
}

int main() {
  Vec<u32> upper, lower;
  for (int t = 0; t < N; t++) (t % 32 < 16 ? lower : upper).push_back(t + 1);
  u32* out = fresh(N / 2);
  hand_over<true><<<1, N>>>(out);
  expect("upper half leaves", out, upper);
  hand_over<false><<<1, N>>>(out);
  expect("lower half leaves", out, lower);
  return pass();
}
