// Texture fetches, through objects and through the references of CUDA 11 and before.
#pragma once
#include "channel_descriptor.h"

#ifdef __CUDA__
#include "gpu2cpu/sampler.h"

// On the device, clang makes a variable of this type a 64-bit cell, where binding stores an object's handle.
template <class T, int Type = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
  texture(int normalize = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp)
      : texture(normalize, filter, address, cudaCreateChannelDesc<T>()) {}
  texture(int normalize, cudaTextureFilterMode filter, cudaTextureAddressMode address,
          cudaChannelFormatDesc format)
      : textureReference{
            normalize, filter, {address, address, address}, format, 0, 0, cudaFilterModePoint, 0, 0,
            0,         Mode} {}
};

#define __GPU2CPU_REFERENCE template <class T, int Type, cudaTextureReadMode Mode>

__GPU2CPU_REFERENCE cudaError_t cudaBindTexture(size_t* offset, const texture<T, Type, Mode>& t,
                                                const void* pointer, const cudaChannelFormatDesc& format,
                                                size_t size = UINT_MAX) {
  return cudaBindTexture(offset, &t, pointer, &format, size);
}
__GPU2CPU_REFERENCE cudaError_t cudaBindTexture(size_t* offset, const texture<T, Type, Mode>& t,
                                                const void* pointer, size_t size = UINT_MAX) {
  return cudaBindTexture(offset, &t, pointer, &t.channelDesc, size);
}
__GPU2CPU_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, const texture<T, Type, Mode>& t,
                                                  const void* pointer, const cudaChannelFormatDesc& format,
                                                  size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &t, pointer, &format, width, height, pitch);
}
__GPU2CPU_REFERENCE cudaError_t cudaBindTexture2D(size_t* offset, const texture<T, Type, Mode>& t,
                                                  const void* pointer, size_t width, size_t height,
                                                  size_t pitch) {
  return cudaBindTexture2D(offset, &t, pointer, &t.channelDesc, width, height, pitch);
}
__GPU2CPU_REFERENCE cudaError_t cudaBindTextureToArray(const texture<T, Type, Mode>& t,
                                                       cudaArray_const_t array,
                                                       const cudaChannelFormatDesc& format = {}) {
  return cudaBindTextureToArray(&t, array, &format);
}
__GPU2CPU_REFERENCE cudaError_t cudaBindTextureToMipmappedArray(const texture<T, Type, Mode>& t,
                                                                cudaMipmappedArray_const_t mipmap,
                                                                const cudaChannelFormatDesc& format = {}) {
  return cudaBindTextureToMipmappedArray(&t, mipmap, &format);
}
__GPU2CPU_REFERENCE cudaError_t cudaUnbindTexture(const texture<T, Type, Mode>& t) {
  return cudaUnbindTexture(&t);
}

// Defines a fetch in its three forms. `texel` is an expression over the parameters and the descriptor `t`.
// A reference is passed by value, because only that tells clang that the host sets a static one.
#define __GPU2CPU_SPREAD(...) __VA_ARGS__
#define __GPU2CPU_FETCH(name, parameters, arguments, texel)                                         \
  template <class T>                                                                                \
  __GPU2CPU_DEVICE T name(cudaTextureObject_t object, __GPU2CPU_SPREAD parameters) {                \
    __gpu2cpu_sampler::Texture t = __gpu2cpu_sampler::open(object);                                 \
    return __gpu2cpu_sampler::Result<T>::from(__gpu2cpu_sampler::texel);                            \
  }                                                                                                 \
  template <class T>                                                                                \
  __GPU2CPU_DEVICE void name(T* result, cudaTextureObject_t object, __GPU2CPU_SPREAD parameters) {  \
    *result = name<T>(object, __GPU2CPU_SPREAD arguments);                                          \
  }                                                                                                 \
  __GPU2CPU_REFERENCE __GPU2CPU_DEVICE typename __gpu2cpu_sampler::Read<T, Mode>::Type name(        \
      texture<T, Type, Mode> reference, __GPU2CPU_SPREAD parameters) {                              \
    return name<typename __gpu2cpu_sampler::Read<T, Mode>::Type>(*(cudaTextureObject_t*)&reference, \
                                                                 __GPU2CPU_SPREAD arguments);       \
  }

