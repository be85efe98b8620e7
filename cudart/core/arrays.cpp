#include "core/arrays.h"

namespace gpu2cpu {

Handles<cudaArray> arrays;
Handles<cudaMipmappedArray> mipmaps;

size_t element_bytes(const cudaChannelFormatDesc& format) {
  int bits = format.x, channels = format.w ? 4 : format.y ? 2 : 1;
  if (format.y != (channels > 1 ? bits : 0) || format.z != (channels > 2 ? bits : 0) || format.w != format.z)
    return 0;
  if (unsigned(format.f) > cudaChannelFormatKindFloat) return 0;
  bool known = bits == 16 || bits == 32 || (bits == 8 && format.f != cudaChannelFormatKindFloat);
  return known ? channels * bits / 8 : 0;
}

}  // namespace gpu2cpu
