// Kernels whose accesses are put off or brought forward: sums that each worker keeps apart, rows that move in chunks,
// and grid-stride loops that run a trip at a time. Each gets arrays that are apart, and then one array by every route.
#include <cooperative_groups.h>

#include "../check.h"

const int BLOCK = 128, GRID = 96, THREADS = BLOCK * GRID, BINS = 37;

struct Wrapped { u32* p; int unused; };
__device__ u32* planted;
__device__ u32 variable[THREADS];

// These reach an array without the help of a pointer parameter, or by one that is past its start.
struct ByStruct { Wrapped w; __device__ u32* get() const { return w.p; } };
struct ByNumber { u64 address; __device__ u32* get() const { return (u32*)address; } };
struct ByPlanted { __device__ u32* get() const { return planted; } };
struct ByVariable { __device__ u32* get() const { return variable; } };
template <class Route> __device__ u32* reach(const Route& route) { return route.get(); }
__device__ u32* reach(u32* p) { return p; }

template <class T> __global__ void histogram(T* bins, const u32* keys, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[keys[i] % BINS], T(keys[i] & 3));
}

template <class T> void check_histogram(int n) {
  Vec<u32> keys = randoms(n);
  Vec<T> want = randoms<T>(BINS, 100);
  T* bins = upload(want);
  for (int launch = 0; launch < 2; launch++) {
    histogram<<<GRID, BLOCK>>>(bins, upload(keys), n);
    for (u32 key : keys) want[key % BINS] += T(key & 3);
  }
  expect("histogram", bins, want);
}

// A thread must see its own additions. Only a few make any, so that the array is small enough to copy.
template <class Route> __global__ void add_then_read(u32* cells, Route route, u32* seen) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t % BLOCK > 1) return;
  int mine = t / BLOCK * 2 + t % BLOCK;
  for (int i = 0; i < seen[mine] % 4 + 1; i++) atomicAdd(&cells[mine], 5);
  seen[mine] = reach(route)[mine];
}

template <class Route> void check_sums(const char* what, u32* cells, Route route) {
  OK(cudaMemset(cells, 0, 2 * GRID * sizeof(u32)));
  u32* seen = zeros(2 * GRID);
  add_then_read<<<GRID, BLOCK>>>(cells, route, seen);
  expect(what, seen, Vec<u32>(2 * GRID, 5));
  expect(what, cells, Vec<u32>(2 * GRID, 5));
}

// The version for blocks of 128 has no barrier left, yet runs as a cooperative launch.
__global__ void count_cooperatively(u32* bins) {
  if (blockDim.x == 1) cooperative_groups::this_grid().sync();
  for (int i = 0; i < gridDim.x * 8; i++) atomicAdd(&bins[mix(threadIdx.x, i) % BINS], 1);
}

void check_cooperative_sums() {
  const int blocks = 4;
  u32* bins = zeros(BINS);
  void* args[] = {&bins};
  count_cooperatively<<<blocks, BLOCK>>>(bins);
  OK(cudaLaunchCooperativeKernel((void*)count_cooperatively, blocks, BLOCK, args));
  Vec<u32> want(BINS);
  for (int t = 0; t < BLOCK; t++)
    for (int i = 0; i < blocks * 8; i++) want[mix(t, i) % BINS] += 2 * blocks;
  expect("cooperative sums", bins, want);
}

const int ROWS = 150, LENGTH = 29, PITCH = 32;

// If the arrays are one, each trip reads what the one before it wrote.
template <class Route> __global__ void smear(u32* to, Route from, int length, int pitch) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= ROWS) return;
  for (int k = 0; k < length; k++) to[row * pitch + k + 1] = reach(from)[row * pitch + k] * 3 + k;
}

template <class Route> void check_rows(const char* what, u32* to, Route route, u32* from) {
  Vec<u32> source = randoms(ROWS * PITCH);
  OK(cudaMemcpy(from, source.data(), source.size() * sizeof(u32), cudaMemcpyHostToDevice));
  Vec<u32> want = download(to, ROWS * PITCH - 1);
  bool apart = to != from && to != from + 1;
  u32* written = apart ? want.data() : source.data() + (to - from);
  for (int row = 0; row < ROWS; row++)
    for (int k = 0; k < LENGTH; k++) written[row * PITCH + k + 1] = source[row * PITCH + k] * 3 + k;
  smear<<<3, 64>>>(to, route, LENGTH, PITCH);
  expect(what, to, Vec<u32>(written, written + want.size()));
}

template <class Route> void check_both(const char* what, u32* array, Route route) {
  check_sums(what, array, route);
  check_rows(what, array, route, array);
}

// Each thread keeps running totals of odd and even values in shared memory from one trip to the next.
__global__ void running_totals(const u32* in, u32* out, int n) {
  __shared__ u32 totals[2][BLOCK];
  int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride) {
    if (i < stride) totals[0][threadIdx.x] = totals[1][threadIdx.x] = 0;
    out[i] = totals[in[i] & 1][threadIdx.x] += in[i];
  }
}

void check_running_totals() {
  Vec<u32> in = randoms(3 * THREADS + 77), totals(2 * THREADS), want;
  u32* out = fresh(in.size());
  running_totals<<<GRID, BLOCK>>>(upload(in), out, in.size());
  for (size_t i = 0; i < in.size(); i++) want.push_back(totals[i % THREADS * 2 + in[i] % 2] += in[i]);
  expect("running totals", out, want);
}

int main() {
  check_histogram<u32>(5 * THREADS + 3);
  check_histogram<u64>(THREADS - 1);
  check_histogram<float>(2 * THREADS);
  check_histogram<double>(3 * THREADS - 50);
  check_running_totals();
  check_cooperative_sums();

  u32 *array = fresh(ROWS * PITCH), *small = fresh(2 * GRID), *symbol;
  check_rows("apart", fresh(ROWS * PITCH), array, array);
  check_rows("slices", array + 1, array, array);
  check_sums("twice, small", small, small);
  check_both("twice", array, array);
  check_both("in a struct", array, ByStruct{{array, 0}});
  check_both("as a number", array, ByNumber{(u64)array});
  OK(cudaMemcpyToSymbol(planted, &array, sizeof array));
  check_both("in a variable", array, ByPlanted{});
  OK(cudaGetSymbolAddress((void**)&symbol, variable));
  check_both("a variable", symbol, ByVariable{});
  return pass();
}
