// Surface objects and references address bytes, and clamp, give zero or fail the launch out of bounds.
#include "../check.h"

const int W = 6, H = 3;
surface<void, 2> target;

__global__ void paint() {
  int x = threadIdx.x, y = threadIdx.y;
  surf2Dwrite(make_ushort2(x + 1, y + 1), target, x * 4, y, cudaBoundaryModeZero);
}

__global__ void probe(cudaSurfaceObject_t object, u32* out) {
  int x = (threadIdx.x - 1) * 4;
  surf2Dread(&out[threadIdx.x], object, x, 1, cudaBoundaryModeZero);
  out[8 + threadIdx.x] = surf2Dread<u32>(object, x, 7, cudaBoundaryModeClamp);
}

__global__ void overrun(cudaSurfaceObject_t object) { surf2Dwrite(0, object, W * 4, 0); }

int main() {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<ushort2>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t& array = resource.res.array.array;
  cudaSurfaceObject_t object;
  OK(cudaMallocArray(&array, &format, W, H, cudaArraySurfaceLoadStore));
  OK(cudaBindSurfaceToArray(target, array));
  OK(cudaCreateSurfaceObject(&object, &resource));

  paint<<<1, dim3(W + 2, H + 2)>>>();
  Vec<u32> got(W * H), want;
  for (int i = 0; i < W * H; i++) want.push_back((i / W + 1) << 16 | (i % W + 1));
  OK(cudaMemcpyFromArray(got.data(), array, 0, 0, W * H * 4, cudaMemcpyDeviceToHost));
  expect("painted", got, want);

  u32* out = fresh(16);
  probe<<<1, 8>>>(object, out);
  expect("probed", out,
         Vec<u32>{0, 0x20001, 0x20002, 0x20003, 0x20004, 0x20005, 0x20006, 0, 0x30001, 0x30001, 0x30002,
                  0x30003, 0x30004, 0x30005, 0x30006, 0x30006});

  overrun<<<1, 1>>>(object);
  REQUIRE(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  guards.clear();
  return pass();
}
