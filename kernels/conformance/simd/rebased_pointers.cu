// Device memory is one flat space, so where a pointer starts says nothing about the bytes that it reaches. Rows that
// move in chunks, and sums that each worker keeps apart, must stay right when another allocation leads to theirs.
#include "../check.h"

const int ROWS = 96, LENGTH = 40, PITCH = LENGTH + 1, BLOCK = 128, GRID = 64, CELLS = 2 * GRID;

// Each of these is a way from one allocation to another. `by` is the distance between them, in words.
struct ByOffset { const u32* base; long long by; __device__ u32 operator[](int i) const { return base[by + i]; } };
struct ByLoadedOffset { const u32* base; const long long* by; __device__ u32 operator[](int i) const { return base[by[i % 2] + i]; } };
struct ByLoadedPointer { u32* const* table; __device__ u32 operator[](int i) const { return table[i % 2][i]; } };
struct ByHalves { const unsigned short* base; const long long* by;
  __device__ u32 operator[](int i) const { const unsigned short* p = base + 2 * (by[i % 2] + i); return p[0] | p[1] << 16; } };

// Each trip reads what the one before it wrote, so a row becomes 0, 1, 2, ...
template <class Route> __device__ void count_up(u32* out, Route in, int length) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) * (length + 1);
  for (int k = 0; k < length; k++) out[row + k + 1] = in[row + k] + 1;
}
template <class Route> __global__ void rows_by(u32* out, Route in, int length) { count_up(out, in, length); }
__global__ void rows_by_offset(u32* out, const u32* base, long long by, int length) { count_up(out, base + by, length); }
__global__ void rows_by_data(u32* out, const u32* base, const long long* by, int length) { count_up(out, base + by[threadIdx.x], length); }
__global__ void rows_in_place(u32* __restrict__ out, const u32* __restrict__ in, int length) { count_up(out, in, length); }

// A thread must see its own additions. Only a few make any, so that the array is small enough to copy.
template <class Route> __device__ void add_then_read(u32* cells, Route route, u32* seen) {
  if (threadIdx.x > 1) return;
  int mine = blockIdx.x * 2 + threadIdx.x;
  for (int i = 0; i < seen[mine] % 4 + 1; i++) atomicAdd(&cells[mine], 0x50005);
  seen[mine] = route[mine];
}
template <class Route> __global__ void sums_by(u32* cells, Route route, u32* seen) { add_then_read(cells, route, seen); }
__global__ void sums_by_offset(u32* cells, const u32* base, long long by, u32* seen) { add_then_read(cells, base + by, seen); }
__global__ void sums_in_place(u32* __restrict__ cells, const u32* __restrict__ in, u32* seen) { add_then_read(cells, in, seen); }

// A store through another pointer wipes out the additions before it, and not those after it.
__global__ void add_store_add(u32* cells, u32* base, const long long* by) {
  if (threadIdx.x > 1) return;
  int mine = blockIdx.x * 2 + threadIdx.x;
  atomicAdd(&cells[mine], 100);
  base[by[threadIdx.x] + mine] = 7;
  atomicAdd(&cells[mine], 1);
}

// Sums of two types in one cell happen in order.
__global__ void add_two_ways(float* reals, u32* words, const u32* place) {
  if (threadIdx.x > 1) return;
  int mine = place[blockIdx.x * 2 + threadIdx.x];
  atomicAdd(&words[mine], 0x3f800000);
  atomicAdd(&reals[mine], 1.f);
  atomicAdd(&words[mine], 0x00800000);
}

// Calls `launch` with a zeroed array, an allocation of its own, and the distance from that to the array.
template <class Launch> void check_rows(const char* what, Launch launch) {
  u32 *data = zeros(ROWS * PITCH), *other = zeros(16);
  launch(data, other, ((long long)data - (long long)other) / 4);
  Vec<u32> want(ROWS * PITCH);
  for (size_t i = 0; i < want.size(); i++) want[i] = i % PITCH;
  expect(what, data, want);
}

template <class Launch> void check_sums(const char* what, Launch launch) {
  u32 *cells = zeros(CELLS), *other = zeros(16), *seen = zeros(CELLS);
  launch(cells, other, ((long long)cells - (long long)other) / 4, seen);
  expect(what, seen, Vec<u32>(CELLS, 0x50005));
  expect(what, cells, Vec<u32>(CELLS, 0x50005));
}

template <class MakeRoute> void check_both(const char* what, MakeRoute route) {
  check_rows(what, [&](u32* p, u32* other, long long by) { rows_by<<<3, ROWS / 3>>>(p, route(p, other, by), LENGTH); });
  check_sums(what, [&](u32* p, u32* other, long long by, u32* seen) { sums_by<<<GRID, BLOCK>>>(p, route(p, other, by), seen); });
}

long long* twice(long long by) { return upload(Vec<long long>(2, by)); }

int main() {
  check_rows("offset", [](u32* p, u32* other, long long by) { rows_by_offset<<<3, ROWS / 3>>>(p, other, by, LENGTH); });
  check_rows("moved by the host", [](u32* p, u32* other, long long by) { rows_by_offset<<<3, ROWS / 3>>>(p, p - 4096, 4096, LENGTH); });
  check_rows("each thread's offset", [](u32* p, u32* other, long long by) {
    // Only one lane reads the array that it writes. The others read a finished copy.
    Vec<u32> finished(ROWS * PITCH);
    for (size_t i = 0; i < finished.size(); i++) finished[i] = i % PITCH;
    Vec<long long> offsets(ROWS / 3, ((long long)upload(finished) - (long long)other) / 4);
    offsets[13] = by;
    rows_by_data<<<3, ROWS / 3>>>(p, other, upload(offsets), LENGTH);
  });
  check_rows("in place", [](u32* p, u32*, long long) { rows_in_place<<<3, ROWS / 3>>>(p, p, LENGTH); });
  check_sums("offset", [](u32* p, u32* other, long long by, u32* seen) { sums_by_offset<<<GRID, BLOCK>>>(p, other, by, seen); });
  check_sums("in place", [](u32* p, u32*, long long, u32* seen) { sums_in_place<<<GRID, BLOCK>>>(p, p, seen); });
  check_both("in a struct", [](u32*, u32* other, long long by) { return ByOffset{other, by}; });
  check_both("loaded offset", [](u32*, u32* other, long long by) { return ByLoadedOffset{other, twice(by)}; });
  check_both("loaded pointer", [](u32* p, u32*, long long) { return ByLoadedPointer{upload(Vec<u32*>(2, p))}; });
  check_both("halves", [](u32*, u32* other, long long by) { return ByHalves{(unsigned short*)other, twice(by)}; });

  u32 *cells = zeros(CELLS), *other = zeros(16);
  add_store_add<<<GRID, BLOCK>>>(cells, other, twice(((long long)cells - (long long)other) / 4));
  expect("add, store, add", cells, Vec<u32>(CELLS, 8));

  Vec<u32> places(CELLS);
  for (int i = 0; i < CELLS; i++) places[i] = CELLS - 1 - i;
  cells = zeros(CELLS);
  add_two_ways<<<GRID, BLOCK>>>((float*)cells, cells, upload(places));
  expect("two ways", cells, Vec<u32>(CELLS, 0x40800000));
  return pass();
}
