// What a texture or surface handle points to. The runtime fills it in and device code reads it.
#pragma once

// An array, a level of a mipmapped one, or linear memory.
struct __gpu2cpu_image {
  char* data;
  // Each is at least 1. Layers and cube faces count as depth.
  int width, height, depth;
  int element_bytes;
  unsigned long pitch, slice_pitch;
};

struct __gpu2cpu_texture {
  __gpu2cpu_image image;  // the first level
  const __gpu2cpu_image* levels;
  int level_count;

  int channel_bits, channels;
  int kind;             // a cudaChannelFormatKind
  int address_mode[3];  // each a cudaTextureAddressMode
  bool normalized_coordinates, linear, linear_levels;
  // The stored integer that a normalised read turns into 1, or 0 if reads return the element type.
  float unit;
  float min_level, max_level, level_bias;
  unsigned border[4];  // as the bits of a result
};
