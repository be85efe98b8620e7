#include "core/device.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "core/allocations.h"
#include "core/machine.h"
#include "core/modules.h"
#include "core/queue.h"

namespace gpu2cpu {
namespace {

template <size_t N>
void assign(int (&field)[N], const int (&values)[N]) {
  memcpy(field, values, sizeof field);
}

void describe_textures(cudaDeviceProp& p) {
  p.textureAlignment = p.surfaceAlignment = 256;
  p.texturePitchAlignment = 32;
  p.maxTexture1D = 131072;
  p.maxTexture1DLinear = 1 << 28;
  p.maxTexture1DMipmap = p.maxTextureCubemap = p.maxSurface1D = p.maxSurfaceCubemap = 32768;
  assign(p.maxTexture2D, {131072, 65536});
  assign(p.maxTexture2DMipmap, {32768, 32768});
  assign(p.maxTexture2DLinear, {131072, 65000, 2097120});
  assign(p.maxTexture2DGather, {32768, 32768});
  assign(p.maxTexture3D, {16384, 16384, 16384});
  assign(p.maxTexture3DAlt, {8192, 8192, 32768});
  assign(p.maxTexture1DLayered, {32768, 2048});
  assign(p.maxTexture2DLayered, {32768, 32768, 2048});
  assign(p.maxTextureCubemapLayered, {32768, 2046});
  assign(p.maxSurface2D, p.maxTexture2D);
  assign(p.maxSurface3D, p.maxTexture3D);
  assign(p.maxSurface1DLayered, p.maxTexture1DLayered);
  assign(p.maxSurface2DLayered, p.maxTexture2DLayered);
  assign(p.maxSurfaceCubemapLayered, p.maxTextureCubemapLayered);
}

cudaDeviceProp describe_device() {
  cudaDeviceProp p{};
  snprintf(p.name, sizeof p.name, "gpu2cpu (%u CPU thread%s)", worker_count(),
           worker_count() == 1 ? "" : "s");
  memcpy(p.uuid.bytes, "gpu2cpu-device-0", sizeof p.uuid.bytes);
  p.multiProcessorCount = worker_count();
  p.clockRate = p.memoryClockRate = 1'000'000;
  p.memoryBusWidth = 128;
  p.singleToDoublePrecisionPerfRatio = 2;

  p.warpSize = kWarpSize;
  p.maxThreadsPerBlock = kMaxBlockThreads;
  assign(p.maxThreadsDim, {1024, 1024, 64});
  assign(p.maxGridSize, {INT32_MAX, 65535, 65535});
  p.maxThreadsPerMultiProcessor = kThreadsPerProcessor;
  p.maxBlocksPerMultiProcessor = kBlocksPerProcessor;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;

  p.totalGlobalMem = total_memory();
  p.totalConstMem = 64 * KiB;
  p.memPitch = INT32_MAX;
  p.sharedMemPerBlock = kDefaultSharedBytes;
  p.sharedMemPerBlockOptin = kMaxSharedBytes;
  p.sharedMemPerMultiprocessor = kSharedPerProcessor;
  p.reservedSharedMemPerBlock = kReservedSharedPerBlock;
  p.l2CacheSize = p.persistingL2CacheMaxSize = std::max<long>(sysconf(_SC_LEVEL2_CACHE_SIZE), MiB);
  p.accessPolicyMaxWindowSize = 128 * MiB;
  describe_textures(p);

  p.deviceOverlap = p.concurrentKernels = p.asyncEngineCount = p.streamPrioritiesSupported = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = p.computePreemptionSupported = p.cooperativeLaunch = 1;
  p.unifiedAddressing = p.canMapHostMemory = p.hostRegisterSupported = p.hostRegisterReadOnlySupported = 1;
  p.canUseHostPointerForRegisteredMem = p.hostNativeAtomicSupported = p.memoryPoolsSupported = 1;
  p.managedMemory = p.concurrentManagedAccess = p.directManagedMemAccessFromHost = 1;
  p.pageableMemoryAccess = p.pageableMemoryAccessUsesHostPageTables = 1;
  return p;
}

}  // namespace

cudaDeviceProp device_properties() {
  static const cudaDeviceProp fixed = describe_device();
  cudaDeviceProp p = fixed;
  p.major = device_arch() / 10;
  p.minor = device_arch() % 10;
  return p;
}

cudaError_t device_attribute(cudaDeviceAttr attribute, int& result) {
  const cudaDeviceProp p = device_properties();
  switch (attribute) {
#define GPU2CPU_ATTRIBUTE(name, driver_name, number, value) \
  case number:                                              \
    result = value;                                         \
    return cudaSuccess;
#include <gpu2cpu/device_attributes.def>
#undef GPU2CPU_ATTRIBUTE
  }
  return cudaErrorInvalidValue;
}

size_t free_device_memory() { return total_memory() - std::min(total_memory(), allocated_bytes()); }

void reset_device() {
  wait_until_unused();
  release_everything();
  reset_variables();
  sticky_error = cudaSuccess;
}

}  // namespace gpu2cpu
