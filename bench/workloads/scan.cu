// Inclusive prefix sum: Hillis-Steele within each block, then the same over the block totals.
// Three levels cover up to BLOCK^3 elements.
#include "bench.h"
#define BLOCK 256

#if defined(BENCH_CUDA)
__global__ void scan_blocks(int n, const int* in, int* out, int* totals) {
  __shared__ int temp[BLOCK];
  int tid = threadIdx.x;
  int i = blockIdx.x * blockDim.x + tid;
  temp[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (int offset = 1; offset < BLOCK; offset *= 2) {
    int left = tid >= offset ? temp[tid - offset] : 0;
    __syncthreads();
    temp[tid] += left;
    __syncthreads();
  }
  if (i < n) out[i] = temp[tid];
  if (tid == BLOCK - 1) totals[blockIdx.x] = temp[tid];
}

__global__ void add_totals(int n, int* out, const int* totals) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

void run(int n, const int* in, int* out, int* t1, int* t2, int* t3) {
  const int n1 = ceil_div(n, BLOCK), n2 = ceil_div(n1, BLOCK);
  scan_blocks<<<n1, BLOCK>>>(n, in, out, t1);
  scan_blocks<<<n2, BLOCK>>>(n1, t1, t1, t2);
  scan_blocks<<<1, BLOCK>>>(n2, t2, t2, t3);
  add_totals<<<n2, BLOCK>>>(n1, t1, t2);
  add_totals<<<n1, BLOCK>>>(n, out, t1);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL scan_blocks(int n, global const int* in, global int* out, global int* totals) {
  local int temp[BLOCK];
  int tid = get_local_id(0);
  int i = get_global_id(0);
  temp[tid] = i < n ? in[i] : 0;
  syncthreads();
  for (int offset = 1; offset < BLOCK; offset *= 2) {
    int left = tid >= offset ? temp[tid - offset] : 0;
    syncthreads();
    temp[tid] += left;
    syncthreads();
  }
  if (i < n) out[i] = temp[tid];
  if (tid == BLOCK - 1) totals[get_group_id(0)] = temp[tid];
}

KERNEL add_totals(int n, global int* out, global const int* totals) {
  int i = get_global_id(0);
  if (get_group_id(0) > 0 && i < n) out[i] += totals[get_group_id(0) - 1];
});

void run(int n, cl_mem in, cl_mem out, cl_mem t1, cl_mem t2, cl_mem t3) {
  static Kernel scan_blocks(source, "scan_blocks", BLOCK), add_totals(source, "add_totals", BLOCK);
  const int n1 = ceil_div(n, BLOCK), n2 = ceil_div(n1, BLOCK);
  scan_blocks(n1, n, in, out, t1);
  scan_blocks(n2, n1, t1, t1, t2);
  scan_blocks(1, n2, t2, t2, t3);
  add_totals(n2, n1, t1, t2);
  add_totals(n1, n, out, t1);
}

#else
// Each thread totals its share, then scans it starting from the totals before it.
void run(int n, const int* in, int* out, int*, int*, int*) {
  std::vector<int> totals(omp_get_max_threads());
#pragma omp parallel
  {
    const long id = omp_get_thread_num(), threads = omp_get_num_threads();
    const long first = n * id / threads, last = n * (id + 1) / threads;
    int total = 0, sum = 0;
    for (long i = first; i < last; i++) total += in[i];
    totals[id] = total;
#pragma omp barrier
    for (long t = 0; t < id; t++) sum += totals[t];
    for (long i = first; i < last; i++) out[i] = sum += in[i];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(6000001, 70000);
  auto in = random_ints<int>(n, 0, 100);
  Buffer<int> d_in(in), d_out(n), d_t1(ceil_div(n, BLOCK)), d_t2(BLOCK), d_t3(1);
  bench.measure([&] { run(n, d_in, d_out, d_t1, d_t2, d_t3); });

  for (int i = 1; i < n; i++) in[i] += in[i - 1];
  bench.check(d_out, in);
  bench.work(8.0 * n, 0);
  return bench.report();
}
