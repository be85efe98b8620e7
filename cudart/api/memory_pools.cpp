// Stream-ordered allocation. Memory is ready at once, and is freed when its stream gets there.
#include "api/api.h"
#include "core/allocations.h"
#include "core/graphs.h"

using namespace gpu2cpu;

namespace {

CUmemPoolHandle_st default_pool;
std::atomic<cudaMemPool_t> current_pool{&default_pool};
Handles<CUmemPoolHandle_st> created_pools;

// Allocations may outlive their pool and still point to it.
Lazy<std::vector<cudaMemPool_t>> destroyed_pools;

bool is_pool(cudaMemPool_t pool) { return pool == &default_pool || created_pools.has(pool); }

bool is_the_device(const cudaMemLocation& location) {
  return location.type == cudaMemLocationTypeDevice && location.id == 0;
}

bool is_reuse_flag(cudaMemPoolAttr attribute) {
  return attribute >= cudaMemPoolReuseFollowEventDependencies &&
         attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

// A pool reserves no more than is in use.
uint64_t* find_counter(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return &pool->release_threshold;
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
      return &pool->used;
    case cudaMemPoolAttrReservedMemHigh:
      return &pool->reserved_high;
    case cudaMemPoolAttrUsedMemHigh:
      return &pool->used_high;
    default:
      return nullptr;
  }
}

cudaError_t get_attribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  std::lock_guard lock(table_mutex);
  REQUIRE(value && (is_reuse_flag(attribute) || find_counter(pool, attribute)), cudaErrorInvalidValue);
  if (is_reuse_flag(attribute))
    *static_cast<int*>(value) = pool->reuse[attribute - 1];
  else
    *static_cast<uint64_t*>(value) = *find_counter(pool, attribute);
  return cudaSuccess;
}

cudaError_t set_attribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, const void* value) {
  std::lock_guard lock(table_mutex);
  REQUIRE(value, cudaErrorInvalidValue);
  if (is_reuse_flag(attribute)) {
    pool->reuse[attribute - 1] = *static_cast<const int*>(value);
    return cudaSuccess;
  }
  uint64_t *counter = find_counter(pool, attribute), number = *static_cast<const uint64_t*>(value);
  bool is_threshold = attribute == cudaMemPoolAttrReleaseThreshold;
  // A high-water mark can only be reset.
  REQUIRE(counter && counter != &pool->used && (is_threshold || number == 0), cudaErrorInvalidValue);
  *counter = is_threshold ? number : pool->used;
  return cudaSuccess;
}

cudaMemPoolAttr to_pool_attribute(cudaGraphMemAttributeType attribute) {
  constexpr cudaMemPoolAttr kAttributes[] = {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh,
                                             cudaMemPoolAttrReservedMemCurrent,
                                             cudaMemPoolAttrReservedMemHigh};
  return unsigned(attribute) <= cudaGraphMemAttrReservedMemHigh ? kAttributes[attribute] : cudaMemPoolAttr{};
}

}  // namespace

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(pointer && is_pool(pool), cudaErrorInvalidValue);
  TRY(sticky_error);
  *pointer = nullptr;
  if (!size) return cudaSuccess;
  if (stream->capture.active()) {
    cudaMemAllocNodeParams params{};
    params.bytesize = size;
    TRY(reserve_graph_memory(params));
    *pointer = params.dptr;
    AllocateTask task(params);
    return record_error(submit(handle, task));
  }
  *pointer = allocate(size, cudaMemoryTypeDevice, Origin::kDevice, 0, pool);
  REQUIRE(*pointer, cudaErrorMemoryAllocation);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(pointer, size, current_pool, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  if (!pointer) return cudaSuccess;
  REQUIRE(FreeTask::can_free(pointer), cudaErrorInvalidValue);
  FreeTask task(pointer);
  return record_error(submit(stream, task));
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  TRY(cudaDeviceGetMemPool(pool, device));
  *pool = &default_pool;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  REQUIRE(pool, cudaErrorInvalidValue);
  *pool = current_pool;
  return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  REQUIRE(is_pool(pool), cudaErrorInvalidValue);
  current_pool = pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  REQUIRE(pool && properties && properties->allocType == cudaMemAllocationTypePinned &&
              is_the_device(properties->location),
          cudaErrorInvalidValue);
  REQUIRE(properties->handleTypes == cudaMemHandleTypeNone, cudaErrorNotSupported);
  *pool = created_pools.add(new CUmemPoolHandle_st);
  (*pool)->max_size = properties->maxSize;
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  std::lock_guard lock(table_mutex);
  REQUIRE(created_pools.remove(pool), cudaErrorInvalidValue);
  if (current_pool == pool) current_pool = &default_pool;
  if (pool->used)
    destroyed_pools->push_back(pool);
  else
    delete pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return record_error(is_pool(pool) ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  REQUIRE(is_pool(pool), cudaErrorInvalidValue);
  return get_attribute(pool, attribute, value);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  REQUIRE(is_pool(pool), cudaErrorInvalidValue);
  return set_attribute(pool, attribute, value);
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  REQUIRE(flags && location && is_pool(pool), cudaErrorInvalidValue);
  REQUIRE(is_the_device(*location), cudaErrorInvalidDevice);
  *flags = cudaMemAccessFlagsProtReadWrite;
  return cudaSuccess;
}

// The only device owns every pool, and cannot lose its access.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  REQUIRE(is_pool(pool) && (list || !count), cudaErrorInvalidValue);
  for (size_t i = 0; i < count; i++)
    REQUIRE(is_the_device(list[i].location) && list[i].flags == cudaMemAccessFlagsProtReadWrite,
            cudaErrorInvalidDevice);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  return get_attribute(&graph_pool, to_pool_attribute(attribute), value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  REQUIRE(device == 0, cudaErrorInvalidDevice);
  return set_attribute(&graph_pool, to_pool_attribute(attribute), value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return record_error(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}
