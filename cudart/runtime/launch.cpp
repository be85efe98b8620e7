#include "launch.h"

#include <string.h>

#include "machine.h"
#include "modules.h"
#include "streams.h"

namespace gpu2cpu {
namespace {

// Each resident thread has a stack. The limit is above what the occupancy calls promise, so that a grid sized
// by hand for a GPU runs too.
uint64_t max_cooperative_threads() { return max<uint64_t>(128 * 1024, worker_count() * uint64_t{2048}); }

bool within(dim3 shape, unsigned x, unsigned y, unsigned z) {
  return shape.x - 1 < x && shape.y - 1 < y && shape.z - 1 < z;
}

bool accepts(const gpu2cpu_version& version, dim3 grid, dim3 block) {
  if (version.max_threads_x && uint64_t{grid.x} * block.x > version.max_threads_x) return false;
  const uint32_t* only = version.block_dim;
  if (only[0] && (only[0] != block.x || only[1] != block.y || only[2] != block.z)) return false;
  return version.x_multiple <= 1 || block.x % version.x_multiple == 0;
}

// Checks the launch against CUDA's limits, and picks the version that runs it.
cudaError_t complete(Launch& launch, const gpu2cpu_module& module, size_t max_dynamic_shared_bytes) {
  if (cudaError_t error = check_module(module)) return error;
  const gpu2cpu_kernel& kernel = *launch.kernel;
  if (!within(launch.grid, INT32_MAX, 65535, 65535) || !within(launch.block, 1024, 1024, 64) ||
      launch.block_threads() > kMaxBlockThreads)
    return cudaErrorInvalidConfiguration;
  if (kernel.max_threads && launch.block_threads() > kernel.max_threads) return cudaErrorInvalidValue;
  if (launch.dynamic_shared_bytes > max_dynamic_shared_bytes) return cudaErrorInvalidValue;
  if (kernel.parameter_count && !launch.args) return cudaErrorInvalidValue;
  if (launch.cooperative && launch.block_count() > max_cooperative_threads() / launch.block_threads())
    return cudaErrorCooperativeLaunchTooLarge;

  for (uint32_t i = 0; i < kernel.version_count; i++) {
    launch.version = &kernel.versions[i];
    if (accepts(*launch.version, launch.grid, launch.block)) return cudaSuccess;
  }
  complain("kernel %s was not built for blocks of (%u,%u,%u)", kernel.name, launch.block.x, launch.block.y,
           launch.block.z);
  return cudaErrorInvalidConfiguration;
}

cudaError_t try_launch(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                       cudaStream_t stream, bool cooperative) {
  KernelTask task;
  TRY(task.set(stub, grid, block, args, shared_bytes, cooperative));
  if (auto refresh = refresh_texture_references.load()) TRY(refresh());
  return submit(stream, task);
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

dim3 to_dim3(const unsigned shape[3]) { return dim3(shape[0], shape[1], shape[2]); }

}  // namespace

KernelTask::KernelTask(const KernelTask& other) : stub_(other.stub_), launch_(other.launch_) {
  const gpu2cpu_parameter* parameters = launch_.kernel->parameters;
  uint32_t count = launch_.kernel->parameter_count;
  size_t bytes = count * sizeof(void*);
  for (uint32_t i = 0; i < count; i++) bytes += parameters[i].size + parameters[i].align;
  owned_arguments_ = operator new(bytes);

  void** args = static_cast<void**>(owned_arguments_);
  auto next = reinterpret_cast<uintptr_t>(args + count);
  for (uint32_t i = 0; i < count; i++) {
    next = round_up(next, max(parameters[i].align, 1u));
    args[i] = memcpy(reinterpret_cast<void*>(next), launch_.args[i], parameters[i].size);
    next += parameters[i].size;
  }
  launch_.args = args;
}

KernelTask::~KernelTask() { operator delete(owned_arguments_); }

cudaError_t KernelTask::set(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                            bool cooperative) {
  Lock lock(tables);
  const Function* function = find_function(stub);
  if (!function) return cudaErrorInvalidDeviceFunction;
  stub_ = stub;
  launch_ = {function->kernel, nullptr, grid, block, shared_bytes, args, cooperative};
  return complete(launch_, *function->module, function->max_dynamic_shared_bytes);
}

cudaError_t KernelTask::set(const cudaKernelNodeParams* params) {
  if (!params) return cudaErrorInvalidValue;
  if (params->extra) return cudaErrorNotSupported;
  return set(params->func, params->gridDim, params->blockDim, params->kernelParams, params->sharedMemBytes,
             false);
}

void KernelTask::get(cudaKernelNodeParams* params) const {
  *params = {
      const_cast<void*>(stub_),         launch_.grid, launch_.block, unsigned(launch_.dynamic_shared_bytes),
      const_cast<void**>(launch_.args), nullptr};
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

int __gpu2cpu_launch(const gpu2cpu_module* module, const gpu2cpu_kernel* kernel, const unsigned grid[3],
                     const unsigned block[3], size_t shared_bytes, void* const* args) {
  if (cudaError_t error = sticky_error) return error;
  if (!grid || !block) return cudaErrorInvalidValue;
  bool cooperative = kernel->flags & GPU2CPU_KERNEL_GRID_SYNC;
  Launch launch{kernel, nullptr, to_dim3(grid), to_dim3(block), shared_bytes, args, cooperative, true};
  size_t max_dynamic_bytes = kMaxSharedBytes - min<size_t>(kMaxSharedBytes, kernel->static_shared_bytes);
  if (cudaError_t error = complete(launch, *module, max_dynamic_bytes)) return error;
  return run_grid(launch);
}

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
