// The K likeliest tokens in each row of a language model's logits, best first. A block finds the K-th value by
// radix selection, then collects and ranks the winners. Bound by the passes over the row and shared atomics.
#include "bench.h"
#define BLOCK 256  // Also the number of digits.
#define K 50

#if defined(BENCH_CUDA)
__device__ unsigned ordered(float v) {
  unsigned bits = __float_as_uint(v);
  return bits ^ (bits >> 31 ? 0xffffffffu : 0x80000000u);
}

__global__ void topk(int cols, const float* __restrict__ logits, float* __restrict__ best,
                     int* __restrict__ tokens) {
  __shared__ int counts[BLOCK], ids[K];
  __shared__ float kept[K];
  __shared__ int digit, remaining, above, equal;
  int tid = threadIdx.x, row = blockIdx.x, wanted = K;
  logits += row * cols;
  if (tid == 0) above = equal = 0;

  unsigned prefix = 0, mask = 0;
  for (int shift = 24; shift >= 0; shift -= 8) {
    counts[tid] = 0;
    __syncthreads();
    for (int c = tid; c < cols; c += BLOCK) {
      unsigned key = ordered(logits[c]);
      if ((key & mask) == prefix) atomicAdd(&counts[(key >> shift) & 255], 1);
    }
    __syncthreads();
    int mine = counts[tid], at_least = mine;
    for (int s = 1; s < BLOCK; s <<= 1) {
      if (tid + s < BLOCK) at_least += counts[tid + s];
      __syncthreads();
      counts[tid] = at_least;
      __syncthreads();
    }
    if (at_least >= wanted && at_least - mine < wanted) {
      digit = tid;
      remaining = wanted - (at_least - mine);
    }
    __syncthreads();
    prefix |= (unsigned)digit << shift;
    mask |= 255u << shift;
    wanted = remaining;
  }

  for (int c = tid; c < cols; c += BLOCK) {
    float v = logits[c];
    unsigned key = ordered(v);
    if (key < prefix) continue;
    int slot = key > prefix ? atomicAdd(&above, 1) : K - wanted + atomicAdd(&equal, 1);
    if (slot < K) {
      kept[slot] = v;
      ids[slot] = c;
    }
  }
  __syncthreads();
  if (tid < K) {
    float v = kept[tid];
    int id = ids[tid], rank = 0;
    for (int i = 0; i < K; i++) rank += kept[i] > v || (kept[i] == v && ids[i] < id);
    best[row * K + rank] = v;
    tokens[row * K + rank] = id;
  }
}

void run(int rows, int cols, const float* logits, float* best, int* tokens) {
  topk<<<rows, BLOCK>>>(cols, logits, best, tokens);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
unsigned ordered(float v) {
  unsigned bits = as_uint(v);
  return bits ^ (bits >> 31 ? 0xffffffffu : 0x80000000u);
}

KERNEL topk(int cols, global const float* restrict logits, global float* restrict best,
            global int* restrict tokens) {
  local int counts[BLOCK], ids[K];
  local float kept[K];
  local int digit, remaining, above, equal;
  int tid = get_local_id(0), row = get_group_id(0), wanted = K;
  logits += row * cols;
  if (tid == 0) above = equal = 0;

  unsigned prefix = 0, mask = 0;
  for (int shift = 24; shift >= 0; shift -= 8) {
    counts[tid] = 0;
    syncthreads();
    for (int c = tid; c < cols; c += BLOCK) {
      unsigned key = ordered(logits[c]);
      if ((key & mask) == prefix) atomic_add(&counts[(key >> shift) & 255], 1);
    }
    syncthreads();
    int mine = counts[tid], at_least = mine;
    for (int s = 1; s < BLOCK; s <<= 1) {
      if (tid + s < BLOCK) at_least += counts[tid + s];
      syncthreads();
      counts[tid] = at_least;
      syncthreads();
    }
    if (at_least >= wanted && at_least - mine < wanted) {
      digit = tid;
      remaining = wanted - (at_least - mine);
    }
    syncthreads();
    prefix |= (unsigned)digit << shift;
    mask |= 255u << shift;
    wanted = remaining;
  }

  for (int c = tid; c < cols; c += BLOCK) {
    float v = logits[c];
    unsigned key = ordered(v);
    if (key < prefix) continue;
    int slot = key > prefix ? atomic_add(&above, 1) : K - wanted + atomic_add(&equal, 1);
    if (slot < K) {
      kept[slot] = v;
      ids[slot] = c;
    }
  }
  syncthreads();
  if (tid < K) {
    float v = kept[tid];
    int id = ids[tid], rank = 0;
    for (int i = 0; i < K; i++) rank += kept[i] > v || (kept[i] == v && ids[i] < id);
    best[row * K + rank] = v;
    tokens[row * K + rank] = id;
  }
});

void run(int rows, int cols, cl_mem logits, cl_mem best, cl_mem tokens) {
  static Kernel topk(source, "topk", BLOCK);
  topk(rows, cols, logits, best, tokens);
}

#else
void run(int rows, int cols, const float* logits, float* best, int* tokens) {
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    const float* row = logits + r * cols;
    float* top = best + r * K;
    int* ids = tokens + r * K;
    std::fill_n(top, K, -INFINITY);
    for (int first = 0; first < cols; first += 32) {
      const int last = std::min(first + 32, cols);
      const float bar = top[K - 1];
      int any = 0;
      if (last - first == 32) {
#pragma omp simd reduction(| : any)
        for (int i = 0; i < 32; i++) any |= row[first + i] > bar;
        if (!any) continue;
      }
      for (int c = first; c < last; c++) {
        if (row[c] <= top[K - 1]) continue;
        int i = K - 1;
        for (; i > 0 && top[i - 1] < row[c]; i--) top[i] = top[i - 1], ids[i] = ids[i - 1];
        top[i] = row[c], ids[i] = c;
      }
    }
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(64, 4), cols = bench.size(50257, 1500);
  auto logits = random_floats(rows * cols, -4, 4);
  for (int i = 0; i < 3; i++) {  // Bell-shaped.
    auto more = random_floats(rows * cols, -4, 4);
    for (int j = 0; j < rows * cols; j++) logits[j] += more[j];
  }
  std::vector<float> best(rows * K);
  std::vector<int> tokens(rows * K), order(cols);
  for (int r = 0; r < rows; r++) {
    float* row = &logits[r * cols];
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + K, order.end(),
                      [&](int a, int b) { return row[a] != row[b] ? row[a] > row[b] : a < b; });
    for (int i = 0; i < K; i++) {
      tokens[r * K + i] = order[i];
      best[r * K + i] = row[order[i]] += 0.001f * (K - i);  // No ties, so there is one right answer.
    }
  }
  Buffer<float> d_logits(logits), d_best(rows * K);
  Buffer<int> d_tokens(rows * K);
  bench.measure([&] { run(rows, cols, d_logits, d_best, d_tokens); });

  bench.check(d_best, best);
  bench.check(d_tokens, tokens);
  bench.work(4.0 * rows * cols + 8.0 * rows * K, 0);
  return bench.report();
}
