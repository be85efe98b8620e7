// Loops that wait, in forms that no proof of progress may cover, and in every place that a thread can stop.
// The plain store that gives a slot back is a race on paper.
// always: fiber omp
// never: sanitize
#include "../check.h"

// The zero is known only at run time.
__global__ void add_of_zero(u32* flag, u32* out, u32 zero) {
  if (threadIdx.x == 255) atomicExch(flag, 3);
  if (threadIdx.x == 0) {
    while (atomicAdd(flag, zero) < 3) {}
    *out = 1;
  }
}

// The swap expects a word that it has just read, but not the one that it swaps.
__global__ void ticket_lock(u32* next_and_serving, u32* total) {
  for (;;) {
    u32 serving = atomicAdd(next_and_serving + 1, 0);
    if (atomicCAS(next_and_serving, serving, serving + 1) == serving) break;
  }
  __threadfence();
  *total += 1;
  __threadfence();
  atomicAdd(next_and_serving + 1, 1);
}

// The address changes on every trip, as in probing, but comes round again.
__global__ void ring(u32* slots, u32* out) {
  if (threadIdx.x % 32) return;
  u32 left = 40, sum = 0;
  for (int slot = 0; left > 0; slot = (slot + 1) % 8) {
    if (threadIdx.x == 0) {
      if (u32 item = atomicExch(slots + slot, 0)) sum += item, left--;
    } else if (atomicCAS(slots + slot, 0, left) == 0) {
      left--;
    }
  }
  if (threadIdx.x == 0) *out = sum;
}

// Slots are given back by a plain store.
__global__ void pool(u32* busy, u32* uses) {
  int i = threadIdx.x % 8;
  while (atomicExch(&busy[i], 1) != 0) i = (i + 1) % 8;
  atomicAdd(uses, 1);
  __threadfence();
  busy[i] = 0;
}

// A counter bounds the wait, but running out is a failure.
__global__ void time_limit(volatile u32* flag, u32* out) {
  if (threadIdx.x == 63) *flag = 1;
  if (threadIdx.x != 0) return;
  int tries = 0;
  while (!*flag && ++tries < 1000000) {}
  *out = *flag;
}

__global__ void volatile_asm(u32* flag, volatile u32* data, u32* out) {
  if (threadIdx.x == 63) {
    *data = 42;
    __threadfence();
    atomicExch(flag, 1);
  } else if (threadIdx.x == 0) {
    u32 seen;
    do asm volatile("ld.global.cg.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory"); while (!seen);
    __threadfence();
    *out = *data;
  }
}

// What is awaited comes to the loop's test only by way of memory.
__global__ void through_atomic(volatile u32* flag, u32* highest) {
  if (threadIdx.x == 63) *flag = 5;
  if (threadIdx.x == 0)
    while (*highest == 0) atomicMax(highest, *flag);
}

__global__ void through_address(volatile u32* flag, u32* seen) {
  if (threadIdx.x == 63) *flag = 1;
  if (threadIdx.x == 0)
    while (seen[1] == 0) seen[*flag] = 7;
}

__device__ u32 hash_of(const u32* words, u32 n) { return n ? mix(hash_of(words, n - 1), words[n - 1]) : 0; }
__global__ void through_call(volatile u32* flag, u32* seen, u32 n) {
  if (threadIdx.x == 63) *flag = 9;
  if (threadIdx.x != 0) return;
  do *seen = *flag;
  while (hash_of(seen, n) == mix(0, 0));
}

__global__ void sleeps(u32* flag, u32* out) {
  if (threadIdx.x == 63) atomicExch(flag, 2);
  if (threadIdx.x != 0) return;
  while (*flag == 0) __nanosleep(20);
  *out = *flag;
}

// Only a sync has these loops read again.
__global__ void watch_with_warp(u32* flag, u32* out) {
  if (threadIdx.x == 63) atomicExch(flag, 4);
  if (threadIdx.x >= 32) return;
  while (*flag == 0) __syncwarp();
  *out = *flag;
}

