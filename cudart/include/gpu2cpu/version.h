// The version of CUDA that gpu2cpu presents itself as. All else that tells it, Go code too, reads it here.
#pragma once

#define __GPU2CPU_CUDA_MAJOR 12
#define __GPU2CPU_CUDA_MINOR 0

// One number, such as 12040 for 12.4, since programs print it with the preprocessor's #.
#define __GPU2CPU_JOIN_VERSION(major, minor) major##0##minor##0
#define __GPU2CPU_VERSION_OF(major, minor) __GPU2CPU_JOIN_VERSION(major, minor)
#define __GPU2CPU_CUDA_VERSION __GPU2CPU_VERSION_OF(__GPU2CPU_CUDA_MAJOR, __GPU2CPU_CUDA_MINOR)
