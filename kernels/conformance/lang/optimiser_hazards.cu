// What an optimiser for plain C++ would get wrong in CUDA stays right.
// That is: __restrict__ across barriers, two names for dynamic shared memory, __constant__ initial values,
// variables that only some lanes set, large shifts, and the last store of a thread that leaves a loop with
// barriers.
#include "../check.h"

const int THREADS = 64;

__device__ __noinline__ u32 pass_along(u32* __restrict__ cells) {
  cells[threadIdx.x] = 1;
  __syncthreads();
  cells[threadIdx.x ^ 1] = 2 + threadIdx.x;
  __syncthreads();
  return cells[threadIdx.x];
}

__global__ void restricted(u32* __restrict__ cells, u32* __restrict__ out) {
  u32 before = cells[0];
  __syncthreads();
  u32 passed = pass_along(cells);
  out[threadIdx.x] = before + passed + cells[0];
}

extern __shared__ u32 words[];
extern __shared__ int same_words[];

__global__ void two_names(u32* out) {
  words[threadIdx.x] = 5;
  int before = same_words[threadIdx.x];
  words[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = same_words[threadIdx.x] - before;
}

__constant__ u32 scale = 3;
static __constant__ u32 offsets[2] = {4, 5};

__global__ void constants(u32* out) { out[threadIdx.x] = scale * threadIdx.x + offsets[1]; }

__global__ void broadcast(u32* out, const u32* in) {
  u32 value;
  if (threadIdx.x % 32 == 0) value = in[threadIdx.x];
  out[threadIdx.x] = __shfl_sync(FULL, value, 0);
}

__global__ void leave_in_turn(u32* out, int rounds) {
  __shared__ u32 baton;
  u32 seen = 0;
  for (int round = 0; round < rounds; round++) {
    if (threadIdx.x == round) {
      out[round] = seen;
      baton = mix(seen, round);
      return;
    }
    __syncthreads();
    seen = baton;
    __syncthreads();
  }
  out[threadIdx.x] = ~seen;
}

__device__ u32 low_bits(int count) { return (1u << count) - 1; }

__global__ void shifts(u32* out) {
  out[threadIdx.x] =
      (low_bits(32) ^ low_bits(threadIdx.x)) + (0x80000000u >> threadIdx.x) + (-4096 >> threadIdx.x);
}

template <class F>
Vec<u32> each_thread(F value) {
  Vec<u32> values;
  for (u32 t = 0; t < THREADS; t++) values.push_back(value(t));
  return values;
}

int main() {
  u32* out = fresh(THREADS);
  restricted<<<1, THREADS>>>(zeros(THREADS), out);
  expect("restrict", out, each_thread([](u32 t) { return 2 + (t ^ 1) + 3; }));

  two_names<<<1, THREADS, THREADS * sizeof(u32)>>>(out);
  expect("two names", out, each_thread([](u32 t) { return t - 5; }));

  u32 changed[2] = {7, 9};
  OK(cudaMemcpyToSymbol(scale, changed, sizeof(u32)));
  OK(cudaMemcpyToSymbol(offsets, changed, sizeof changed));
  constants<<<1, THREADS>>>(out);
  expect("constants", out, each_thread([](u32 t) { return 7 * t + 9; }));

  Vec<u32> in = randoms(THREADS);
  broadcast<<<1, THREADS>>>(out, upload(in));
  expect("broadcast", out, each_thread([&](u32 t) { return in[t / 32 * 32]; }));

  shifts<<<1, THREADS>>>(out);
  expect("shifts", out,
         each_thread([](u32 t) { return u32((~0ull << t) + (0x80000000ull >> t) + (-4096ll >> t)); }));

  u32 baton = 0;
  leave_in_turn<<<1, THREADS>>>(out, 40);
  expect("leaving", out, each_thread([&](u32 t) {
           u32 seen = baton;
           if (t < 40) baton = mix(seen, t);
           return t < 40 ? seen : ~seen;
         }));
  return pass();
}
