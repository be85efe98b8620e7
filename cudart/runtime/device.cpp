// The one device: a GPU of the architecture that the program was built for, with a multiprocessor for each
// worker.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "allocations.h"
#include "grid.h"
#include "machine.h"
#include "modules.h"
#include "services.h"
#include "streams.h"

using namespace gpu2cpu;

namespace {

constexpr int kThreadsPerProcessor = 2048, kBlocksPerProcessor = 32;
constexpr size_t kSharedPerProcessor = 164 * KiB, kReservedSharedPerBlock = KiB;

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
  p.l2CacheSize = p.persistingL2CacheMaxSize = max<long>(sysconf(_SC_LEVEL2_CACHE_SIZE), MiB);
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

cudaDeviceProp properties() {
  static const cudaDeviceProp fixed = describe_device();
  cudaDeviceProp p = fixed;
  p.major = device_arch() / 10;
  p.minor = device_arch() % 10;
  return p;
}

// Settings that tune a GPU. They are kept only to be read back.
std::atomic<unsigned> device_flags;
std::atomic<cudaFuncCache> cache_config;
std::atomic<cudaSharedMemConfig> bank_config{cudaSharedMemBankSizeFourByte};
std::atomic<size_t> printf_limit{MiB}, sync_depth{2}, pending_launches{2048}, fetch_bytes{64},
    persisting_bytes;

std::atomic<size_t>* find_limit(cudaLimit limit) {
  std::atomic<size_t>* const limits[] = {&stack_limit,      &printf_limit, &heap_limit,      &sync_depth,
                                         &pending_launches, &fetch_bytes,  &persisting_bytes};
  return unsigned(limit) <= cudaLimitPersistingL2CacheSize ? limits[limit] : nullptr;
}

template <class T, class Value>
cudaError_t answer(T* out, const Value& value) {
  REQUIRE(out, cudaErrorInvalidValue);
  *out = value;
  return cudaSuccess;
}

int max_threads(const gpu2cpu_kernel& kernel) {
  return kernel.max_threads ? min(kernel.max_threads, kMaxBlockThreads) : kMaxBlockThreads;
}

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return answer(device, 0); }
cudaError_t cudaSetDevice(int device) { return note(device == 0 ? cudaSuccess : cudaErrorInvalidDevice); }

cudaError_t cudaInitDevice(int device, unsigned new_flags, unsigned use_them) {
  TRY(cudaSetDevice(device));
  return use_them ? cudaSetDeviceFlags(new_flags) : cudaSuccess;
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  REQUIRE(count == 0 || (count > 0 && devices), cudaErrorInvalidValue);
  for (int i = 0; i < count; i++) TRY(cudaSetDevice(devices[i]));
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) { return answer(flags, device_flags | cudaDeviceMapHost); }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  REQUIRE(flags <= cudaDeviceMask, cudaErrorInvalidValue);
  device_flags = flags;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  return answer(out, properties());
}

cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr attribute, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  REQUIRE(out, cudaErrorInvalidValue);
  const cudaDeviceProp p = properties();
  switch (attribute) {
#define GPU2CPU_ATTRIBUTE(name, driver_name, number, value) \
  case number:                                              \
    *out = value;                                           \
    return cudaSuccess;
#include <gpu2cpu/device_attributes.def>
#undef GPU2CPU_ATTRIBUTE
  }
  return note(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int length, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  REQUIRE(id && length > 0, cudaErrorInvalidValue);
  snprintf(id, length, "0000:00:00.0");
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  REQUIRE(find_limit(limit), cudaErrorUnsupportedLimit);
  return answer(value, *find_limit(limit));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  REQUIRE(find_limit(limit), cudaErrorUnsupportedLimit);
  REQUIRE(limit != cudaLimitStackSize || value <= 512 * KiB, cudaErrorInvalidValue);
  REQUIRE(limit != cudaLimitMallocHeapSize || value <= total_memory(), cudaErrorMemoryAllocation);
  *find_limit(limit) = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) { return answer(config, cache_config); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) { return answer(&cache_config, config); }
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) { return answer(config, bank_config); }
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) { return answer(&bank_config, config); }
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return note(wait_for_all()); }

cudaError_t cudaDeviceReset() {
  wait_until_unused();
  release_everything();
  reset_variables();
  clear_errors();
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  REQUIRE(device == 0 && peer == 0, cudaErrorInvalidDevice);
  return answer(can, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return note(cudaErrorInvalidDevice); }
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return note(peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceGetP2PAttribute(int*, cudaDeviceP2PAttr, int, int) {
  return note(cudaErrorInvalidDevice);
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }

// Declares `function` for the rest of the scope, or leaves the API function.
#define FIND_FUNCTION(stub)                 \
  Lock lock(tables);                        \
  Function* function = find_function(stub); \
  REQUIRE(function, cudaErrorInvalidDeviceFunction)

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  FIND_FUNCTION(stub);
  const gpu2cpu_kernel& kernel = *function->kernel;
  cudaFuncAttributes result{};
  result.sharedSizeBytes = kernel.static_shared_bytes;
  result.localSizeBytes = kernel.stack_bytes;
  result.maxThreadsPerBlock = max_threads(kernel);
  result.numRegs = 32;  // the most that never limits occupancy
  result.ptxVersion = arch_of(*function->module);
  result.binaryVersion = device_arch();
  result.maxDynamicSharedSizeBytes = function->max_dynamic_shared_bytes;
  result.preferredShmemCarveout = function->carveout;
  return answer(attributes, result);
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  FIND_FUNCTION(stub);
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    REQUIRE(value >= 0 && size_t(value) + function->kernel->static_shared_bytes <= kMaxSharedBytes,
            cudaErrorInvalidValue);
    function->max_dynamic_shared_bytes = value;
  } else {
    REQUIRE(attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100,
            cudaErrorInvalidValue);
    function->carveout = value;
  }
  return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache) {
  FIND_FUNCTION(stub);
  return cudaSuccess;
}

cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig) {
  FIND_FUNCTION(stub);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int block_size, size_t dynamic_bytes,
                                                                   unsigned flags) {
  FIND_FUNCTION(stub);
  REQUIRE(block_size > 0 && flags <= cudaOccupancyDisableCachingOverride, cudaErrorInvalidValue);
  const gpu2cpu_kernel& kernel = *function->kernel;
  if (block_size > max_threads(kernel) || dynamic_bytes > function->max_dynamic_shared_bytes)
    return answer(blocks, 0);
  // Blocks that wait for each other rely on this number being resident, and a worker runs one best.
  if (kernel.flags & (GPU2CPU_KERNEL_POLLS | GPU2CPU_KERNEL_GRID_SYNC)) return answer(blocks, 1);
  int by_threads = kThreadsPerProcessor / round_up(block_size, kWarpSize);
  int by_shared =
      kSharedPerProcessor / (kernel.static_shared_bytes + dynamic_bytes + kReservedSharedPerBlock);
  return answer(blocks, min(kBlocksPerProcessor, min(by_threads, by_shared)));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub, int block_size,
                                                          size_t dynamic_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, block_size, dynamic_bytes, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* stub, int blocks,
                                                      int block_size) {
  FIND_FUNCTION(stub);
  REQUIRE(blocks > 0 && block_size > 0, cudaErrorInvalidValue);
  size_t share = kSharedPerProcessor / blocks,
         taken = function->kernel->static_shared_bytes + kReservedSharedPerBlock;
  return answer(bytes, min(share - min(share, taken), function->max_dynamic_shared_bytes));
}
