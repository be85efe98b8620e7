// The stable merge of two sorted key columns, with the source row of each key, as in a database's merge join.
// Binary searches split the output among blocks, then threads. Bound by data-dependent loads and bandwidth.
#include "bench.h"
#define BLOCK 128
#define ITEMS 7
#define TILE (BLOCK * ITEMS)
// split() is how many of the first `diagonal` merged keys come from a. The rows of b are numbered from na.

#if defined(BENCH_CUDA)
__device__ int split(const int* a, int na, const int* b, int nb, int diagonal) {
  int lo = max(0, diagonal - nb), hi = min(diagonal, na);
  while (lo < hi) {
    int mid = (lo + hi) >> 1;
    if (a[mid] <= b[diagonal - 1 - mid]) lo = mid + 1;
    else hi = mid;
  }
  return lo;
}

__global__ void find_splits(int na, int nb, int tiles, const int* __restrict__ a, const int* __restrict__ b,
                            int* __restrict__ splits) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= tiles) splits[i] = split(a, na, b, nb, min(i * TILE, na + nb));
}

__global__ void merge_path(int na, int nb, const int* __restrict__ a, const int* __restrict__ b,
                           const int* __restrict__ splits, int* __restrict__ keys, int* __restrict__ rows) {
  __shared__ int staged[TILE], from[TILE];
  int tid = threadIdx.x, first = blockIdx.x * TILE, count = min(TILE, na + nb - first);
  int a0 = splits[blockIdx.x], b0 = first - a0, left = splits[blockIdx.x + 1] - a0;
  for (int k = tid; k < count; k += BLOCK) staged[k] = k < left ? a[a0 + k] : b[b0 + k - left];
  __syncthreads();

  int diagonal = min(tid * ITEMS, count);
  int i = split(staged, left, staged + left, count - left, diagonal), j = left + diagonal - i;
#pragma unroll
  for (int k = 0; k < ITEMS; k++) {
    bool take_a = j >= count || (i < left && staged[i] <= staged[j]);
    from[tid * ITEMS + k] = take_a ? i++ : j++;
  }
  __syncthreads();

  for (int k = tid; k < count; k += BLOCK) {
    int s = from[k];
    keys[first + k] = staged[s];
    rows[first + k] = s < left ? a0 + s : na + b0 + s - left;
  }
}

void run(int na, int nb, const int* a, const int* b, int* splits, int* keys, int* rows) {
  int tiles = ceil_div(na + nb, TILE);
  find_splits<<<ceil_div(tiles + 1, BLOCK), BLOCK>>>(na, nb, tiles, a, b, splits);
  merge_path<<<tiles, BLOCK>>>(na, nb, a, b, splits, keys, rows);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
int split(global const int* a, int na, global const int* b, int nb, int diagonal) {
  int lo = max(0, diagonal - nb), hi = min(diagonal, na);
  while (lo < hi) {
    int mid = (lo + hi) >> 1;
    if (a[mid] <= b[diagonal - 1 - mid]) lo = mid + 1;
    else hi = mid;
  }
  return lo;
}

int split_local(local const int* a, int na, local const int* b, int nb, int diagonal) {
  int lo = max(0, diagonal - nb), hi = min(diagonal, na);
  while (lo < hi) {
    int mid = (lo + hi) >> 1;
    if (a[mid] <= b[diagonal - 1 - mid]) lo = mid + 1;
    else hi = mid;
  }
  return lo;
}

KERNEL find_splits(int na, int nb, int tiles, global const int* restrict a, global const int* restrict b,
                   global int* restrict splits) {
  int i = get_global_id(0);
  if (i <= tiles) splits[i] = split(a, na, b, nb, min(i * TILE, na + nb));
}

KERNEL merge_path(int na, int nb, global const int* restrict a, global const int* restrict b,
                  global const int* restrict splits, global int* restrict keys, global int* restrict rows) {
  local int staged[TILE], from[TILE];
  int tid = get_local_id(0), first = get_group_id(0) * TILE, count = min(TILE, na + nb - first);
  int a0 = splits[get_group_id(0)], b0 = first - a0, left = splits[get_group_id(0) + 1] - a0;
  for (int k = tid; k < count; k += BLOCK) staged[k] = k < left ? a[a0 + k] : b[b0 + k - left];
  syncthreads();

  int diagonal = min(tid * ITEMS, count);
  int i = split_local(staged, left, staged + left, count - left, diagonal), j = left + diagonal - i;
    UNROLL
  for (int k = 0; k < ITEMS; k++) {
    bool take_a = j >= count || (i < left && staged[i] <= staged[j]);
    from[tid * ITEMS + k] = take_a ? i++ : j++;
  }
  syncthreads();

  for (int k = tid; k < count; k += BLOCK) {
    int s = from[k];
    keys[first + k] = staged[s];
    rows[first + k] = s < left ? a0 + s : na + b0 + s - left;
  }
});

