// The API that allocates and describes memory. Host and device share it, so no kind needs mapping or
// migration.
#include "api/api.h"
#include "core/allocations.h"
#include "core/device.h"
#include "core/machine.h"
#include "core/streams.h"

using namespace gpu2cpu;

namespace {

constexpr size_t kPitchAlignment = 512;

cudaError_t allocate_into(void** pointer, size_t size, cudaMemoryType type, Origin origin, unsigned flags) {
  REQUIRE(pointer, cudaErrorInvalidValue);
  TRY(sticky_error);
  *pointer = size ? allocate(size, type, origin, flags) : nullptr;
  REQUIRE(*pointer || !size, cudaErrorMemoryAllocation);
  return cudaSuccess;
}

cudaError_t release_when_idle(void* pointer, Origin origin, cudaError_t if_unknown) {
  if (pointer) {
    wait_until_unused();
    REQUIRE(release(pointer, origin), if_unknown);
  }
  return record_error(sticky_error);
}

cudaError_t check_managed_range(const void* pointer, size_t size, int device) {
  REQUIRE(device == 0 || device == cudaCpuDeviceId, cudaErrorInvalidDevice);
  REQUIRE(size && is_valid_range(pointer, size), cudaErrorInvalidValue);
  Allocation allocation;
  REQUIRE(!find_allocation(pointer, allocation) || allocation.type != cudaMemoryTypeDevice,
          cudaErrorInvalidValue);
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocate_into(pointer, size, cudaMemoryTypeDevice, Origin::kDevice, 0);
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, cudaErrorInvalidValue);
  return allocate_into(pointer, size, cudaMemoryTypeManaged, Origin::kDevice, flags);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  REQUIRE(pitch, cudaErrorInvalidValue);
  size_t size;
  *pitch = round_up(width, kPitchAlignment);
  REQUIRE(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &size), cudaErrorMemoryAllocation);
  return cudaMalloc(pointer, size);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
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
  REQUIRE(pointer && size && flags < 2 * cudaHostRegisterReadOnly, cudaErrorInvalidValue);
  REQUIRE(track_foreign(pointer, size, cudaMemoryTypeHost, Origin::kRegistered, flags),
          cudaErrorHostMemoryAlreadyRegistered);
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* pointer) {
  REQUIRE(pointer, cudaErrorInvalidValue);
  return release_when_idle(pointer, Origin::kRegistered, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* host) {
  Allocation allocation;
  REQUIRE(flags && find_allocation(host, allocation) && allocation.type == cudaMemoryTypeHost,
          cudaErrorInvalidValue);
  *flags = allocation.flags;
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  Allocation allocation;
  REQUIRE(device && !flags && find_allocation(host, allocation) && allocation.type != cudaMemoryTypeDevice,
          cudaErrorInvalidValue);
  *device = host;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  REQUIRE(attributes, cudaErrorInvalidValue);
  Allocation allocation;
  bool known = find_allocation(pointer, allocation);
  cudaMemoryType type = known ? allocation.type : cudaMemoryTypeUnregistered;
  void* address = const_cast<void*>(pointer);
  bool managed = type == cudaMemoryTypeManaged;
  *attributes = {type,
                 known ? 0 : cudaInvalidDeviceId,
                 known ? address : nullptr,
                 type == cudaMemoryTypeDevice ? nullptr : address,
                 managed ? cudaMemoryTypeDevice : type,
                 managed};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  if (free_bytes) *free_bytes = free_device_memory();
  if (total_bytes) *total_bytes = total_memory();
  return cudaSuccess;
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  REQUIRE(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
          cudaErrorInvalidValue);
  bool names_device = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  return check_managed_range(pointer, size, names_device ? device : 0);
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device, cudaStream_t stream) {
  REQUIRE(find_stream(stream), cudaErrorInvalidResourceHandle);
  return check_managed_range(pointer, size, device);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned flags) {
  REQUIRE(find_stream(stream), cudaErrorInvalidResourceHandle);
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle,
          cudaErrorInvalidValue);
  return check_managed_range(pointer, std::max<size_t>(size, 1), 0);
}
