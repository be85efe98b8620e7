// What the C entries of modules call. Their launches are in no stream, so no error sticks, and none that
// sticks stops them.
#include "api/api.h"
#include "core/allocations.h"
#include "core/modules.h"
#include "exec/launch.h"

using namespace gpu2cpu;

int __gpu2cpu_launch(const gpu2cpu_module* module, const gpu2cpu_kernel* kernel, const unsigned grid[3],
                     const unsigned block[3], size_t shared_bytes, void* const* args) {
  auto reject = [&](cudaError_t error) {
    last_failure() = describe_error(error, module->abi_version == GPU2CPU_ABI_VERSION ? kernel : nullptr);
    return error;
  };
  if (!grid || !block) return reject(cudaErrorInvalidValue);
  bool cooperative = kernel->flags & GPU2CPU_KERNEL_GRID_SYNC;
  Launch launch{kernel, nullptr, to_dim3(grid), to_dim3(block), shared_bytes, args, cooperative, true};
  if (cudaError_t error = check_launch(launch, *module, dynamic_shared_room(*kernel, kMaxSharedBytes)))
    return reject(error);
  return run_grid(launch, last_failure());
}

void __gpu2cpu_declare_buffer(void* start, size_t size) {
  if (size) track_foreign(start, size, cudaMemoryTypeDevice, Origin::kBuffer, 0);
}
