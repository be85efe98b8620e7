// From sm_70 on, lanes meet at any two operations of one kind with one mask, however far apart in the code.
// The sanitizer reports a mask that names lanes which skip the operation and work on.
// never: sanitize
#include "../check.h"

// The mask is of the lanes that were active before the branch.
__global__ void mask_from_before(u32* odd, u32* even) {
  u32 lane = threadIdx.x, mask = __ballot_sync(FULL, true) & __activemask();
  if (lane % 2)
    odd[lane] = __shfl_xor_sync(mask, lane * 10, 1);
  else
    even[lane] = __shfl_xor_sync(mask, lane + 100, 1);
}

// The halves reach the full shuffle on different trips, and the half shuffle does not join them.
__global__ void different_trips(u32* out, int trips) {
  u32 lane = threadIdx.x, v = lane, half = lane < 16 ? 0x0000ffff : 0xffff0000;
  for (int k = 0; k < trips; k++) {
    v += __shfl_xor_sync(half, v, 1);
    if (k == lane / 16) out[lane] = __shfl_xor_sync(FULL, v, 16);
  }
}

// Lane 0's guarded shuffle meets the others' unguarded one. It comes to that one alone, once they have exited.
__global__ void guarded_meets_plain(u32* out) {
  u32 lane = threadIdx.x % 32, first = 0;
  if (lane == 0) first = __shfl_sync(FULL, 0u, 1);
  u32 own = __shfl_sync(FULL, 100 + threadIdx.x, lane);
  out[threadIdx.x] = lane == 0 ? first : own;
}

// Lane 0's sync waits for the writes of the others, which they make before a later sync or just before they exit.
template <bool SYNC_AGAIN> __global__ void gather(u32* out) {
  __shared__ u32 cells[32];
  u32 lane = threadIdx.x;
  if (lane == 0) {
    __syncwarp();
    u32 sum = 0;
    for (int i = 1; i < 32; i++) sum += cells[i];
    *out = sum;
  }
  cells[lane] = lane;
  if (SYNC_AGAIN) __syncwarp();
}

// Each kind has its own result, between barriers, in a block whose last warp is partial.
__global__ void every_kind(u32* out, u32 split) {
  u32 t = threadIdx.x, sum = 0;
  __syncthreads();
  for (u32 k = 0; k < 2; k++) {
    if (k != (t % 32 < split)) continue;
    sum += __ballot_sync(FULL, t % 3 == 0);
    sum += __match_any_sync(FULL, (u64)(t % 2) << 40);
    sum += __reduce_add_sync(FULL, t);
  }
  out[t] = sum + __syncthreads_count(true);
}

int main() {
  u32 *out = fresh(64), *other = fresh(32);
  mask_from_before<<<1, 32>>>(out, other);
  Vec<u32> odd = download(out, 32), even = download(other, 32), want;
  for (u32 lane = 0; lane < 32; lane += 2) REQUIRE(odd[lane + 1] == lane + 100 && even[lane] == (lane + 1) * 10);

  for (u32 lane = 0; lane < 32; lane++) want.push_back(((lane ^ 16) + (lane ^ 17)) * (lane < 16 ? 2 : 1));
  different_trips<<<1, 32>>>(out, 2);
  expect("different_trips", out, want);

  want.clear();
  for (u32 t = 0; t < 64; t++) want.push_back(100 + t + (t % 32 == 0));
  guarded_meets_plain<<<1, 64>>>(out);
  expect("guarded_meets_plain", out, want);

  gather<true><<<1, 32>>>(out);
  gather<false><<<1, 32>>>(out + 1);
  expect("gather", out, {496, 496});

  volatile u32 threads = 50;
  want.assign(threads, +threads);
  for (u32 t = 0; t < threads; t++)
    for (u32 u = t / 32 * 32; u < threads && u / 32 == t / 32; u++) want[t] += u + (((u % 3 == 0) + (u % 2 == t % 2)) << u % 32);
  every_kind<<<1, threads>>>(out, 5);
  expect("every_kind", out, want);
  return pass();
}
