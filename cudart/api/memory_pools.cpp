// Stream-ordered allocation. Memory is ready at once, and is freed when its stream gets there.
#include "api/graph_nodes.h"
#include "core/capture.h"
#include "core/device.h"
#include "core/graph_memory.h"

using namespace gpu2cpu;

namespace {

Handles<CUmemPoolHandle_st> created_pools;

// Allocations may outlive their pool and still point to it.
Lazy<std::vector<cudaMemPool_t>> destroyed_pools;

bool is_pool(cudaMemPool_t pool) {
  for (int device = 0; device < device_count(); device++)
    if (pool == &pools_of(device).standard || pool == &pools_of(device).for_graphs) return true;
  return created_pools.has(pool);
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

#define USE_POOL(pool) \
  USE_DEVICE();        \
  REQUIRE(is_pool(pool), cudaErrorInvalidValue)

// Declares `pools`, or leaves the API function.
#define FIND_POOLS(device)    \
  TRY(check_ordinal(device)); \
  TRY(device_status(device)); \
  DevicePools& pools = pools_of(device)

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool, cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(pointer && is_pool(pool), cudaErrorInvalidValue);
  *pointer = nullptr;
  if (!size) return cudaSuccess;
  std::unique_lock lock(table_mutex);
  if (const GraphPoint* point = capture_point(*stream)) {
    cudaMemAllocNodeParams params{};
    params.poolProps.allocType = cudaMemAllocationTypePinned;
    params.poolProps.location = {cudaMemLocationTypeDevice, pool->device};
    params.bytesize = size;
    std::unique_ptr<Task> task;
    TRY(make_allocate_task(*point->capture.graph, params, task));
    pools_of(pool->device).for_graphs.shared_with |= pool->shared_with;
    TRY(submit(*stream, *task));
    return store_result(pointer, params.dptr);
  }
  TRY(check_implicit_capture(*stream));
  *pointer = allocate(size, cudaMemoryTypeDevice, Origin::kDevice, 0, pool);
  // What the stream is still to free is its own to use again.
  if (!*pointer && has_pending_frees(pool->device)) {
    lock.unlock();
    TRY(wait_for(stream->order));
    *pointer = allocate(size, cudaMemoryTypeDevice, Origin::kDevice, 0, pool);
  }
  REQUIRE(*pointer, cudaErrorMemoryAllocation);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t handle) {
  FIND_STREAM(handle);
  return cudaMallocFromPoolAsync(pointer, size, pools_of(stream->order.device).current, handle);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  FIND_STREAM(handle);
  if (!pointer) return cudaSuccess;
  std::unique_lock lock(table_mutex);
  const GraphPoint* point = capture_point(*stream);
  Allocation allocation;
  REQUIRE(point ? may_free(*point->capture.graph, pointer)
                : will_be_live(pointer) && find_allocation(pointer, allocation) &&
                      allocation.origin == Origin::kDevice,
          cudaErrorInvalidValue);
  FreeTask task(pointer);
  lock.unlock();
  TRY(submit(*stream, task));
  if (!point) set_will_be_live(pointer, false);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  FIND_POOLS(device);
  return store_result(pool, &pools.standard);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  FIND_POOLS(device);
  return store_result(pool, pools.current);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  FIND_POOLS(device);
  REQUIRE(is_pool(pool) && pool->device == device, cudaErrorInvalidValue);
  pools.current = pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  USE_DEVICE();
  REQUIRE(pool && properties && properties->allocType == cudaMemAllocationTypePinned, cudaErrorInvalidValue);
  REQUIRE(properties->handleTypes == cudaMemHandleTypeNone &&
              properties->location.type != cudaMemLocationTypeHostNuma,
          cudaErrorNotSupported);
  REQUIRE(!properties->usage, cudaErrorNotSupported);
  REQUIRE(is_device(properties->location), cudaErrorInvalidValue);
  *pool = created_pools.add(new CUmemPoolHandle_st);
  (*pool)->device = properties->location.id;
  (*pool)->max_size = properties->maxSize;
  return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  USE(created_pools, pool);
  created_pools.remove(pool);
  DevicePools& pools = pools_of(pool->device);
  if (pools.current == pool) pools.current = &pools.standard;
  if (pool->used)
    destroyed_pools->push_back(pool);
  else
    delete pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  USE_POOL(pool);
  return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  USE_POOL(pool);
  return get_attribute(pool, attribute, value);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  USE_POOL(pool);
  return set_attribute(pool, attribute, value);
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  USE_POOL(pool);
  REQUIRE(location, cudaErrorInvalidValue);
  REQUIRE(is_device(*location), cudaErrorInvalidDevice);
  bool reaches = can_reach(location->id, pool->device, pool);
  return store_result(flags, reaches ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  USE_POOL(pool);
  REQUIRE(list || !count, cudaErrorInvalidValue);
  uint32_t devices = pool->shared_with;
  for (const cudaMemAccessDesc* access = list; access != list + count; access++) {
    bool grants = access->flags == cudaMemAccessFlagsProtReadWrite;
    // A pool's own device cannot lose its access.
    REQUIRE(is_device(access->location) && (grants || access->location.id != pool->device),
            cudaErrorInvalidDevice);
    REQUIRE(grants || access->flags == cudaMemAccessFlagsProtNone, cudaErrorNotSupported);
    uint32_t bit = 1u << access->location.id;
    devices = grants ? devices | bit : devices & ~bit;
  }
  pool->shared_with = devices;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  FIND_POOLS(device);
  return get_attribute(&pools.for_graphs, to_pool_attribute(attribute), value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  FIND_POOLS(device);
  return set_attribute(&pools.for_graphs, to_pool_attribute(attribute), value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  FIND_POOLS(device);
  return cudaMemPoolTrimTo(&pools.for_graphs, 0);
}
