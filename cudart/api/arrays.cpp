// CUDA arrays, and copies to and from them.
#include "core/arrays.h"

#include "api/copies.h"
#include "core/capture.h"
#include "core/device.h"

namespace gpu2cpu {
namespace {

bool is_valid_shape(cudaExtent extent, unsigned flags) {
  const cudaDeviceProp p = device_properties(current_device());
  auto within = [&](size_t width, size_t height, size_t depth) {
    return extent.width - 1 < width && (height ? extent.height - 1 < height : !extent.height) &&
           (depth ? extent.depth - 1 < depth : !extent.depth);
  };
  auto within_all = [&](const int(&limits)[3]) { return within(limits[0], limits[1], limits[2]); };
  if (flags & cudaArrayTextureGather)
    return !(flags & (cudaArrayLayered | cudaArrayCubemap)) &&
           within(p.maxTexture2DGather[0], p.maxTexture2DGather[1], 0);
  if (flags & cudaArrayCubemap)
    return extent.width == extent.height && extent.depth % 6 == 0 &&
           within(p.maxTextureCubemap, p.maxTextureCubemap,
                  flags & cudaArrayLayered ? p.maxTextureCubemapLayered[1] : 6);
  if (flags & cudaArrayLayered)
    return within(p.maxTexture1DLayered[0], 0, p.maxTexture1DLayered[1]) || within_all(p.maxTexture2DLayered);
  bool is_surface = flags & cudaArraySurfaceLoadStore;
  return within(is_surface ? p.maxSurface1D : p.maxTexture1D, 0, 0) ||
         within(p.maxTexture2D[0], p.maxTexture2D[1], 0) || within_all(p.maxTexture3D) ||
         (!is_surface && within_all(p.maxTexture3DAlt));
}

// Finds a rectangle of an array's first slice. Its x and width count bytes.
cudaError_t find_rectangle(const cudaArray* array, size_t x, size_t y, size_t width, size_t height,
                           char*& start) {
  USE_DEVICE();
  if (!arrays.has(array)) return cudaErrorInvalidResourceHandle;
  if (x > array->pitch() || width > array->pitch() - x || y > array->rows() || height > array->rows() - y)
    return cudaErrorInvalidValue;
  start = array->data + y * array->pitch() + x;
  return cudaSuccess;
}

// Finds bytes that may run on over several rows.
cudaError_t find_run(const cudaArray* array, size_t x, size_t y, size_t count, char*& start) {
  if (cudaError_t error = find_rectangle(array, x, y, 0, 1, start)) return error;
  return count <= (array->rows() - y) * array->pitch() - x ? cudaSuccess : cudaErrorInvalidValue;
}

}  // namespace
}  // namespace gpu2cpu

