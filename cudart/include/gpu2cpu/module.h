#ifndef GPU2CPU_MODULE_H
#define GPU2CPU_MODULE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernels and variables of one translated source. A name is as C++ spells it, or the symbol. */
typedef struct gpu2cpu_module gpu2cpu_module;

/* Does what the kernel's entry does. `args` holds the address of each argument, as for cudaLaunchKernel. */
int gpu2cpu_launch(const gpu2cpu_module* handle, const char* kernel, const unsigned grid[3],
                   const unsigned block[3], size_t shared_bytes, void* const* args);

/* Finds a __device__, __constant__ or __managed__ variable, which is ordinary memory between launches.
   `address` and `size` may be null. Returns 0 or a CUDA error code. */
int gpu2cpu_find_variable(const gpu2cpu_module* handle, const char* name, void** address, size_t* size);

#ifdef __cplusplus
}
#endif

#endif