__global__ void watch_with_block(u32* flags, u32* out, u32 n) {
  if (threadIdx.x == 0) atomicExch(flags + blockIdx.x, 1);
  u32 missing;
  do {
    missing = 0;
    for (u32 i = threadIdx.x; i < n; i += blockDim.x) missing |= !flags[i];
  } while (__syncthreads_or(missing));
  if (threadIdx.x == 0) atomicAdd(out, 1);
}

// What thread 0 waits for happens on the next trip of a loop of barriers, and the others have votes to keep meanwhile.
__global__ void next_trip(u32* flag, u32* out, int trips) {
  u32 sum = 0;
  for (int i = 0; i < trips; i++) {
    if (threadIdx.x == 40) atomicExch(flag, i);
    sum += __syncthreads_count(threadIdx.x % 4 == 0);
    if (threadIdx.x == 0 && i + 1 < trips)
      while (atomicOr(flag, 0) <= i) {}
  }
  out[threadIdx.x] = sum;
}

// Values of every thread, and one of the whole block, live across a segment in which lanes wait in turn.
__global__ void in_turn(const u32* in, u32* out, int rounds) {
  __shared__ u32 turn, total;
  u32 mine = in[threadIdx.x];
  if (threadIdx.x == 0) total = 0;
  for (int round = 0; round < rounds; round++) {
    if (threadIdx.x == 0) turn = blockDim.x - 1;
    __syncthreads();
    while (atomicAdd(&turn, 0) != threadIdx.x) {}
    __threadfence_block();
    mine = mix(mine, total);
    total = mine;
    __threadfence_block();
    atomicSub(&turn, 1);
    mine += __shfl_xor_sync(FULL, mine, 1);
    __syncthreads();
  }
  out[threadIdx.x] = mine;
}

void check_in_turn() {
  const int N = 96, ROUNDS = 3;
  Vec<u32> in = randoms(N), want = in;
  u32 total = 0, *out = fresh(N);
  for (int round = 0; round < ROUNDS; round++) {
    for (int t = N; t--;) total = want[t] = mix(want[t], total);
    for (int t = 0; t < N; t += 2) want[t] = want[t + 1] += want[t];
  }
  in_turn<<<1, N>>>(upload(in), out, ROUNDS);
  expect("in_turn", out, want);
}

int main() {
  u32* out = zeros(64);
  add_of_zero<<<1, 256>>>(zeros(1), out, 0);
  expect("add_of_zero", out, {1});
  ticket_lock<<<2, 64>>>(zeros(2), out);
  expect("ticket_lock", out, {129});
  ring<<<1, 64>>>(zeros(8), out);
  expect("ring", out, {820});
  pool<<<1, 64>>>(zeros(8), out);
  expect("pool", out, {884});
  time_limit<<<1, 64>>>(zeros(1), out);
  expect("time_limit", out, {1});
  volatile_asm<<<1, 64>>>(zeros(1), zeros(1), out);
  expect("volatile_asm", out, {42});
  through_atomic<<<1, 64>>>(zeros(1), out = zeros(64));
  expect("through_atomic", out, {5});
  through_address<<<1, 64>>>(zeros(1), out);
  expect("through_address", out + 1, {7});
  through_call<<<1, 64>>>(zeros(1), out, 1);
  expect("through_call", out, {9});
  sleeps<<<1, 64>>>(zeros(1), out);
  expect("sleeps", out, {2});
  watch_with_warp<<<1, 64>>>(zeros(1), out);
  expect("watch_with_warp", out, {4});
  watch_with_block<<<10, 4>>>(zeros(10), out, 10);
  expect("watch_with_block", out, {14});
  next_trip<<<1, 64>>>(zeros(1), out, 5);
  expect("next_trip", out, Vec<u32>(64, 80));
  check_in_turn();
  return pass();
}
