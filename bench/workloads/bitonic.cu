// Each block sorts its own segment with a bitonic network in shared memory, one key per thread.
#include "bench.h"
#define BLOCK 512

#if defined(BENCH_CUDA)
__global__ void bitonic(const int* in, int* out) {
  __shared__ int keys[BLOCK];
  int tid = threadIdx.x;
  keys[tid] = in[blockIdx.x * BLOCK + tid];
  __syncthreads();
  for (int k = 2; k <= BLOCK; k <<= 1)
    for (int j = k >> 1; j > 0; j >>= 1) {
      int partner = tid ^ j;
      if (partner > tid) {
        int a = keys[tid], b = keys[partner];
        if ((a > b) == ((tid & k) == 0)) {
          keys[tid] = b;
          keys[partner] = a;
        }
      }
      __syncthreads();
    }
  out[blockIdx.x * BLOCK + tid] = keys[tid];
}

void run(int segments, const int* in, int* out) {
  bitonic<<<segments, BLOCK>>>(in, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL bitonic(global const int* in, global int* out) {
  local int keys[BLOCK];
  int tid = get_local_id(0);
  keys[tid] = in[get_global_id(0)];
  syncthreads();
  for (int k = 2; k <= BLOCK; k <<= 1)
    for (int j = k >> 1; j > 0; j >>= 1) {
      int partner = tid ^ j;
      if (partner > tid) {
        int a = keys[tid], b = keys[partner];
        if ((a > b) == ((tid & k) == 0)) {
          keys[tid] = b;
          keys[partner] = a;
        }
      }
      syncthreads();
    }
  out[get_global_id(0)] = keys[tid];
});

void run(int segments, cl_mem in, cl_mem out) {
  static Kernel bitonic(source, "bitonic", BLOCK);
  bitonic(segments, in, out);
}

#else
// The same network on eight segments side by side, which is much faster than std::sort.
void run(int segments, const int* in, int* out) {
#pragma omp parallel for
  for (int first = 0; first < segments; first += 8) {
    int keys[BLOCK][8];
    for (int s = 0; s < 8; s++)
      for (int i = 0; i < BLOCK; i++) keys[i][s] = in[(first + s) * BLOCK + i];
    for (int k = 2; k <= BLOCK; k <<= 1)
      for (int j = k >> 1; j > 0; j >>= 1)
        for (int pair = 0; pair < BLOCK / 2; pair++) {
          const int i = 2 * pair - (pair & (j - 1));
          int *lo = keys[i & k ? i + j : i], *hi = keys[i & k ? i : i + j];
#pragma omp simd
          for (int s = 0; s < 8; s++) {
            const int a = lo[s], b = hi[s];
            lo[s] = a < b ? a : b;
            hi[s] = a < b ? b : a;
          }
        }
    for (int s = 0; s < 8; s++)
      for (int i = 0; i < BLOCK; i++) out[(first + s) * BLOCK + i] = keys[i][s];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int segments = bench.size(1024, 8), n = segments * BLOCK;
  auto keys = random_ints<int>(n, 0, 1 << 30);
  Buffer<int> d_in(keys), d_out(n);
  bench.measure([&] { run(segments, d_in, d_out); });

  for (int i = 0; i < n; i += BLOCK) std::sort(keys.begin() + i, keys.begin() + i + BLOCK);
  bench.check(d_out, keys);
  bench.work(8.0 * n, 0);
  return bench.report();
}
