// Texture and surface objects and references.
#include "core/textures.h"

#include "api/api.h"
#include "core/device.h"

using namespace gpu2cpu;

namespace {

cudaError_t bind_texture(size_t* offset, const textureReference* reference,
                         const cudaResourceDesc& resource) {
  USE_DEVICE();
  REQUIRE(reference, cudaErrorInvalidTexture);
  cudaTextureDesc sampling = sampling_of(*reference);
  unsigned long long handle;
  TRY(create_texture(&handle, &resource, &sampling));
  if (offset) *offset = 0;
  bind_reference(reference, true, handle);
  return cudaSuccess;
}

cudaResourceDesc array_resource(cudaArray_const_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray, {}};
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return resource;
}

// Linear memory must have the alignment and the limits that the device reports.
bool suits_hardware(const cudaResourceDesc& resource) {
  const cudaDeviceProp p = device_properties(current_device());
  auto is_aligned = [&](const void* start) {
    return reinterpret_cast<uintptr_t>(start) % p.textureAlignment == 0;
  };
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    size_t element = element_bytes(linear.desc);
    return is_aligned(linear.devPtr) &&
           (!element || linear.sizeInBytes / element <= size_t(p.maxTexture1DLinear));
  }
  if (resource.resType != cudaResourceTypePitch2D) return true;
  const auto& rows = resource.res.pitch2D;
  return is_aligned(rows.devPtr) && rows.pitchInBytes % p.texturePitchAlignment == 0 &&
         rows.width <= size_t(p.maxTexture2DLinear[0]) && rows.height <= size_t(p.maxTexture2DLinear[1]) &&
         rows.pitchInBytes <= size_t(p.maxTexture2DLinear[2]);
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  USE_DEVICE();
  REQUIRE(!view, cudaErrorNotSupported);
  REQUIRE(resource && sampling && suits_hardware(*resource), cudaErrorInvalidValue);
  REQUIRE(resource->resType != cudaResourceTypeMipmappedArray || sampling->normalizedCoords,
          cudaErrorInvalidValue);
  return record_error(create_texture(object, resource, sampling));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  USE_DEVICE();
  return record_error(destroy_texture(object));
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
  USE_DEVICE();
  REQUIRE(resource && textures.has(texture_of(object)), cudaErrorInvalidValue);
  *resource = texture_of(object)->resource;
  return cudaSuccess;
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t object) {
  USE_DEVICE();
  REQUIRE(sampling && textures.has(texture_of(object)), cudaErrorInvalidValue);
  *sampling = texture_of(object)->sampling;
  return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  USE_DEVICE();
  REQUIRE(resource && resource->resType == cudaResourceTypeArray, cudaErrorInvalidValue);
  cudaTextureDesc sampling{};
  return record_error(create_texture(object, resource, &sampling));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  USE_DEVICE();
  return record_error(destroy_texture(object));
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t object) {
  return cudaGetTextureObjectResourceDesc(resource, object);
}

cudaError_t cudaBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                            const cudaChannelFormatDesc* format, size_t size) {
  USE_DEVICE();
  REQUIRE(format, cudaErrorInvalidValue);
  // The default size, UINT_MAX, stands for the rest of the allocation, and programs overstate sizes freely.
  if (Allocation allocation; find_allocation(pointer, allocation))
    size = std::min<size_t>(size, allocation.base + allocation.size - static_cast<const char*>(pointer));
  cudaResourceDesc resource{cudaResourceTypeLinear, {}};
  resource.res.linear = {const_cast<void*>(pointer), *format, size};
  return bind_texture(offset, reference, resource);
}

cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                              const cudaChannelFormatDesc* format, size_t width, size_t height,
                              size_t pitch) {
  USE_DEVICE();
  REQUIRE(format, cudaErrorInvalidValue);
  cudaResourceDesc resource{cudaResourceTypePitch2D, {}};
  resource.res.pitch2D = {const_cast<void*>(pointer), *format, width, height, pitch};
  return bind_texture(offset, reference, resource);
}

cudaError_t cudaBindTextureToArray(const textureReference* reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc*) {
  return bind_texture(nullptr, reference, array_resource(array));
}

cudaError_t cudaBindTextureToMipmappedArray(const textureReference* reference,
                                            cudaMipmappedArray_const_t mipmap, const cudaChannelFormatDesc*) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray, {}};
  resource.res.mipmap.mipmap = const_cast<cudaMipmappedArray_t>(mipmap);
  return bind_texture(nullptr, reference, resource);
}

cudaError_t cudaUnbindTexture(const textureReference* reference) {
  USE_DEVICE();
  REQUIRE(reference, cudaErrorInvalidTexture);
  bind_reference(reference, true, 0);
  return cudaSuccess;
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference* reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc*) {
  USE_DEVICE();
  REQUIRE(reference, cudaErrorInvalidSurface);
  cudaResourceDesc resource = array_resource(array);
  cudaSurfaceObject_t handle;
  TRY(cudaCreateSurfaceObject(&handle, &resource));
  bind_reference(reference, false, handle);
  return cudaSuccess;
}
