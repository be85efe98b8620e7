// The host API headers are plain C, and the runtime defines everything that they declare.
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <nvToolsExt.h>

#define DECLARED(name) (void (*)(void)) name,
void (*const declared[])(void) = {
#include "declared.inc"
};
