// The one device: a GPU of the architecture that the program was built for, with a multiprocessor for each
// worker.
#pragma once
#include "core/errors.h"

namespace gpu2cpu {

constexpr unsigned kWarpSize = 32, kMaxBlockThreads = 1024;
constexpr int kThreadsPerProcessor = 2048, kBlocksPerProcessor = 32;
constexpr size_t kSharedPerProcessor = 164 * KiB, kReservedSharedPerBlock = KiB;

// cudaLimitStackSize and cudaLimitMallocHeapSize.
inline std::atomic<size_t> stack_limit{KiB}, heap_limit{8 * MiB};

cudaDeviceProp device_properties();
cudaError_t device_attribute(cudaDeviceAttr, int& result);

size_t free_device_memory();

// Frees memory, gives variables their initial values, and clears the sticky error.
void reset_device();

}  // namespace gpu2cpu
