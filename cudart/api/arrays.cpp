// CUDA arrays, and copies to and from them.
#include "core/arrays.h"

#include "api/copies.h"
#include "core/allocations.h"

namespace gpu2cpu {
namespace {

constexpr size_t kMaxSide = 128 * 1024;

bool is_valid_shape(cudaExtent extent, unsigned flags) {
  if (!extent.width || std::max(extent.width, std::max(extent.height, extent.depth)) > kMaxSide) return false;
  if (flags & cudaArrayCubemap)
    return extent.width == extent.height && extent.depth &&
           (flags & cudaArrayLayered ? extent.depth % 6 == 0 : extent.depth == 6);
  return flags & cudaArrayLayered ? extent.depth != 0 : extent.height || !extent.depth;
}

void destroy(cudaArray* array) {
  arrays.remove(array);
  release(array->data, Origin::kArray);
  delete array;
}

// Finds a rectangle of an array's first slice. Its x and width count bytes.
cudaError_t find_rectangle(const cudaArray* array, size_t x, size_t y, size_t width, size_t height,
                           char*& start) {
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
  REQUIRE(result && format && flags < 2 * cudaArrayTextureGather && is_valid_shape(extent, flags),
          cudaErrorInvalidValue);
  cudaArray array{*format, extent, flags, nullptr, element_bytes(*format), false};
  REQUIRE(array.element_bytes, cudaErrorInvalidChannelDescriptor);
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
  if (!array) return cudaSuccess;
  REQUIRE(arrays.has(array) && !array->is_level, cudaErrorInvalidValue);
  wait_until_unused();
  destroy(array);
  return cudaSuccess;
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* result, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  REQUIRE(result, cudaErrorInvalidValue);
  cudaMipmappedArray* mipmap = mipmaps.add(new cudaMipmappedArray{});
  auto halve = [](size_t& side) {
    if (side <= 1) return false;
    side /= 2;
    return true;
  };
  for (bool shrank = true; shrank && mipmap->level_count < std::max(levels, 1u);) {
    cudaArray*& level = mipmap->levels[mipmap->level_count];
    if (cudaError_t error = cudaMalloc3DArray(&level, format, extent, flags)) {
      cudaFreeMipmappedArray(mipmap);
      return error;
    }
    level->is_level = true;
    mipmap->level_count++;
    shrank = halve(extent.width);
    shrank |= halve(extent.height);
    if (!(flags & (cudaArrayLayered | cudaArrayCubemap))) shrank |= halve(extent.depth);
  }
  *result = mipmap;
  return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level) {
  REQUIRE(mipmaps.has(mipmap), cudaErrorInvalidResourceHandle);
  REQUIRE(array && level < mipmap->level_count, cudaErrorInvalidValue);
  *array = mipmap->levels[level];
  return cudaSuccess;
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  if (!mipmap) return cudaSuccess;
  REQUIRE(mipmaps.remove(mipmap), cudaErrorInvalidValue);
  wait_until_unused();
  for (unsigned i = 0; i < mipmap->level_count; i++) destroy(mipmap->levels[i]);
  delete mipmap;
  return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  REQUIRE(arrays.has(array), cudaErrorInvalidResourceHandle);
  if (format) *format = array->format;
  if (extent) *extent = array->extent;
  if (flags) *flags = array->flags;
  return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  REQUIRE(format, cudaErrorInvalidValue);
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void* src, size_t count,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  char* start;
  TRY(find_run(dst, x, y, count, start));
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
  return cudaMemcpyToArray(dst, dst_x, dst_y, start, count, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void* src, size_t src_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  char* start;
  TRY(find_rectangle(dst, x, y, width, height, start));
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
  return cudaMemcpy2DToArray(dst, dst_x, dst_y, start, src->pitch(), width, height, kind);
}
