// Launching kernels in streams.
#include "exec/launch.h"

#include "api/api.h"
#include "core/textures.h"

using namespace gpu2cpu;

namespace {

cudaError_t try_launch(const cudaLaunchConfig_t& config, const void* stub, void** args) {
  FIND_STREAM(config.stream);
  REQUIRE(stream->order.device == current_device(), cudaErrorInvalidResourceHandle);
  KernelTask task;
  task.hints = stream->hints;
  TRY(task.set(stub, config.gridDim, config.blockDim, args, config.dynamicSmemBytes));
  for (const cudaLaunchAttribute* given = config.attrs; given != config.attrs + config.numAttrs; given++) {
    // Kernels never overlap in a stream, which programmatic serialisation only permits.
    if (given->id == cudaLaunchAttributeIgnore ||
        given->id == cudaLaunchAttributeProgrammaticStreamSerialization)
      continue;
    TRY(task.set_attribute(given->id, given->val));
  }
  TRY(refresh_texture_references());
  return record_error(submit(*stream, task));
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* stub, void** args) {
  cudaError_t error = try_launch(config, stub, args);
  // A fault is in the log already, and an empty grid has no work that could be lost.
  dim3 grid = config.gridDim;
  if (error && error != sticky_error(current_device()) && grid.x && grid.y && grid.z) log_rejection(error);
  return error;
}

// A launch's arguments are evaluated between its push and its pop, and may launch kernels themselves.
struct Configuration {
  unsigned grid[3], block[3];
  size_t shared_bytes;
  cudaStream_t stream;
};
constexpr unsigned kMaxNestedLaunches = 16;
thread_local Configuration configurations[kMaxNestedLaunches];
thread_local unsigned configuration_count;

}  // namespace

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  if (!stream && null_is_per_thread) stream = cudaStreamPerThread;
  // An exception in an argument skips the pop, so the stack is a ring that forgets its oldest entries.
  configurations[configuration_count++ % kMaxNestedLaunches] = {
      {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  Configuration top =
      configuration_count ? configurations[--configuration_count % kMaxNestedLaunches] : Configuration{};
  *grid = to_dim3(top.grid);
  *block = to_dim3(top.block);
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                             cudaStream_t stream) {
  return launch({grid, block, shared_bytes, stream, nullptr, 0}, stub, args);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** args,
                                        size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, {}};
  cooperative.val.cooperative = true;
  return launch({grid, block, shared_bytes, stream, &cooperative, 1}, stub, args);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** args) {
  if (!config) USE_DEVICE();
  REQUIRE(config && (config->attrs || !config->numAttrs), cudaErrorInvalidValue);
  return launch(*config, stub, args);
}
