// Memory, symbols and device queries.
#include <cuda.h>

#include "harness.h"

static cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

TEST(allocations) {
  const size_t kLarge = 5 << 20;
  char *a, *b, *pinned, local[64];
  OK(cudaMalloc(&a, kLarge));
  OK(cudaMalloc(&b, kLarge));
  OK(cudaMallocHost(&pinned, 3));
  CHECK((uintptr_t(a) | uintptr_t(b) | uintptr_t(pinned)) % 256 == 0 && (a - b) % 4096 != 0);
  CHECK(type_of(a + 9) == cudaMemoryTypeDevice && type_of(a + kLarge) == cudaMemoryTypeUnregistered);
  CHECK(type_of(pinned) == cudaMemoryTypeHost && type_of(zeros(1)) == cudaMemoryTypeManaged);

  OK(cudaHostRegister(local + 8, 8, 0));
  CHECK(cudaHostRegister(local, 9, 0) == cudaErrorHostMemoryAlreadyRegistered);
  OK(cudaHostUnregister(local + 8));
  CHECK(cudaHostUnregister(local + 8) == cudaErrorHostMemoryNotRegistered);

  OK(cudaMemset(a, 1, kLarge));
  OK(cudaMemset(a + 70'001, 2, kLarge - 70'002));
  OK(cudaMemcpy(b + 1, a, kLarge - 1, cudaMemcpyDeviceToDevice));
  for (size_t i = 0; i < kLarge; i++) CHECK(b[i] == (i > 0) + (i > 70'001));
  CHECK(cudaMemcpy(b + 1, a, kLarge, cudaMemcpyDefault) == cudaErrorInvalidValue);
  CHECK(cudaMemcpy(nullptr, a, 1, cudaMemcpyDefault) == cudaErrorInvalidValue);

  CHECK(cudaFree(pinned) == cudaErrorInvalidValue && cudaFree(a + 256) == cudaErrorInvalidValue);
  OK(cudaFree(a));
  CHECK(cudaFree(a) == cudaErrorInvalidValue && cudaMalloc(&a, SIZE_MAX) == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
}

TEST(boxes) {
  short host[4][5][6], back[2][2][3];
  for (int i = 0; i < 4 * 5 * 6; i++) host[i / 30][i / 6 % 5][i % 6] = i;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
  cudaMemcpy3DParms up = {}, across = {}, down = {};
  OK(cudaMalloc3DArray(&up.dstArray, &format, {6, 5, 4}));
  up.srcPtr = {host, 12, 6, 5};
  up.extent = {6, 5, 4};
  OK(cudaMemcpy3D(&up));

  OK(cudaMalloc3D(&across.dstPtr, {8, 3, 2}));
  OK(cudaMemset3D(across.dstPtr, 0xff, {8, 3, 2}));
  across.srcArray = up.dstArray;
  across.srcPos = {4, 2, 1};
  across.dstPos = {2, 1, 0};
  across.extent = {3, 2, 2};
  CHECK(cudaMemcpy3D(&across) == cudaErrorInvalidValue);
  across.extent.width = 2;
  OK(cudaMemcpy3D(&across));

  down.srcPtr = across.dstPtr;
  down.srcPos = {0, 1, 0};
  down.dstPtr = {back, 6, 3, 2};
  down.extent = {6, 2, 2};
  OK(cudaMemcpy3D(&down));
  CHECK(back[0][0][0] == -1 && back[0][0][1] == host[1][2][4] && back[1][1][2] == host[2][3][5]);
  CHECK(cudaMemcpy2D(back, 2, host, 12, 4, 2, cudaMemcpyDefault) == cudaErrorInvalidPitchValue);
  OK(cudaFreeArray(up.dstArray));
  CHECK(cudaMemcpy3D(&up) == cudaErrorInvalidResourceHandle);
}

TEST(pools) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool;
  OK(cudaMemPoolCreate(&pool, &properties));
  char *a, *b;
  OK(cudaMallocAsync(&a, 100, pool, nullptr));
  OK(cudaMallocAsync(&b, 20, pool, nullptr));
  OK(cudaFreeAsync(a, nullptr));
  uint64_t used, high;
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &high));
  CHECK(used == 20 && high == 120);
  OK(cudaMemPoolDestroy(pool));
  OK(cudaFree(b));
}

TEST(symbols) {
  Kernel kernel = add_to_blocks();
  auto read = [&] {
    unsigned value;
    OK(cudaMemcpyFromSymbol(&value, kernel.host_variable, 4));
    return value;
  };
  unsigned* address;
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), kernel.host_variable));
  OK(kernel(1, 1, address, 1));
  CHECK(read() == 43);
  CHECK(cudaMemcpyToSymbol(kernel.host_variable, &address, 4, 1) == cudaErrorInvalidValue);
  CHECK(cudaMemcpyToSymbol(address, &address, 4) == cudaErrorInvalidSymbol);
  OK(cudaDeviceReset());
  CHECK(read() == 42);
}

TEST(device_queries) {
  int value, grid, block;
  CHECK(cuDeviceGetCount(&value) == CUDA_ERROR_NOT_INITIALIZED && cuInit(0) == CUDA_SUCCESS);
  CHECK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 0) == CUDA_SUCCESS && value == 64);
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);

  Kernel kernel = add_to_blocks();
  kernel.kernel.max_threads = 300;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, &kernel));
  CHECK(block == 256 && grid == 8 * atoi(getenv("GPU2CPU_THREADS")));
  unsigned *data = zeros(1), number = 1;
  CHECK(kernel(1, 301, data) == cudaErrorInvalidValue &&
        kernel(dim3(1, 65536), 1, data) == cudaErrorInvalidConfiguration);

  void* args[] = {&data, &number};
  CHECK(cudaLaunchKernel(&kernel, 1, 1, args, 100'000) == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(&kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 100'000));
  OK(cudaLaunchKernel(&kernel, 1, 1, args, 100'000));
  const unsigned one[] = {1, 1, 1};
  CHECK(__gpu2cpu_launch(&kernel.module, &kernel.kernel, one, one, 0, args) == 0 && *data == 2);
}