// Defines texSHAPE, texSHAPELod and texSHAPEGrad. `steps` are the arguments of level_for.
#define __GPU2CPU_SHAPE(shape, parameters, arguments, Gradient, steps)                                       \
  __GPU2CPU_FETCH(tex##shape, parameters, arguments, sample_##shape(t, t.image, __GPU2CPU_SPREAD arguments)) \
  __GPU2CPU_FETCH(tex##shape##Lod, (__GPU2CPU_SPREAD parameters, float level),                               \
                  (__GPU2CPU_SPREAD arguments, level), __GPU2CPU_AT_LEVEL(shape, arguments, level))          \
  __GPU2CPU_FETCH(                                                                                           \
      tex##shape##Grad, (__GPU2CPU_SPREAD parameters, Gradient dPdx, Gradient dPdy),                         \
      (__GPU2CPU_SPREAD arguments, dPdx, dPdy),                                                              \
      __GPU2CPU_AT_LEVEL(shape, arguments, __gpu2cpu_sampler::level_for(t, __GPU2CPU_SPREAD steps)))
#define __GPU2CPU_AT_LEVEL(shape, arguments, level)                                 \
  sample_level(t, level, [&](__gpu2cpu_sampler::Image image) {                      \
    return __gpu2cpu_sampler::sample_##shape(t, image, __GPU2CPU_SPREAD arguments); \
  })

__GPU2CPU_FETCH(tex1Dfetch, (int x), (x), fetch(t, x))
__GPU2CPU_SHAPE(1D, (float x), (x), float, (dPdx, dPdy))
__GPU2CPU_SHAPE(2D, (float x, float y), (x, y), float2, (dPdx, dPdy))
__GPU2CPU_SHAPE(3D, (float x, float y, float z), (x, y, z), float4, (dPdx, dPdy))
__GPU2CPU_SHAPE(1DLayered, (float x, int layer), (x, layer), float, (dPdx, dPdy))
__GPU2CPU_SHAPE(2DLayered, (float x, float y, int layer), (x, y, layer), float2, (dPdx, dPdy))
__GPU2CPU_SHAPE(Cubemap, (float x, float y, float z), (x, y, z), float4, (dPdx, dPdy, x, y, z))
__GPU2CPU_SHAPE(CubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), float4,
                (dPdx, dPdy, x, y, z))

template <class T>
__GPU2CPU_DEVICE T tex2Dgather(cudaTextureObject_t object, float x, float y, int channel = 0) {
  return __gpu2cpu_sampler::Result<T>::from(
      __gpu2cpu_sampler::gather(__gpu2cpu_sampler::open(object), x, y, channel));
}
template <class T>
__GPU2CPU_DEVICE void tex2Dgather(T* result, cudaTextureObject_t object, float x, float y, int channel = 0) {
  *result = tex2Dgather<T>(object, x, y, channel);
}
template <class T, cudaTextureReadMode Mode,
          class Four =
              typename __gpu2cpu_sampler::Result<typename __gpu2cpu_sampler::Read<T, Mode>::Type>::Gathered>
__GPU2CPU_DEVICE Four tex2Dgather(texture<T, cudaTextureType2D, Mode> reference, float x, float y,
                                  int channel = 0) {
  return tex2Dgather<Four>(*(cudaTextureObject_t*)&reference, x, y, channel);
}

#undef __GPU2CPU_AT_LEVEL
#undef __GPU2CPU_SHAPE
#undef __GPU2CPU_FETCH
#undef __GPU2CPU_SPREAD
#undef __GPU2CPU_REFERENCE
#endif
