// Allocating and describing memory. Host and devices share it, so no kind needs mapping or migration.
#include "api/api.h"
#include "core/capture.h"
#include "core/device.h"

using namespace gpu2cpu;

namespace {

constexpr size_t kPitchAlignment = 512;

cudaError_t allocate_into(void** pointer, size_t size, cudaMemoryType type, Origin origin, unsigned flags) {
  USE_DEVICE();
  REQUIRE(pointer, cudaErrorInvalidValue);
  TRY(check_unsafe_call());
  *pointer = size ? allocate(size, type, origin, flags) : nullptr;
  REQUIRE(*pointer || !size, cudaErrorMemoryAllocation);
  return cudaSuccess;
}

cudaError_t release_when_idle(void* pointer, Origin origin, cudaError_t if_unknown) {
  USE_DEVICE();
  if (!pointer) return cudaSuccess;
  TRY(check_unsafe_call());
  // Memory from a pool is for the program to wait for.
  if (Allocation allocation; find_allocation(pointer, allocation) && !allocation.pool)
    wait_until_unused(allocation.type == cudaMemoryTypeDevice ? allocation.device : kAllDevices);
  USE_DEVICE();  // what was waited for may have failed
  std::lock_guard lock(table_mutex);
  REQUIRE(will_be_live(pointer) && release(pointer, origin), if_unknown);
  set_will_be_live(pointer, false);  // a graph may still hold the address
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocate_into(pointer, size, cudaMemoryTypeDevice, Origin::kDevice, 0);
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  USE_DEVICE();
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue);
  return allocate_into(pointer, size, cudaMemoryTypeManaged, Origin::kDevice, flags);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  USE_DEVICE();
  REQUIRE(pitch, cudaErrorInvalidValue);
  size_t size;
  *pitch = round_up(width, kPitchAlignment);
  REQUIRE(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &size), cudaErrorMemoryAllocation);
  return cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  USE_DEVICE();
  REQUIRE(pointer, cudaErrorInvalidValue);
  size_t rows;
  REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
  *pointer = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaFree(void* pointer) {
  return release_when_idle(pointer, Origin::kDevice, cudaErrorInvalidValue);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  REQUIRE(flags < 2 * cudaHostAllocWriteCombined, cudaErrorInvalidValue);
  return allocate_into(pointer, size, cudaMemoryTypeHost, Origin::kHost, flags);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) { return cudaHostAlloc(pointer, size, 0); }

cudaError_t cudaFreeHost(void* pointer) {
  return release_when_idle(pointer, Origin::kHost, cudaErrorInvalidValue);
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  USE_DEVICE();
  REQUIRE(pointer && size && flags < 2 * cudaHostRegisterReadOnly, cudaErrorInvalidValue);
  REQUIRE(track_foreign(pointer, size, cudaMemoryTypeHost, Origin::kRegistered, flags, current_device()),
          cudaErrorHostMemoryAlreadyRegistered);
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
  USE_DEVICE();
  REQUIRE(pointer, cudaErrorInvalidValue);
  return release_when_idle(pointer, Origin::kRegistered, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  USE_DEVICE();
  Allocation allocation;
  REQUIRE(flags && find_allocation(host, allocation) && allocation.origin == Origin::kHost,
          cudaErrorInvalidValue);
  *flags = allocation.flags;
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  USE_DEVICE();
  Allocation allocation;
  REQUIRE(device && !flags && find_allocation(host, allocation) && allocation.type != cudaMemoryTypeDevice,
          cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  USE_DEVICE();
  REQUIRE(attributes, cudaErrorInvalidValue);
  Allocation allocation;
  bool known = find_allocation(pointer, allocation);
  cudaMemoryType type = known ? allocation.type : cudaMemoryTypeUnregistered;
  void* address = const_cast<void*>(pointer);
  bool reachable = known && (type != cudaMemoryTypeDevice ||
                             can_reach(current_device(), allocation.device, allocation.pool));
  bool managed = type == cudaMemoryTypeManaged;
  *attributes = {type,
                 known ? allocation.device : cudaInvalidDeviceId,
                 reachable ? address : nullptr,
                 type == cudaMemoryTypeDevice ? nullptr : address,
                 managed ? cudaMemoryTypeDevice : type,
                 managed};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  USE_DEVICE();
  if (free_bytes) *free_bytes = free_device_memory(current_device());
  if (total_bytes) *total_bytes = device_memory();
  return cudaSuccess;
}
