// The memory that kernels take with malloc.
#pragma once
#include "core/support.h"

namespace gpu2cpu {

// Returns null if the device's heap would grow beyond the limit.
void* heap_allocate(int device, size_t size, size_t limit);
// Returns false for memory that is not a live block, as far as that can be told.
bool heap_free(void* memory);

// Takes back all of a device's blocks.
void clear_heap(int device);

}  // namespace gpu2cpu