using namespace gpu2cpu;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* result, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  USE_DEVICE();
  REQUIRE(result && format && flags < 2 * cudaArrayTextureGather && is_valid_shape(extent, flags),
          cudaErrorInvalidValue);
  cudaArray array{*format, extent, flags, nullptr, element_bytes(*format), false, current_device()};
  REQUIRE(array.element_bytes, cudaErrorInvalidChannelDescriptor);
  TRY(check_unsafe_call());
  array.data = static_cast<char*>(
      allocate(array.pitch() * array.rows() * array.slices(), cudaMemoryTypeDevice, Origin::kArray));
  REQUIRE(array.data, cudaErrorMemoryAllocation);
  *result = arrays.add(new cudaArray(array));
  return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  USE_DEVICE();
  if (!array) return cudaSuccess;
  REQUIRE(arrays.has(array) && !array->is_level, cudaErrorInvalidValue);
  TRY(check_unsafe_call());
  wait_until_unused(array->device);
  destroy_array(array);
  return cudaSuccess;
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* result, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  USE_DEVICE();
  const cudaDeviceProp p = device_properties(current_device());
  REQUIRE(result && extent.width <= size_t(extent.height ? p.maxTexture2DMipmap[0] : p.maxTexture1DMipmap) &&
              extent.height <= size_t(p.maxTexture2DMipmap[1]),
          cudaErrorInvalidValue);
  cudaMipmappedArray* mipmap = new cudaMipmappedArray{};
  auto halve = [](size_t& side) {
    if (side <= 1) return false;
    side /= 2;
    return true;
  };
  for (bool shrank = true; shrank && mipmap->level_count < std::max(levels, 1u);) {
    cudaArray*& level = mipmap->levels[mipmap->level_count];
    if (cudaError_t error = cudaMalloc3DArray(&level, format, extent, flags)) {
      destroy_mipmap(mipmap);
      return error;
    }
    level->is_level = true;
    mipmap->level_count++;
    shrank = halve(extent.width);
    shrank |= halve(extent.height);
    if (!(flags & (cudaArrayLayered | cudaArrayCubemap))) shrank |= halve(extent.depth);
  }
  *result = mipmaps.add(mipmap);
  return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  USE_DEVICE();
  REQUIRE(mipmaps.has(mipmap), cudaErrorInvalidResourceHandle);
  REQUIRE(array && level < mipmap->level_count, cudaErrorInvalidValue);
  *array = mipmap->levels[level];
  return cudaSuccess;
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  USE_DEVICE();
  if (!mipmap) return cudaSuccess;
  REQUIRE(mipmaps.has(mipmap), cudaErrorInvalidValue);
  TRY(check_unsafe_call());
  wait_until_unused(mipmap->levels[0]->device);
  destroy_mipmap(mipmap);
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  USE_DEVICE();
  REQUIRE(arrays.has(array), cudaErrorInvalidResourceHandle);
  if (format) *format = array->format;
  if (extent) *extent = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  USE_DEVICE();
  REQUIRE(format, cudaErrorInvalidValue);
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void* src, size_t count,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  char* start;
  TRY(find_run(dst, x, y, count, start));
  REQUIRE(may_write_device(kind), cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(start, src, count, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t x, size_t y, const void* src, size_t count,
                              cudaMemcpyKind kind) {
  return cudaMemcpyToArrayAsync(dst, x, y, src, count, kind, kSynchronous);
}

cudaError_t cudaMemcpyFromArrayAsync(void* dst, cudaArray_const_t src, size_t x, size_t y, size_t count,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  char* start;
  TRY(find_run(src, x, y, count, start));
  REQUIRE(may_read_device(kind), cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(dst, start, count, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t x, size_t y, size_t count,
                                cudaMemcpyKind kind) {
  return cudaMemcpyFromArrayAsync(dst, src, x, y, count, kind, kSynchronous);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y, cudaArray_const_t src,
                                   size_t src_x, size_t src_y, size_t count, cudaMemcpyKind kind) {
  char* start;
  TRY(find_run(src, src_x, src_y, count, start));
  REQUIRE(may_read_device(kind), cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyToArray(dst, dst_x, dst_y, start, count, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void* src, size_t src_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  char* start;
  TRY(find_rectangle(dst, x, y, width, height, start));
  REQUIRE(may_write_device(kind), cudaErrorInvalidMemcpyDirection);
  return cudaMemcpy2DAsync(start, dst->pitch(), src, src_pitch, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t x, size_t y, const void* src, size_t src_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return cudaMemcpy2DToArrayAsync(dst, x, y, src, src_pitch, width, height, kind, kSynchronous);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* dst, size_t dst_pitch, cudaArray_const_t src, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  char* start;
  TRY(find_rectangle(src, x, y, width, height, start));
  REQUIRE(may_read_device(kind), cudaErrorInvalidMemcpyDirection);
  return cudaMemcpy2DAsync(dst, dst_pitch, start, src->pitch(), width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* dst, size_t dst_pitch, cudaArray_const_t src, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return cudaMemcpy2DFromArrayAsync(dst, dst_pitch, src, x, y, width, height, kind, kSynchronous);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y, cudaArray_const_t src,
                                     size_t src_x, size_t src_y, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  char* start;
  TRY(find_rectangle(src, src_x, src_y, width, height, start));
  REQUIRE(may_read_device(kind), cudaErrorInvalidMemcpyDirection);
  return cudaMemcpy2DToArray(dst, dst_x, dst_y, start, src->pitch(), width, height, kind);
}
