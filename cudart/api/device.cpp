// Queries and settings of the device.
#include <stdio.h>

#include "api/api.h"
#include "core/device.h"
#include "core/machine.h"
#include "core/streams.h"

using namespace gpu2cpu;

namespace {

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

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) { return store_result(version, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return store_result(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int* count) { return store_result(count, 1); }
cudaError_t cudaGetDevice(int* device) { return store_result(device, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return store_result(device, 0); }
cudaError_t cudaSetDevice(int device) {
  return record_error(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaInitDevice(int device, unsigned new_flags, unsigned use_them) {
  TRY(cudaSetDevice(device));
  return use_them ? cudaSetDeviceFlags(new_flags) : cudaSuccess;
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  REQUIRE(count == 0 || (count > 0 && devices), cudaErrorInvalidValue);
  for (int i = 0; i < count; i++) TRY(cudaSetDevice(devices[i]));
  return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return store_result(flags, device_flags | cudaDeviceMapHost);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  REQUIRE(flags <= cudaDeviceMask, cudaErrorInvalidValue);
  device_flags = flags;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* out, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  return store_result(out, device_properties());
}

cudaError_t cudaDeviceGetAttribute(int* out, cudaDeviceAttr attribute, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  REQUIRE(out, cudaErrorInvalidValue);
  return record_error(device_attribute(attribute, *out));
}

cudaError_t cudaDeviceGetPCIBusId(char* id, int length, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  REQUIRE(id && length > 0, cudaErrorInvalidValue);
  snprintf(id, length, "0000:00:00.0");
  return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  REQUIRE(find_limit(limit), cudaErrorUnsupportedLimit);
  return store_result(value, *find_limit(limit));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  REQUIRE(find_limit(limit), cudaErrorUnsupportedLimit);
  REQUIRE(limit != cudaLimitStackSize || value <= 512 * KiB, cudaErrorInvalidValue);
  REQUIRE(limit != cudaLimitMallocHeapSize || value <= total_memory(), cudaErrorMemoryAllocation);
  *find_limit(limit) = value;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) { return store_result(config, cache_config); }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) { return store_result(&cache_config, config); }
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return store_result(config, bank_config);
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return store_result(&bank_config, config);
}
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least) *least = kLeastPriority;
  if (greatest) *greatest = kGreatestPriority;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return record_error(wait_for_all()); }

cudaError_t cudaDeviceReset() {
  reset_device();
  clear_last_error();
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  REQUIRE(device == 0 && peer == 0, cudaErrorInvalidDevice);
  return store_result(can, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return record_error(cudaErrorInvalidDevice); }
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return record_error(peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceGetP2PAttribute(int*, cudaDeviceP2PAttr, int, int) {
  return record_error(cudaErrorInvalidDevice);
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadGetLimit(size_t* value, cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* config) { return cudaDeviceGetCacheConfig(config); }
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }
