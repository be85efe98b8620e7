// A kernel may wait for the host, for another stream or for its other blocks, and later work keeps its order.
#include "../check.h"

__global__ void await(volatile u32* flag, u32* data) {
  while (*flag == 0) {
  }
  *data = mix(*data, *flag);
}
__global__ void stir(u32* data, u32 salt) { *data = mix(*data, salt); }
__global__ void raise_flag(volatile u32* flag) { *flag = 9; }

__global__ void rendezvous(u32* arrived, u32* seen) {
  if (threadIdx.x != 0) return;
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) {
  }
  seen[blockIdx.x] = atomicAdd(arrived, 0);
}

int main() {
  u32 *flags, *data = zeros(1);
  cudaStream_t waiter, other;
  OK(cudaHostAlloc(&flags, 8, cudaHostAllocMapped));
  OK(cudaStreamCreate(&waiter));
  OK(cudaStreamCreate(&other));
  flags[0] = flags[1] = 0;

  await<<<1, 1, 0, waiter>>>(flags, data);
  stir<<<1, 1, 0, waiter>>>(data, 1);
  await<<<1, 1, 0, waiter>>>(flags + 1, data);
  REQUIRE(cudaStreamQuery(waiter) == cudaErrorNotReady);
  __atomic_store_n(flags, 5, __ATOMIC_RELEASE);
  raise_flag<<<1, 1, 0, other>>>(flags + 1);
  stir<<<1, 1>>>(data, 2);
  expect("order", data, {mix(mix(mix(mix(0, 5), 1), 9), 2)});

  int blocks;
  OK(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
  u32 *arrived = zeros(1), *seen = fresh(blocks);
  void* args[] = {&arrived, &seen};
  OK(cudaLaunchCooperativeKernel(rendezvous, blocks, 32, args));
  expect("rendezvous", seen, Vec<u32>(blocks, blocks));
  return pass();
}
