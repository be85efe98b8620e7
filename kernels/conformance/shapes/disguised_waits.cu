// Loops that wait for another thread of the block, but look like ones that make progress on their own.
#include "../check.h"

const int N = 64;

// The retry expects what it saw only once the lock bit is clear.
__global__ void lock_bit(u32* word, volatile u32* count) {
  u32 expected = 0, seen;
  while ((seen = atomicCAS(word, expected, expected | 1)) != expected) expected = seen & ~1u;
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicAdd(word, 1);
}

// Only the ticket 0 will do, so taking more of them does not help.
__global__ void counting_lock(u32* lock, volatile u32* count) {
  while (atomicAdd(lock, 1) != 0) {}
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

// What the retry expects is loaded, but from somewhere else: the threads go last first.
__global__ void turns(u32* turn, const u32* places) {
  for (;;) {
    u32 mine = places[threadIdx.x];
    if (atomicCAS(turn, mine, mine + 1) == mine) break;
  }
}

// One lane watches the flag, and tells the rest of its warp through shared memory.
__global__ void relayed_flag(u32* flag, u32* out) {
  __shared__ u32 seen;
  if (threadIdx.x == N - 1) atomicExch(flag, 7);
  if (threadIdx.x >= 32) return;
  do {
    __syncwarp();
    if (threadIdx.x == 0) seen = atomicOr(flag, 0);
    __syncwarp();
  } while (!seen);
  out[threadIdx.x] = seen;
}

int main() {
  u32 *word = zeros(1), *count = zeros(1), *out = fresh(32);
  lock_bit<<<1, N>>>(word, count);
  expect("lock_bit", word, {2 * N});
  expect("lock_bit's count", count, {N});
  counting_lock<<<1, N>>>(zeros(1), count);
  expect("counting_lock", count, {2 * N});
  Vec<u32> places;
  for (int t = 0; t < N; t++) places.push_back(N - 1 - t);
  u32* turn = zeros(1);
  turns<<<1, N>>>(turn, upload(places));
  expect("turns", turn, {N});
  relayed_flag<<<1, N>>>(zeros(1), out);
  expect("relayed_flag", out, Vec<u32>(32, 7));
  return pass();
}
