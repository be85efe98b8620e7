// Texture and surface objects, and the references that are bound to them.
#include <gpu2cpu/texture_layout.h>
#include <string.h>

#include "allocations.h"
#include "arrays.h"
#include "modules.h"
#include "queue.h"
#include "watcher.h"

using namespace gpu2cpu;

namespace {

// A surface is a texture that is never sampled.
struct Texture : __gpu2cpu_texture {
  cudaResourceDesc resource;
  cudaTextureDesc sampling;
  __gpu2cpu_image images[sizeof cudaMipmappedArray::levels / sizeof(cudaArray*)];
};

Handles<Texture> objects;

Texture* from_handle(unsigned long long handle) { return reinterpret_cast<Texture*>(handle); }

__gpu2cpu_image image_of(const cudaArray& array) {
  return {array.data,
          int(array.extent.width),
          int(array.rows()),
          int(array.slices()),
          int(array.element_bytes),
          array.pitch(),
          array.pitch() * array.rows()};
}

cudaError_t describe_rows(Texture& texture, void* start, const cudaChannelFormatDesc& format, size_t width,
                          size_t height, size_t pitch) {
  size_t element = element_bytes(format);
  if (!element) return cudaErrorInvalidChannelDescriptor;
  if (!width || !height || width > INT32_MAX || height > INT32_MAX || pitch < width * element)
    return cudaErrorInvalidValue;
  if (reinterpret_cast<uintptr_t>(start) % element || (height > 1 && pitch % element))
    return cudaErrorInvalidValue;
  if (!is_valid_range(start, pitch * (height - 1) + width * element)) return cudaErrorInvalidValue;
  texture.images[0] = {static_cast<char*>(start), int(width), int(height), 1, int(element), pitch, 0};
  return cudaSuccess;
}

cudaError_t describe_images(Texture& texture, cudaChannelFormatDesc& format) {
  const auto& resource = texture.resource.res;
  texture.level_count = 1;
  switch (texture.resource.resType) {
    case cudaResourceTypeArray:
      if (!arrays.has(resource.array.array)) return cudaErrorInvalidResourceHandle;
      format = resource.array.array->format;
      texture.images[0] = image_of(*resource.array.array);
      return cudaSuccess;
    case cudaResourceTypeMipmappedArray: {
      const cudaMipmappedArray* mipmap = resource.mipmap.mipmap;
      if (!mipmaps.has(mipmap)) return cudaErrorInvalidResourceHandle;
      format = mipmap->levels[0]->format;
      texture.level_count = mipmap->level_count;
      for (int i = 0; i < texture.level_count; i++) texture.images[i] = image_of(*mipmap->levels[i]);
      return cudaSuccess;
    }
    case cudaResourceTypeLinear: {
      format = resource.linear.desc;
      size_t size = resource.linear.sizeInBytes;
      return describe_rows(texture, resource.linear.devPtr, format,
                           size / max<size_t>(element_bytes(format), 1), 1, size);
    }
    case cudaResourceTypePitch2D: {
      const auto& rows = resource.pitch2D;
      format = rows.desc;
      return describe_rows(texture, rows.devPtr, format, rows.width, rows.height, rows.pitchInBytes);
    }
  }
  return cudaErrorInvalidValue;
}

cudaError_t describe_sampling(Texture& texture, const cudaTextureDesc& sampling) {
  if (sampling.sRGB || sampling.seamlessCubemap) return cudaErrorNotSupported;
  bool is_float = texture.kind == cudaChannelFormatKindFloat;
  bool normalizes = sampling.readMode == cudaReadModeNormalizedFloat && !is_float;
  bool linear =
      sampling.filterMode == cudaFilterModeLinear && texture.resource.resType != cudaResourceTypeLinear;
  if (normalizes && texture.channel_bits == 32) return cudaErrorInvalidNormSetting;
  if (linear && !is_float && !normalizes) return cudaErrorInvalidFilterSetting;

  texture.sampling = sampling;
  texture.linear = linear;
  texture.linear_levels = sampling.mipmapFilterMode == cudaFilterModeLinear && (is_float || normalizes);
  texture.normalized_coordinates = sampling.normalizedCoords;
  texture.unit =
      normalizes ? (1 << (texture.channel_bits - (texture.kind == cudaChannelFormatKindSigned))) - 1 : 0;
  for (int i = 0; i < 3; i++) {
    // Wrapping and mirroring need normalised coordinates.
    bool clamps = !sampling.normalizedCoords && sampling.addressMode[i] != cudaAddressModeBorder;
    texture.address_mode[i] = clamps ? cudaAddressModeClamp : sampling.addressMode[i];
  }
  float last_level = texture.level_count - 1;
  texture.min_level = min(max(sampling.minMipmapLevelClamp, 0.0f), last_level);
  texture.max_level = min(max(sampling.maxMipmapLevelClamp, 0.0f), last_level);
  texture.level_bias = sampling.mipmapLevelBias;
  memcpy(texture.border, sampling.borderColor, sizeof texture.border);
  if (!is_float && !normalizes)
    for (int i = 0; i < 4; i++) texture.border[i] = static_cast<long>(sampling.borderColor[i]);
  return cudaSuccess;
}

cudaError_t create(unsigned long long* handle, const cudaResourceDesc* resource,
                   const cudaTextureDesc* sampling) {
  REQUIRE(handle && resource && sampling, cudaErrorInvalidValue);
  Texture texture{};
  texture.resource = *resource;
  cudaChannelFormatDesc format;
  TRY(describe_images(texture, format));
  texture.image = texture.images[0];
  texture.channel_bits = format.x;
  texture.channels = texture.image.element_bytes * 8 / format.x;
  texture.kind = format.f;
  TRY(describe_sampling(texture, *sampling));
  Texture* object = objects.add(new Texture(texture));
  object->levels = object->images;
  // Device code reads the object, which the sanitizer would take for host memory.
  if (watcher) track_foreign(object, sizeof *object, cudaMemoryTypeDevice, Origin::kVariable, 0);
  *handle = reinterpret_cast<uintptr_t>(object);
  return cudaSuccess;
}

cudaError_t destroy(unsigned long long handle) {
  if (!handle) return cudaSuccess;
  REQUIRE(objects.remove(from_handle(handle)), cudaErrorInvalidValue);
  wait_until_unused();
  if (watcher) release(from_handle(handle), Origin::kVariable);
  delete from_handle(handle);
  return cudaSuccess;
}

// References. The device's variable of the same name holds the handle of an object that is made at binding.

struct Binding {
  const void* reference;
  bool is_texture;
  unsigned long long handle;
};

AddressMap bindings;

cudaTextureDesc sampling_of(const textureReference& reference) {
  cudaTextureDesc sampling{};
  memcpy(sampling.addressMode, reference.addressMode, sizeof sampling.addressMode);
  sampling.filterMode = reference.filterMode;
  sampling.readMode = reference.__read_mode;
  sampling.sRGB = reference.sRGB;
  sampling.normalizedCoords = reference.normalized;
  sampling.mipmapFilterMode = reference.mipmapFilterMode;
  sampling.mipmapLevelBias = reference.mipmapLevelBias;
  sampling.minMipmapLevelClamp = reference.minMipmapLevelClamp;
  sampling.maxMipmapLevelClamp = reference.maxMipmapLevelClamp;
  return sampling;
}

// A program may change a reference's fields after binding it, and the next launch sees that.
cudaError_t refresh() {
  Lock lock(tables);
  for (const void* at = nullptr; auto* binding = static_cast<Binding*>(bindings.above(at));) {
    at = binding->reference;
    Variable unused;
    if (!binding->is_texture || !find_variable(at, unused)) continue;
    Texture& texture = *from_handle(binding->handle);
    cudaTextureDesc sampling = sampling_of(*static_cast<const textureReference*>(at));
    if (memcmp(&sampling, &texture.sampling, sizeof sampling) != 0) TRY(describe_sampling(texture, sampling));
  }
  return cudaSuccess;
}

// Makes the reference stand for an object, which it then owns, or for none.
cudaError_t attach(const void* reference, bool is_texture, unsigned long long handle) {
  wait_until_unused();
  Binding* old;
  {
    Lock lock(tables);
    old = static_cast<Binding*>(bindings.find(reference));
    bindings.erase(reference);
    if (handle) bindings.set(reference, new Binding{reference, is_texture, handle});
    // A reference that no kernel reads has no variable.
    if (Variable variable; find_variable(reference, variable))
      memcpy(variable.address, &handle, sizeof handle);
    refresh_texture_references = refresh;
  }
  if (old) destroy(old->handle);
  delete old;
  return cudaSuccess;
}

cudaError_t bind(size_t* offset, const textureReference* reference, const cudaResourceDesc& resource) {
  REQUIRE(reference, cudaErrorInvalidTexture);
  cudaTextureDesc sampling = sampling_of(*reference);
  unsigned long long handle;
  TRY(create(&handle, &resource, &sampling));
  if (offset) *offset = 0;
  return attach(reference, true, handle);
}

cudaResourceDesc array_resource(cudaArray_const_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray, {}};
  resource.res.array.array = const_cast<cudaArray_t>(array);
  return resource;
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  REQUIRE(!view, cudaErrorNotSupported);
  return create(object, resource, sampling);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return destroy(object); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
  REQUIRE(resource && objects.has(from_handle(object)), cudaErrorInvalidValue);
  *resource = from_handle(object)->resource;
  return cudaSuccess;
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t object) {
  REQUIRE(sampling && objects.has(from_handle(object)), cudaErrorInvalidValue);
  *sampling = from_handle(object)->sampling;
  return cudaSuccess;
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  REQUIRE(resource && resource->resType == cudaResourceTypeArray, cudaErrorInvalidValue);
  cudaTextureDesc sampling{};
  return create(object, resource, &sampling);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) { return destroy(object); }

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t object) {
  return cudaGetTextureObjectResourceDesc(resource, object);
}

