// Grid-wide barriers with more blocks than workers: what lives across them, early exits, polling and a trap.
#include <cooperative_groups.h>

#include "../check.h"
namespace cg = cooperative_groups;

const int BLOCKS = 21, THREADS = 40, N = BLOCKS * THREADS;

// Block b runs b % 6 rounds, and its first b % 3 threads none.
__host__ __device__ int rounds_of(int i) { return i % THREADS < i / THREADS % 3 ? 0 : i / THREADS % 6; }

__global__ void exchange(u32* data) {
  __shared__ u32 kept[THREADS];
  cg::grid_group grid = cg::this_grid();
  int i = grid.thread_rank(), t = cg::this_thread_block().thread_rank();
  u32 first = data[i];
  kept[t] = first * 3;
  for (int round = 0; round < rounds_of(i); round++) {
    u32 other = data[(i + 5 * THREADS + 1) % N];
    grid.sync();
    data[i] = mix(mix(other, first), kept[THREADS - 1 - t % 7]);
    grid.sync();
  }
}

// The first block waits for the last, and then all read what it wrote.
__global__ void relay(volatile u32* flag, u32* out) {
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  if (blockIdx.x == 0) {
    while (!__syncthreads_or(*flag)) {
    }
    out[N] = 77;
  }
  cg::this_grid().sync();
  out[blockIdx.x * blockDim.x + threadIdx.x] = out[N];
}

__global__ void one_traps() {
  cg::this_grid().sync();
  if (blockIdx.x == 9) __trap();
  cg::this_grid().sync();
}

int main() {
  Vec<u32> in = randoms(N), want = in;
  for (int round = 0; round < 6; round++) {
    Vec<u32> before = want;
    for (int i = 0; i < N; i++)
      if (round < rounds_of(i))
        want[i] = mix(mix(before[(i + 5 * THREADS + 1) % N], in[i]), 3 * in[(i / THREADS + 1) * THREADS - 1 - i % THREADS % 7]);
  }
  for (dim3 block : {dim3(THREADS), dim3(8, 5)}) {
    u32* data = upload(in);
    void* args[] = {&data};
    OK(cudaLaunchCooperativeKernel((void*)exchange, dim3(7, 3), block, args));
    expect("exchanged", data, want);
  }

  u32 *flag = zeros(1), *out = fresh(N + 1);
  void* args[] = {&flag, &out};
  OK(cudaLaunchCooperativeKernel((void*)relay, BLOCKS, THREADS, args));
  expect("relayed", out, Vec<u32>(N + 1, 77));
  pass();

  cudaLaunchCooperativeKernel((void*)one_traps, BLOCKS, THREADS, nullptr);
  REQUIRE(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
}
