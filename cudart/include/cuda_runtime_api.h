// The CUDA runtime API, in plain C. What gpu2cpu does not implement is not declared.
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "gpu2cpu/version.h"

#define CUDART_VERSION __GPU2CPU_CUDA_VERSION
#define __CUDART_API_VERSION __GPU2CPU_CUDA_VERSION

#include "driver_types.h"
#include "driver_functions.h"
#include "surface_types.h"
#include "texture_types.h"

#ifdef __cplusplus
#define __GPU2CPU_DEFAULT(value) = value
extern "C" {
#else
#define __GPU2CPU_DEFAULT(value)
#endif

// What nvcc's --default-stream per-thread defines.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __GPU2CPU_PRAGMA(text) _Pragma(#text)
#define GPU2CPU_STREAM_CALL(name) __GPU2CPU_PRAGMA(redefine_extname name name##_ptsz)
#include "gpu2cpu/api/default_stream.def"
#endif

// Device code may name these too. A call that a kernel reaches is refused later, as dynamic parallelism.
#ifdef __CUDA__
#pragma clang force_cuda_host_device begin
#endif
#include "gpu2cpu/api/device.h"
#include "gpu2cpu/api/memory.h"
#include "gpu2cpu/api/stream.h"
#include "gpu2cpu/api/graph.h"
#include "gpu2cpu/api/texture.h"
#ifdef __CUDA__
#pragma clang force_cuda_host_device end
#endif

// What clang turns kernel<<<...>>>() into.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedMem __GPU2CPU_DEFAULT(0),
                                     cudaStream_t stream __GPU2CPU_DEFAULT(0));
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedMem, void* stream);
#ifdef __CUDA_ARCH__
// The device pass checks launches against this one, and emits no call.
cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t sharedMem = 0, cudaStream_t stream = 0);
#endif

#ifdef __cplusplus
}
#endif

#endif
