// The sum of an array: a grid-stride loop, warp shuffles, then one atomicAdd per block.
#include "bench.h"
#define BLOCK 256
#define PER_THREAD 4

#if defined(BENCH_CUDA)
__device__ float warp_sum(float v) {
#pragma unroll
  for (int offset = 16; offset > 0; offset >>= 1) v += __shfl_down_sync(0xffffffff, v, offset);
  return v;
}

__global__ void reduce(int n, const float* __restrict__ in, float* total) {
  __shared__ float warp_sums[BLOCK / 32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float sum = 0.0f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    sum += in[i];
  sum = warp_sum(sum);
  if (lane == 0) warp_sums[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warp_sum(lane < BLOCK / 32 ? warp_sums[lane] : 0.0f);
    if (lane == 0) atomicAdd(total, sum);
  }
}

void run(int n, const float* in, float* total) {
  reduce<<<ceil_div(n, BLOCK * PER_THREAD), BLOCK>>>(n, in, total);
}

#elif defined(BENCH_OPENCL)
// Lane 0 gets the same sum from xor shuffles as from down shuffles, which fewer runtimes have.
const char* source = OPENCL_SOURCE(
float warp_sum(float v, local float* lanes) {
  UNROLL for (int offset = 16; offset > 0; offset >>= 1) v += shfl_xor(v, offset, lanes);
  return v;
}

WARP_KERNEL reduce(int n, global const float* restrict in, global float* total) {
  local float warp_sums[BLOCK / 32], lanes[BLOCK];
  int lane = LANE_ID, warp = WARP_ID;
  float sum = 0.0f;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  sum = warp_sum(sum, lanes);
  if (lane == 0) warp_sums[warp] = sum;
  syncthreads();
  if (warp == 0 || !LONE_WARP_SHUFFLES) {
    sum = warp_sum(lane < BLOCK / 32 ? warp_sums[lane] : 0.0f, lanes);
    if (warp == 0 && lane == 0) atomic_add_float(total, sum);
  }
});

void run(int n, cl_mem in, cl_mem total) {
  static Kernel reduce(source, "reduce", BLOCK);
  reduce(ceil_div(n, BLOCK * PER_THREAD), n, in, total);
}

#else
void run(int n, const float* in, float* total) {
  float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += in[i];
  *total += sum;
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(12000001, 5000);
  auto in = random_ints<float>(n, -100, 100);
  std::vector<float> total(1);
  Buffer<float> d_in(in), d_total(total);
  bench.measure([&] { run(n, d_in, d_total); }, [&] { d_total.upload(total); });

  for (float v : in) total[0] += v;
  bench.check(d_total, total);
  bench.work(4.0 * n, n);
  return bench.report();
}
