// Texture sampling as ordinary device code. It branches only on the descriptor, which all lanes share, so it
// vectorises like the kernel around it.
#pragma once
#include "../texture_types.h"
#include "primitives.h"
#include "texture_layout.h"

namespace __gpu2cpu_sampler {

typedef const __gpu2cpu_texture& Texture;
typedef const __gpu2cpu_image& Image;

// The bits of four 32-bit channels. The optimiser drops the work for those that the caller ignores.
struct Texel {
  unsigned x, y, z, w;
};

__GPU2CPU_DEVICE Texture open(unsigned long long handle) { return *(const __gpu2cpu_texture*)handle; }
__GPU2CPU_DEVICE float as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
__GPU2CPU_DEVICE unsigned as_bits(float value) { return __builtin_bit_cast(unsigned, value); }
__GPU2CPU_DEVICE int clamp_index(int i, int size) { return i < 0 ? 0 : i < size ? i : size - 1; }
__GPU2CPU_DEVICE float clamp(float x, float low, float high) {
  return __builtin_fminf(__builtin_fmaxf(x, low), high);
}

__GPU2CPU_DEVICE unsigned read_channel(Texture t, const char* element, int channel) {
  if (channel > 0 && channel >= t.channels) return 0;
  if (t.channel_bits == 32) return ((const unsigned*)element)[channel];
  unsigned bits = t.channel_bits == 16 ? ((const unsigned short*)element)[channel]
                                       : ((const unsigned char*)element)[channel];
  if (t.kind == cudaChannelFormatKindFloat)
    return as_bits(__builtin_bit_cast(_Float16, (unsigned short)bits));
  int spare = t.kind == cudaChannelFormatKindSigned ? 32 - t.channel_bits : 0;
  int value = (int)(bits << spare) >> spare;
  return t.unit == 0 ? value : as_bits(__builtin_fmaxf(value / t.unit, -1));
}

__GPU2CPU_DEVICE Texel read_element(Texture t, const char* element, bool inside, Texel outside) {
  Texel v = {read_channel(t, element, 0), read_channel(t, element, 1), read_channel(t, element, 2),
             read_channel(t, element, 3)};
  return {inside ? v.x : outside.x, inside ? v.y : outside.y, inside ? v.z : outside.z,
          inside ? v.w : outside.w};
}

// A negative index stands for the border.
__GPU2CPU_DEVICE Texel read(Texture t, Image image, int x, int y, int z) {
  bool inside = (x | y | z) >= 0;
  unsigned long offset = (unsigned)x * (unsigned long)image.element_bytes + (unsigned)y * image.pitch +
                         (unsigned)z * image.slice_pitch;
  return read_element(t, image.data + (inside ? offset : 0), inside,
                      {t.border[0], t.border[1], t.border[2], t.border[3]});
}

__GPU2CPU_DEVICE Texel fetch(Texture t, int x) {
  bool inside = (unsigned)x < (unsigned)t.image.width;
  return read_element(t, t.image.data + (inside ? x : 0) * (long)t.image.element_bytes, inside, {0, 0, 0, 0});
}

// The two texels that a coordinate falls between, and the weight of the second.
struct Axis {
  int low, high;
  float weight;
};

__GPU2CPU_DEVICE int resolve(int i, int size, int mode, bool linear) {
  if (mode == cudaAddressModeBorder) return (unsigned)i < (unsigned)size ? i : -1;
  if (mode == cudaAddressModeWrap && linear) return i < 0 ? size - 1 : i < size ? i : 0;
  return clamp_index(i, size);
}

__GPU2CPU_DEVICE Axis place(float x, int size, int mode, bool normalized, bool linear) {
  if (normalized) {
    if (mode == cudaAddressModeWrap) x -= __builtin_floorf(x);
    if (mode == cudaAddressModeMirror) x = __builtin_fabsf(x - 2 * __builtin_rintf(x / 2));
    x *= size;
  }
  x = clamp(linear ? x - 0.5f : x, -2, size + 1);
  float whole = __builtin_floorf(x);
  int i = (int)whole;
  // The hardware keeps eight bits of the fraction.
  return {resolve(i, size, mode, linear), resolve(i + 1, size, mode, linear),
          __builtin_rintf((x - whole) * 256) / 256};
}

__GPU2CPU_DEVICE Axis place(Texture t, int axis, float x, int size) {
  return place(x, size, t.address_mode[axis], t.normalized_coordinates, t.linear);
}

__GPU2CPU_DEVICE Axis at(int index) { return {index, index, 0}; }

// A weight of zero hides an infinity or a NaN.
__GPU2CPU_DEVICE unsigned add_weighted(unsigned sum, unsigned value, float weight) {
  return weight == 0 ? sum : as_bits(as_float(sum) + weight * as_float(value));
}

__GPU2CPU_DEVICE Texel add_weighted(Texel sum, Texel v, float weight) {
  return {add_weighted(sum.x, v.x, weight), add_weighted(sum.y, v.y, weight),
          add_weighted(sum.z, v.z, weight), add_weighted(sum.w, v.w, weight)};
}

// Filters over the first `dimensions` axes. The corners are a loop, to keep each fetch small.
__GPU2CPU_DEVICE Texel filter(Texture t, Image image, int dimensions, Axis x, Axis y, Axis z) {
  if (!t.linear) return read(t, image, x.low, y.low, z.low);
  Texel sum = {0, 0, 0, 0};
#pragma nounroll
  for (int corner = 0; corner < 1 << dimensions; corner++) {
    bool right = corner & 1, below = corner & 2, behind = corner & 4;
    float weight = (right ? x.weight : 1 - x.weight) * (below ? y.weight : 1 - y.weight) *
                   (behind ? z.weight : 1 - z.weight);
    sum = add_weighted(
        sum, read(t, image, right ? x.high : x.low, below ? y.high : y.low, behind ? z.high : z.low), weight);
  }
  return sum;
}

__GPU2CPU_DEVICE Texel sample_1DLayered(Texture t, Image image, float x, int layer) {
  return filter(t, image, 1, place(t, 0, x, image.width), at(0), at(clamp_index(layer, image.depth)));
}

__GPU2CPU_DEVICE Texel sample_2DLayered(Texture t, Image image, float x, float y, int layer) {
  return filter(t, image, 2, place(t, 0, x, image.width), place(t, 1, y, image.height),
                at(clamp_index(layer, image.depth)));
}

__GPU2CPU_DEVICE Texel sample_1D(Texture t, Image image, float x) {
  return filter(t, image, 1, place(t, 0, x, image.width), at(0), at(0));
}

__GPU2CPU_DEVICE Texel sample_2D(Texture t, Image image, float x, float y) {
  return filter(t, image, 2, place(t, 0, x, image.width), place(t, 1, y, image.height), at(0));
}

__GPU2CPU_DEVICE Texel sample_3D(Texture t, Image image, float x, float y, float z) {
  return filter(t, image, 3, place(t, 0, x, image.width), place(t, 1, y, image.height),
                place(t, 2, z, image.depth));
}

// The direction's largest component picks the face, in the order +x, -x, +y, -y, +z, -z.
__GPU2CPU_DEVICE Texel sample_CubemapLayered(Texture t, Image image, float x, float y, float z, int layer) {
  float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
  bool on_x = ax > ay && ax > az, on_y = !on_x && ay > az;
  float major = on_x ? x : on_y ? y : z;
  float across = on_x ? (x < 0 ? z : -z) : (on_y || z >= 0 ? x : -x);
  float down = on_y ? (y < 0 ? -z : z) : -y;
  int face = clamp_index(layer, image.depth / 6) * 6 + (on_x ? 0 : on_y ? 2 : 4) + (major < 0);
  float reach = __builtin_fabsf(major);
  return filter(t, image, 2,
                place((across / reach + 1) / 2, image.width, cudaAddressModeClamp, true, t.linear),
                place((down / reach + 1) / 2, image.height, cudaAddressModeClamp, true, t.linear), at(face));
}

__GPU2CPU_DEVICE Texel sample_Cubemap(Texture t, Image image, float x, float y, float z) {
  return sample_CubemapLayered(t, image, x, y, z, 0);
}

template <class Sample>
__GPU2CPU_DEVICE Texel sample_level(Texture t, float level, Sample sample) {
  level = clamp(level + t.level_bias, t.min_level, t.max_level);
  int first = (int)(t.linear_levels ? level : level + 0.5f);
  float weight = __builtin_rintf((level - first) * 256) / 256;
  Texel sum = {0, 0, 0, 0};
#pragma nounroll
  for (int i = 0; i < 2; i++) {
    Texel v = sample(t.levels[clamp_index(first + i, t.level_count)]);
    if (!t.linear_levels) return v;
    sum = add_weighted(sum, v, i ? weight : 1 - weight);
  }
  return sum;
}

// How far a step of the coordinates moves, in texels of the first level, squared.
__GPU2CPU_DEVICE float squared_step(Texture t, float x, float y = 0, float z = 0) {
  if (t.normalized_coordinates) x *= t.image.width, y *= t.image.height, z *= t.image.depth;
  return x * x + y * y + z * z;
}
__GPU2CPU_DEVICE float squared_step(Texture t, float2 d) { return squared_step(t, d.x, d.y); }
__GPU2CPU_DEVICE float squared_step(Texture t, float4 d) { return squared_step(t, d.x, d.y, d.z); }

// The same on the face of a cube that a direction points to.
__GPU2CPU_DEVICE float squared_step(Texture t, float4 d, float x, float y, float z) {
  float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
  bool on_x = ax > ay && ax > az, on_y = !on_x && ay > az;
  float major = on_x ? x : on_y ? y : z, growth = (on_x ? d.x : on_y ? d.y : d.z) / major;
  float dx = d.x - x * growth, dy = d.y - y * growth, dz = d.z - z * growth,
        scale = t.image.width / (2 * major);
  return (dx * dx + dy * dy + dz * dz) * scale * scale;
}

// The level at which the longer of two steps is one texel. `direction` is given for a cube.
template <class Gradient, class... Direction>
__GPU2CPU_DEVICE float level_for(Texture t, Gradient along_x, Gradient along_y, Direction... direction) {
  return __builtin_log2f(__builtin_fmaxf(squared_step(t, along_x, direction...),
                                         squared_step(t, along_y, direction...))) /
         2;
}

__GPU2CPU_DEVICE unsigned pick(Texel v, int channel) {
  return channel == 0 ? v.x : channel == 1 ? v.y : channel == 2 ? v.z : v.w;
}

// One channel of the four texels that linear filtering would blend, anticlockwise from the lower left.
__GPU2CPU_DEVICE Texel gather(Texture t, float u, float v, int channel) {
  Axis x = place(u, t.image.width, t.address_mode[0], t.normalized_coordinates, true);
  Axis y = place(v, t.image.height, t.address_mode[1], t.normalized_coordinates, true);
  return {
      pick(read(t, t.image, x.low, y.high, 0), channel), pick(read(t, t.image, x.high, y.high, 0), channel),
      pick(read(t, t.image, x.high, y.low, 0), channel), pick(read(t, t.image, x.low, y.low, 0), channel)};
}

// Result<T>::from turns a texel into a T. Normalized is what a normalised read of T gives, and Gathered what
// a gather does.
template <class T>
struct Result;

#define __GPU2CPU_RESULT(T, Floats, Four, ...)               \
  template <>                                                \
  struct Result<T> {                                         \
    typedef T Element;                                       \
    typedef Floats Normalized;                               \
    typedef Four Gathered;                                   \
    __GPU2CPU_DEVICE T from(Texel v) { return __VA_ARGS__; } \
  };
#define __GPU2CPU_RESULTS(Scalar, vector, convert)                             \
  __GPU2CPU_RESULT(Scalar, float, vector##4, convert(v.x))                     \
  __GPU2CPU_RESULT(vector##1, float1, vector##4, {convert(v.x)})               \
  __GPU2CPU_RESULT(vector##2, float2, vector##4, {convert(v.x), convert(v.y)}) \
  __GPU2CPU_RESULT(vector##4, float4, vector##4, {convert(v.x), convert(v.y), convert(v.z), convert(v.w)})
__GPU2CPU_RESULT(char, float, char4, (char)v.x)
__GPU2CPU_RESULTS(signed char, char, (signed char))
__GPU2CPU_RESULTS(unsigned char, uchar, (unsigned char))
__GPU2CPU_RESULTS(short, short, (short))
__GPU2CPU_RESULTS(unsigned short, ushort, (unsigned short))
__GPU2CPU_RESULTS(int, int, (int))
__GPU2CPU_RESULTS(unsigned, uint, (unsigned))
__GPU2CPU_RESULTS(float, float, as_float)
#undef __GPU2CPU_RESULTS
#undef __GPU2CPU_RESULT

template <class T, cudaTextureReadMode Mode>
struct Read {
  typedef typename Result<T>::Element Type;
};
template <class T>
struct Read<T, cudaReadModeNormalizedFloat> {
  typedef typename Result<T>::Normalized Type;
};

}  // namespace __gpu2cpu_sampler