cudaError_t cudaBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                            const cudaChannelFormatDesc* format, size_t size) {
  REQUIRE(format, cudaErrorInvalidValue);
  // The default size, UINT_MAX, stands for the rest of the allocation, and programs overstate sizes freely.
  if (Allocation allocation; find_allocation(pointer, allocation))
    size = min<size_t>(size, allocation.base + allocation.size - static_cast<const char*>(pointer));
  cudaResourceDesc resource{cudaResourceTypeLinear, {}};
  resource.res.linear = {const_cast<void*>(pointer), *format, size};
  return bind(offset, reference, resource);
}

cudaError_t cudaBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                              const cudaChannelFormatDesc* format, size_t width, size_t height,
                              size_t pitch) {
  REQUIRE(format, cudaErrorInvalidValue);
  cudaResourceDesc resource{cudaResourceTypePitch2D, {}};
  resource.res.pitch2D = {const_cast<void*>(pointer), *format, width, height, pitch};
  return bind(offset, reference, resource);
}

cudaError_t cudaBindTextureToArray(const textureReference* reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc*) {
  return bind(nullptr, reference, array_resource(array));
}

cudaError_t cudaBindTextureToMipmappedArray(const textureReference* reference,
                                            cudaMipmappedArray_const_t mipmap, const cudaChannelFormatDesc*) {
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray, {}};
  resource.res.mipmap.mipmap = const_cast<cudaMipmappedArray_t>(mipmap);
  return bind(nullptr, reference, resource);
}

cudaError_t cudaUnbindTexture(const textureReference* reference) {
  REQUIRE(reference, cudaErrorInvalidTexture);
  return attach(reference, true, 0);
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference* reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc*) {
  REQUIRE(reference, cudaErrorInvalidSurface);
  cudaResourceDesc resource = array_resource(array);
  cudaSurfaceObject_t handle;
  TRY(cudaCreateSurfaceObject(&handle, &resource));
  return attach(reference, false, handle);
}
