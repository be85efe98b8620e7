// Channel formats by C++ type.
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  return {0, 0, 0, 0, cudaChannelFormatKindNone};
}

#define __GPU2CPU_CHANNELS(T, count, bits, kind)                                           \
  template <>                                                                              \
  inline cudaChannelFormatDesc cudaCreateChannelDesc<T>() {                                \
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, kind}; \
  }
#define __GPU2CPU_CHANNEL_FAMILY(Scalar, vector, bits, kind) \
  __GPU2CPU_CHANNELS(Scalar, 1, bits, kind)                  \
  __GPU2CPU_CHANNELS(vector##1, 1, bits, kind)               \
  __GPU2CPU_CHANNELS(vector##2, 2, bits, kind)               \
  __GPU2CPU_CHANNELS(vector##4, 4, bits, kind)
__GPU2CPU_CHANNELS(char, 1, 8, CHAR_MIN < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
__GPU2CPU_CHANNEL_FAMILY(signed char, char, 8, cudaChannelFormatKindSigned)
__GPU2CPU_CHANNEL_FAMILY(unsigned char, uchar, 8, cudaChannelFormatKindUnsigned)
__GPU2CPU_CHANNEL_FAMILY(short, short, 16, cudaChannelFormatKindSigned)
__GPU2CPU_CHANNEL_FAMILY(unsigned short, ushort, 16, cudaChannelFormatKindUnsigned)
__GPU2CPU_CHANNEL_FAMILY(int, int, 32, cudaChannelFormatKindSigned)
__GPU2CPU_CHANNEL_FAMILY(unsigned, uint, 32, cudaChannelFormatKindUnsigned)
__GPU2CPU_CHANNEL_FAMILY(float, float, 32, cudaChannelFormatKindFloat)
#undef __GPU2CPU_CHANNEL_FAMILY
#undef __GPU2CPU_CHANNELS

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return {16, 16, 0, 0, cudaChannelFormatKindFloat};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return {16, 16, 16, 16, cudaChannelFormatKindFloat};
}
}
#endif

#endif
