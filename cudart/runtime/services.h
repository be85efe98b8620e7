// The settings of the services that device code calls.
#pragma once
#include "support.h"

namespace gpu2cpu {

// cudaLimitMallocHeapSize.
extern std::atomic<size_t> heap_limit;

}  // namespace gpu2cpu
