// Published code counts on a warp running in step, with no volatile and no __syncwarp. On paper these are races.
// never: sanitize
// always: x86-64-v2 fiber debug
#include "../check.h"

// A reduction drops its barriers once one warp is left.
template <int OFFSET> __device__ void reduce(double* cells, double* out) {
  if (OFFSET > 16) __syncthreads();
  if (threadIdx.x >= OFFSET) return;
  cells[threadIdx.x] += cells[threadIdx.x + OFFSET];
  reduce<OFFSET / 2>(cells, out);
}
template <> __device__ void reduce<0>(double* cells, double* out) { out[blockIdx.x] = cells[0]; }

__global__ void total(const double* in, double* out) {
  __shared__ double cells[128];
  cells[threadIdx.x] = in[blockIdx.x * 128 + threadIdx.x];
  reduce<64>(cells, out);
}

// In any shape of block, so a warp may span rows.
__global__ void rotate(u32* out) {
  __shared__ u32 cells[64];
  u32 t = threadIdx.y * blockDim.x + threadIdx.x;
  cells[t] = t;
  out[t] = cells[t / 32 * 32 + (t + 20) % 32];
}

// In global memory, each lane reads its neighbour's element before any writes its own.
struct Array {
  u32* data;
};
__global__ void shift(Array a) {
  u32 t = threadIdx.x;
  a.data[t] = a.data[t / 32 * 32 + (t + 31) % 32];
}

// One access in a loop: on each trip, every lane adds to a different cell.
__global__ void pass_round(u32* cells, int trips) {
  for (int j = 0; j < trips; j++) cells[(threadIdx.x + j) % 32] += cells[32 + j] * threadIdx.x;
}

// Each lane walks its own list of cells, which the others have just written and will write again.
__global__ void own_lists(const u32* starts, const u32* lists, u32* cells) {
  u32 t = threadIdx.x, sum = 0;
  cells[t] = t;
  for (u32 e = starts[t]; e < starts[t + 1]; e++) sum += cells[lists[e]];
  cells[t] = sum;
}

// Nothing is read, but the later store must win.
__global__ void one_hot(u32* row, u32 label) {
  row[threadIdx.x] = 0;
  if (threadIdx.x == 0) row[label] = 1;
}

// The lanes update one counter together, so it counts once.
__global__ void one_counter(u32* counters) { counters[threadIdx.x / 32] += 1; }

// A barrier stands between the accesses in the text, but not on the path that is taken.
__global__ void barrier_skipped(u32* out, bool syncs) {
  __shared__ u32 cells[32];
  cells[threadIdx.x] = 100 + threadIdx.x;
  if (syncs) __syncthreads();
  out[threadIdx.x] = cells[(threadIdx.x + 20) % 32];
}

__global__ void barrier_behind(u32* cells, int trips) {
#pragma unroll 1
  for (int i = 0; i < trips; i++) {
    u32 next = cells[(threadIdx.x + 1) % 32];
    __syncthreads();
    cells[threadIdx.x] = next;
  }
}

// Long runs of tickets end at different times, and the warp is whole again after them.
__global__ void after_tickets(u32* counter, u32* out, u32 n) {
  while (atomicAdd(counter, 1) < n) {}
  out[threadIdx.x] = __activemask();
}

int main() {
  double* sums = fresh<double>(3);
  total<<<3, 128>>>(upload(Vec<double>(3 * 128, 1.0)), sums);
  expect("total", sums, Vec<double>(3, 128));

  u32* out = fresh(64);
  Vec<u32> want, ids;
  for (u32 t = 0; t < 64; t++) ids.push_back(t), want.push_back(t / 32 * 32 + (t + 20) % 32);
  rotate<<<1, dim3(16, 4)>>>(out);
  expect("rotate in 16 x 4", out, want);
  for (volatile u32 width = 2; width <= 64; width = width * 2) {
    out = fresh(64);
    rotate<<<1, dim3(width, 64 / width)>>>(out);
    expect("rotate", out, want);
  }

  for (u32 t = 0; t < 64; t++) want[t] = t / 32 * 32 + (t + 31) % 32;
  out = upload(ids);
  shift<<<1, 64>>>({out});
  expect("shift", out, want);

  want = ids;
  for (u32 j = 0; j < 20; j++)
    for (u32 t = 0; t < 32; t++) want[(t + j) % 32] += ids[32 + j] * t;
  out = upload(ids);
  pass_round<<<1, 32>>>(out, 20);
  expect("pass_round", out, want);

  Vec<u32> starts{0}, lists = randoms(32 * 7, 32), sums_of_lists(32);
  for (u32 length : randoms(32, 8)) starts.push_back(starts.back() + length);
  for (u32 t = 0; t < 32; t++)
    for (u32 e = starts[t]; e < starts[t + 1]; e++) sums_of_lists[t] += lists[e];
  out = fresh(32);
  own_lists<<<1, 32>>>(upload(starts), upload(lists), out);
  expect("own_lists", out, sums_of_lists);

  want.assign(32, 0), want[20] = 1;
  one_hot<<<1, 32>>>(out = fresh(32), 20);
  expect("one_hot", out, want);

  out = zeros(32);
  one_counter<<<1, 64>>>(out);
  expect("one_counter", out, {1, 1});

  for (u32 t = 0; t < 32; t++) want[t] = 100 + (t + 20) % 32;
  barrier_skipped<<<1, 32>>>(out = fresh(32), false);
  expect("barrier_skipped", out, want);
  for (u32& cell : want) cell -= 100;
  barrier_behind<<<1, 32>>>(out = upload(ids), 20);
  expect("barrier_behind", out, want);

  after_tickets<<<1, 32>>>(zeros(1), out, 4095 * 32 + 16);
  expect("after_tickets", out, Vec<u32>(32, FULL));
  return pass();
}