void run(int na, int nb, cl_mem a, cl_mem b, cl_mem splits, cl_mem keys, cl_mem rows) {
  static Kernel find_splits(source, "find_splits", BLOCK), merge_path(source, "merge_path", BLOCK);
  int tiles = ceil_div(na + nb, TILE);
  find_splits(ceil_div(tiles + 1, BLOCK), na, nb, tiles, a, b, splits);
  merge_path(tiles, na, nb, a, b, splits, keys, rows);
}

#else
int split(const int* a, int na, const int* b, int nb, int diagonal) {
  int lo = std::max(0, diagonal - nb), hi = std::min(diagonal, na);
  while (lo < hi) {
    int mid = (lo + hi) >> 1;
    if (a[mid] <= b[diagonal - 1 - mid]) lo = mid + 1;
    else hi = mid;
  }
  return lo;
}

void run(int na, int nb, const int* a, const int* b, int* splits, int* keys, int* rows) {
  const int piece = 4000, ways = 4;  // Several branch-free merges at once hide each other's latency.
#pragma omp parallel for
  for (int first = 0; first < na + nb; first += piece * ways) {
    int at[ways];
    for (int w = 0; w < ways; w++) at[w] = split(a, na, b, nb, std::min(first + w * piece, na + nb));
    for (int step = 0; step < piece; step++)
#pragma unroll
      for (int w = 0; w < ways; w++) {
        const int k = first + w * piece + step, i = at[w], j = k - i;
        if (k >= na + nb) continue;
        const int64_t x = i < na ? a[i] : INT64_MAX, y = j < nb ? b[j] : INT64_MAX;
        const int take_a = x <= y;
        keys[k] = int(std::min(x, y));
        rows[k] = na + j + (-take_a & (i - na - j));
        at[w] += take_a;
      }
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int na = bench.size(2400000, 3000), nb = bench.size(1600000, 2000), n = na + nb;
  auto a = random_ints<int>(na, 0, 8), b = random_ints<int>(nb, 0, 12);
  std::partial_sum(a.begin(), a.end(), a.begin());
  std::partial_sum(b.begin(), b.end(), b.begin());
  Buffer<int> d_a(a), d_b(b), d_splits(ceil_div(n, TILE) + 1), d_keys(n), d_rows(n);
  bench.measure([&] { run(na, nb, d_a, d_b, d_splits, d_keys, d_rows); });

  std::vector<int> keys(n), rows(n);
  for (int k = 0, i = 0, j = 0; k < n; k++) {
    if (j == nb || (i < na && a[i] <= b[j])) keys[k] = a[i], rows[k] = i++;
    else keys[k] = b[j], rows[k] = na + j++;
  }
  bench.check(d_keys, keys);
  bench.check(d_rows, rows);
  bench.work(12.0 * n, 0);
  return bench.report();
}
