// One sum per block, by a shared-memory tree with a barrier at every level.
#include "bench.h"
#define BLOCK 256

#if defined(BENCH_CUDA)
__global__ void reduce(int n, const float* in, float* sums) {
  __shared__ float partial[BLOCK];
  int tid = threadIdx.x;
  int i = blockIdx.x * blockDim.x + tid;
  partial[tid] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int s = blockDim.x / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] += partial[tid + s];
    __syncthreads();
  }
  if (tid == 0) sums[blockIdx.x] = partial[0];
}

void run(int n, const float* in, float* sums) {
  reduce<<<ceil_div(n, BLOCK), BLOCK>>>(n, in, sums);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL reduce(int n, global const float* in, global float* sums) {
  local float partial[BLOCK];
  int tid = get_local_id(0);
  int i = get_global_id(0);
  partial[tid] = i < n ? in[i] : 0.0f;
  syncthreads();
  for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] += partial[tid + s];
    syncthreads();
  }
  if (tid == 0) sums[get_group_id(0)] = partial[0];
});

void run(int n, cl_mem in, cl_mem sums) {
  static Kernel reduce(source, "reduce", BLOCK);
  reduce(ceil_div(n, BLOCK), n, in, sums);
}

#else
void run(int n, const float* in, float* sums) {
#pragma omp parallel for
  for (int first = 0; first < n; first += BLOCK) {
    const int last = std::min(first + BLOCK, n);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = first; i < last; i++) sum += in[i];
    sums[first / BLOCK] = sum;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(12000001, 2000);
  auto in = random_ints<float>(n, -100, 100);
  Buffer<float> d_in(in), d_sums(ceil_div(n, BLOCK));
  bench.measure([&] { run(n, d_in, d_sums); });

  std::vector<float> sums(ceil_div(n, BLOCK));
  for (int i = 0; i < n; i++) sums[i / BLOCK] += in[i];
  bench.check(d_sums, sums);
  bench.work(4.0 * n, n);
  return bench.report();
}
