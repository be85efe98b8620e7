// Each device has its own variables, with the addresses in them its own too, and all share the managed ones.
// always: sanitize
#include "../check.h"

__constant__ u32 offsets[4] = {1, 2, 3, 4};
__device__ u32 totals[2] = {0, 100};
__device__ u32* second = &totals[1];
__managed__ u32 launches = 50;

__global__ void accumulate(u32* out, int which) {
  static u32 calls;
  static u32* const places[] = {&totals[0], &totals[1]};
  *second += offsets[3];
  out[0] = *places[which];
  out[1] = ++calls;
  launches++;
}

int main() {
  setenv("GPU2CPU_DEVICES", "3", 1);
  setenv("CUDA_VISIBLE_DEVICES", "2,0", 1);
  u32* out;
  OK(cudaMallocManaged(&out, 2 * sizeof *out));
  auto run_on = [&](int device, Vec<u32> want) {
    OK(cudaSetDevice(device));
    accumulate<<<1, 1>>>(out, 1);
    expect("out", out, want);
  };
  run_on(1, {104, 1});
  const u32 offset = 1000;
  OK(cudaMemcpyToSymbol(offsets, &offset, sizeof offset, 3 * sizeof offset));
  run_on(0, {104, 1});
  run_on(1, {1104, 2});
  OK(cudaDeviceReset());
  run_on(0, {108, 2});
  run_on(1, {104, 1});
  REQUIRE(launches == 55);

  cudaFuncAttributes attributes;
  OK(cudaFuncGetAttributes(&attributes, accumulate));
  REQUIRE(attributes.constSizeBytes == sizeof offsets);
  return pass();
}
