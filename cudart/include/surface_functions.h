// Surface reads and writes, through objects and through the references of CUDA 11 and before.
#pragma once
#include "cuda_runtime_api.h"

#ifdef __CUDA__
#include "gpu2cpu/sampler.h"

// On the device, clang makes a variable of this type a 64-bit cell, where binding stores an object's handle.
template <class T, int Type = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
  surface(cudaChannelFormatDesc format = {}) : surfaceReference{format} {}
};

template <class T, int Type>
cudaError_t cudaBindSurfaceToArray(const surface<T, Type>& reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc& format = {}) {
  return cudaBindSurfaceToArray(&reference, array, &format);
}

namespace __gpu2cpu_sampler {

// Either kind of handle.
struct Surface {
  __GPU2CPU_DEVICE_MEMBER Surface(cudaSurfaceObject_t object) : image(open(object).image) {}
  template <class T, int Type>
  __GPU2CPU_DEVICE_MEMBER Surface(surface<T, Type> reference) : Surface(*(cudaSurfaceObject_t*)&reference) {}
  Image image;
};

// Finds the T at byte x of a row, or the nearest one. Returns whether the access is to be made.
template <class T>
__GPU2CPU_DEVICE bool locate(Image image, int x, int y, int z, cudaSurfaceBoundaryMode mode, T*& element) {
  int near_x = clamp_index(x, (int)(image.pitch / sizeof(T) - 1) * (int)sizeof(T) + 1);
  int near_y = clamp_index(y, image.height), near_z = clamp_index(z, image.depth);
  bool inside = near_x == x && near_y == y && near_z == z;
  if (!inside && mode == cudaBoundaryModeTrap) __gpu2cpu_trap(cudaErrorIllegalAddress);
  element = (T*)(image.data + near_z * image.slice_pitch + near_y * image.pitch + near_x);
  return inside || mode == cudaBoundaryModeClamp;
}

}  // namespace __gpu2cpu_sampler

// Defines surfSHAPEread, in two forms, and surfSHAPEwrite. The variadic arguments declare their coordinates.
#define __GPU2CPU_SURFACE(shape, y, z, ...)                                                        \
  template <class T>                                                                               \
  __GPU2CPU_DEVICE T surf##shape##read(__gpu2cpu_sampler::Surface from, __VA_ARGS__,               \
                                       cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {      \
    T* element;                                                                                    \
    return __gpu2cpu_sampler::locate(from.image, x, y, z, mode, element) ? *element : T();         \
  }                                                                                                \
  template <class T>                                                                               \
  __GPU2CPU_DEVICE void surf##shape##read(T* result, __gpu2cpu_sampler::Surface from, __VA_ARGS__, \
                                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {   \
    T* element;                                                                                    \
    *result = __gpu2cpu_sampler::locate(from.image, x, y, z, mode, element) ? *element : T();      \
  }                                                                                                \
  template <class T>                                                                               \
  __GPU2CPU_DEVICE void surf##shape##write(T value, __gpu2cpu_sampler::Surface to, __VA_ARGS__,    \
                                           cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {  \
    T* element;                                                                                    \
    if (__gpu2cpu_sampler::locate(to.image, x, y, z, mode, element)) *element = value;             \
  }

__GPU2CPU_SURFACE(1D, 0, 0, int x)
__GPU2CPU_SURFACE(2D, y, 0, int x, int y)
__GPU2CPU_SURFACE(3D, y, z, int x, int y, int z)
__GPU2CPU_SURFACE(1DLayered, 0, layer, int x, int layer)
__GPU2CPU_SURFACE(2DLayered, y, layer, int x, int y, int layer)
__GPU2CPU_SURFACE(Cubemap, y, face, int x, int y, int face)
__GPU2CPU_SURFACE(CubemapLayered, y, layer_face, int x, int y, int layer_face)
#undef __GPU2CPU_SURFACE
#endif
