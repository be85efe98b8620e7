// Advice about managed memory. Host and devices share all memory, so none of it moves anything.
#include <sys/mman.h>
#include <unistd.h>

#include "api/api.h"
#include "core/allocations.h"

using namespace gpu2cpu;

namespace {

cudaMemLocation location_of(int device) {
  if (device == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}

int device_at(cudaMemLocation where) {
  if (where.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  return where.type == cudaMemLocationTypeDevice ? where.id : cudaCpuDeviceId;
}

// Checks a location, and gives it the form that queries return.
cudaError_t resolve_location(cudaMemLocation& where) {
  REQUIRE(where.type >= cudaMemLocationTypeDevice && where.type <= cudaMemLocationTypeHostNumaCurrent,
          cudaErrorInvalidValue);
  if (where.type == cudaMemLocationTypeDevice) REQUIRE(is_device(where.id), cudaErrorInvalidDevice);
  if (where.type == cudaMemLocationTypeHostNuma) REQUIRE(where.id >= 0, cudaErrorInvalidValue);
  if (where.type == cudaMemLocationTypeHost) where.id = 0;
  if (where.type == cudaMemLocationTypeHostNumaCurrent) where = {cudaMemLocationTypeHostNuma, 0};
  return cudaSuccess;
}

bool is_mapped(const void* pointer, size_t size) {
  uintptr_t start = reinterpret_cast<uintptr_t>(pointer), offset = start % getpagesize();
  return fits(start, size, PTRDIFF_MAX) &&
         msync(reinterpret_cast<void*>(start - offset), offset + size, MS_ASYNC) == 0;
}

// Ordinary host memory may be advised too, since devices can use it, but nothing can read that back.
template <class Change>
cudaError_t advise(const void* pointer, size_t size, Change change) {
  std::lock_guard lock(table_mutex);
  REQUIRE(size && is_valid_range(pointer, size), cudaErrorInvalidValue);
  Allocation allocation;
  if (!find_allocation(pointer, allocation))
    return record_error(is_mapped(pointer, size) ? cudaSuccess : cudaErrorInvalidValue);
  REQUIRE(allocation.type != cudaMemoryTypeDevice, cudaErrorInvalidValue);
  if (AdviceMap* advice = find_advice(pointer))
    advice->change(static_cast<const char*>(pointer) - allocation.base, size, change);
  return cudaSuccess;
}

cudaError_t read_advice(int* out, size_t bytes, cudaMemRangeAttribute attribute, const Advice& advice) {
  REQUIRE(out && bytes && bytes % sizeof *out == 0, cudaErrorInvalidValue);
  if (attribute == cudaMemRangeAttributeAccessedBy) {
    int* end = out + bytes / sizeof *out;
    for (int device = cudaCpuDeviceId; device < kMaxDevices && out < end; device++)
      if (advice.accessed_by >> (device + 1) & 1) *out++ = device;
    std::fill(out, end, cudaInvalidDeviceId);
    return cudaSuccess;
  }
  REQUIRE(bytes == sizeof *out, cudaErrorInvalidValue);
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
      return store_result(out, advice.read_mostly);
    case cudaMemRangeAttributePreferredLocation:
      return store_result(out, device_at(advice.preferred));
    case cudaMemRangeAttributePreferredLocationType:
      return store_result(out, advice.preferred.type);
    case cudaMemRangeAttributePreferredLocationId:
      return store_result(out, advice.preferred.id);
    case cudaMemRangeAttributeLastPrefetchLocation:
      return store_result(out, device_at(advice.last_prefetch));
    case cudaMemRangeAttributeLastPrefetchLocationType:
      return store_result(out, advice.last_prefetch.type);
    case cudaMemRangeAttributeLastPrefetchLocationId:
      return store_result(out, advice.last_prefetch.id);
    default:
      return record_error(cudaErrorInvalidValue);
  }
}

}  // namespace

cudaError_t cudaMemAdvise_v2(const void* pointer, size_t size, cudaMemoryAdvise advice,
                             cudaMemLocation where) {
  USE_DEVICE();
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
      return advise(pointer, size, [&](Advice& a) { a.read_mostly = advice == cudaMemAdviseSetReadMostly; });
    case cudaMemAdviseSetPreferredLocation:
      TRY(resolve_location(where));
      return advise(pointer, size, [&](Advice& a) { a.preferred = where; });
    case cudaMemAdviseUnsetPreferredLocation:
      return advise(pointer, size, [](Advice& a) { a.preferred = {}; });
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      TRY(resolve_location(where));
      REQUIRE(where.type != cudaMemLocationTypeHostNuma, cudaErrorInvalidValue);
      return advise(pointer, size, [&](Advice& a) {
        uint32_t bit = 1u << (device_at(where) + 1);
        a.accessed_by = advice == cudaMemAdviseSetAccessedBy ? a.accessed_by | bit : a.accessed_by & ~bit;
      });
  }
  return record_error(cudaErrorInvalidValue);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise_v2(pointer, size, advice, location_of(device));
}

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t size, cudaMemLocation where, unsigned flags,
                                    cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(!flags, cudaErrorInvalidValue);
  TRY(check_implicit_capture(*stream));
  TRY(resolve_location(where));
  return advise(pointer, size, [&](Advice& a) { a.last_prefetch = where; });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device, cudaStream_t stream) {
  return cudaMemPrefetchAsync_v2(pointer, size, location_of(device), 0, stream);
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* data_sizes, cudaMemRangeAttribute* attributes,
                                      size_t count, const void* pointer, size_t size) {
  USE_DEVICE();
  std::lock_guard lock(table_mutex);
  Allocation allocation;
  REQUIRE(data && data_sizes && attributes && count && size && find_allocation(pointer, allocation) &&
              find_advice(pointer) && is_valid_range(pointer, size),
          cudaErrorInvalidValue);
  Advice advice = find_advice(pointer)->common(static_cast<const char*>(pointer) - allocation.base, size);
  for (size_t i = 0; i < count; i++)
    TRY(read_advice(static_cast<int*>(data[i]), data_sizes[i], attributes[i], advice));
  return cudaSuccess;
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t size) {
  return cudaMemRangeGetAttributes(&data, &data_size, &attribute, 1, pointer, size);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, size_t size, unsigned flags) {
  FIND_STREAM(handle);
  bool is_legacy = stream->order.id == StreamOrder::kLegacy;
  REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
              (flags == cudaMemAttachSingle && !is_legacy),
          cudaErrorInvalidValue);
  TRY(check_implicit_capture(*stream));
  Allocation allocation;
  if (find_allocation(pointer, allocation) && allocation.type == cudaMemoryTypeManaged) {
    REQUIRE(!size || size == allocation.size, cudaErrorInvalidValue);
    return cudaSuccess;
  }
  return advise(pointer, size, [](Advice&) {});
}
