// Launching kernels in streams.
#include "exec/launch.h"

#include "api/api.h"
#include "core/streams.h"
#include "core/textures.h"

using namespace gpu2cpu;

namespace {

cudaError_t try_launch(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                       cudaStream_t stream, bool cooperative) {
  KernelTask task;
  TRY(task.set(stub, grid, block, args, shared_bytes, cooperative));
  TRY(refresh_texture_references());
  return record_error(submit(stream, task));
}

cudaError_t launch(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                   cudaStream_t stream, bool cooperative) {
  cudaError_t error = try_launch(stub, grid, block, args, shared_bytes, stream, cooperative);
  // A fault is in the log already, and an empty grid has no work that could be lost.
  if (error && error != sticky_error && grid.x && grid.y && grid.z) log_rejection(error);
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
  return launch(stub, grid, block, args, shared_bytes, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** args,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch(stub, grid, block, args, shared_bytes, stream, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** args) {
  REQUIRE(config && (config->attrs || !config->numAttrs), cudaErrorInvalidValue);
  bool cooperative = false;  // the other attributes are hints
  for (unsigned i = 0; i < config->numAttrs; i++)
    if (config->attrs[i].id == cudaLaunchAttributeCooperative) cooperative = config->attrs[i].val.cooperative;
  return launch(stub, config->gridDim, config->blockDim, args, config->dynamicSmemBytes, config->stream,
                cooperative);
}
