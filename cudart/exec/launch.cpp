#include "exec/launch.h"

#include <string.h>

#include "core/machine.h"
#include "core/modules.h"
#include "core/recipes.h"
#include "exec/migration.h"
#include "exec/regroup.h"

namespace gpu2cpu {
namespace {

// Each resident thread has a stack. The limit is above what the occupancy calls promise, so that a grid sized
// by hand for a GPU runs too.
uint64_t max_cooperative_threads() { return std::max<uint64_t>(128 * 1024, worker_count() * uint64_t{2048}); }

bool can_be_resident(const Launch& launch) {
  return launch.block_count() <= max_cooperative_threads() / launch.block_threads();
}

// Handing a launch to another thread costs a small part of this.
constexpr uint64_t kLongNanoseconds = 100'000;

// Holds the kernel if its last timed launch was long. Kernels share these by their hash.
std::atomic<const gpu2cpu_kernel*>& long_kernel_slot(const gpu2cpu_kernel* kernel) {
  static std::atomic<const gpu2cpu_kernel*> slots[251];
  return slots[reinterpret_cast<uintptr_t>(kernel) % std::size(slots)];
}

bool within(dim3 shape, unsigned x, unsigned y, unsigned z) {
  return shape.x - 1 < x && shape.y - 1 < y && shape.z - 1 < z;
}

const gpu2cpu_version* version_for(const gpu2cpu_kernel& kernel, const Launch& launch) {
  for (uint32_t i = 0; i < kernel.version_count; i++)
    if (accepts(kernel.versions[i], launch)) return &kernel.versions[i];
  return nullptr;
}

// A module has only fibers for the shapes that its own file does not launch an instance with.
void prefer_vector_twin(Launch& launch, const gpu2cpu_module*& module, const std::vector<Twin>& twins) {
  if (twins.empty() || launch.kernel->version_count < 2) return;
  const gpu2cpu_version* own = version_for(*launch.kernel, launch);
  if (!own || own->method != GPU2CPU_FIBER) return;
  for (const Twin& twin : twins) {
    const gpu2cpu_version* version = version_for(*twin.kernel, launch);
    bool is_vector = twin.kernel->recipe || (version && version->method == GPU2CPU_DISTRIBUTE);
    if (!is_vector || twin.module->x86_level > module->x86_level) continue;
    module = twin.module;
    launch.kernel = twin.kernel;
    return;
  }
}

// The code for a shape may be only for grids that an int can number.
cudaError_t compile_for(Launch& launch) {
  if (cudaError_t error = fill_outline(launch.kernel)) return error;  // that of a twin
  const gpu2cpu_kernel* described = launch.kernel;
  cudaError_t error = follow_recipe(launch.kernel, launch.block);
  if (error || version_for(*launch.kernel, launch)) return error;
  launch.kernel = described;
  return follow_recipe(launch.kernel, {0, 0, 0});
}

}  // namespace

cudaError_t check_launch(Launch& launch, const gpu2cpu_module& module, size_t max_dynamic_shared_bytes) {
  if (cudaError_t error = check_module(module)) return error;
  const gpu2cpu_kernel& kernel = *launch.kernel;
  if (!within(launch.grid, INT32_MAX, 65535, 65535) || !within(launch.block, 1024, 1024, 64) ||
      launch.block_threads() > kMaxBlockThreads)
    return cudaErrorInvalidConfiguration;
  if (kernel.max_threads && launch.block_threads() > kernel.max_threads) return cudaErrorInvalidValue;
  if (launch.dynamic_shared_bytes > max_dynamic_shared_bytes) return cudaErrorInvalidValue;
  if (kernel.parameter_count && !launch.args) return cudaErrorInvalidValue;
  if (launch.cooperative && !can_be_resident(launch)) return cudaErrorCooperativeLaunchTooLarge;

  if (cudaError_t error = kernel.recipe ? compile_for(launch) : cudaSuccess) return error;
  if ((launch.version = version_for(*launch.kernel, launch))) return cudaSuccess;
  print_error("kernel %s was not built for blocks of (%u,%u,%u)", kernel.name, launch.block.x, launch.block.y,
              launch.block.z);
  return cudaErrorInvalidConfiguration;
}

KernelTask::KernelTask(const KernelTask& other)
    : hints(other.hints), stub_(other.stub_), launch_(other.launch_), timed_(other.timed_) {
  const gpu2cpu_parameter* parameters = launch_.kernel->parameters;
  uint32_t count = launch_.kernel->parameter_count;
  size_t bytes = count * sizeof(void*);
  for (uint32_t i = 0; i < count; i++) bytes += parameters[i].size + parameters[i].align;
  owned_arguments_ = operator new(bytes);

  void** args = static_cast<void**>(owned_arguments_);
  auto next = reinterpret_cast<uintptr_t>(args + count);
  for (uint32_t i = 0; i < count; i++) {
    next = round_up(next, std::max(parameters[i].align, 1u));
    args[i] = memcpy(reinterpret_cast<void*>(next), launch_.args[i], parameters[i].size);
    next += parameters[i].size;
  }
  launch_.args = args;
}

KernelTask::~KernelTask() { operator delete(owned_arguments_); }

void KernelTask::run() {
  gpu2cpu_error failure;
  uint64_t start = timed_ ? rough_nanoseconds() : 0;
  if (run_grid(launch_, failure)) make_sticky(launch_.device, failure);
  if (timed_)
    long_kernel_slot(launch_.kernel) =
        rough_nanoseconds() - start > kLongNanoseconds ? launch_.kernel : nullptr;
}

// The sanitizer runs one launch at a time, and a team takes all cores whatever the grid.
bool KernelTask::gains_from_overlap() {
  timed_ = launch_.block_count() < worker_count() && can_migrate();
  return timed_ && long_kernel_slot(launch_.kernel) == launch_.kernel;
}

bool KernelTask::start(uint64_t timeout) {
  rest_ = MigratableWork::start([](void* task) { static_cast<KernelTask*>(task)->run(); }, this, timeout);
  return !rest_;
}

void KernelTask::resume() { rest_->finish(); }

cudaError_t KernelTask::set(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes) {
  std::unique_lock lock(table_mutex);
  Function* function;
  cudaError_t error = find_measured_function(stub, lock, function);
  if (!function) return cudaErrorInvalidDeviceFunction;
  stub_ = stub;
  launch_ = {function->kernel, nullptr, grid, block, shared_bytes, args, false};
  launch_.device = current_device();
  const gpu2cpu_module* module = function->module;
  size_t max_shared_bytes = function->on[launch_.device].max_dynamic_shared_bytes;
  prefer_vector_twin(launch_, module, function->twins);
  lock.unlock();

  if (!error) error = check_launch(launch_, *module, max_shared_bytes);
  // Few programs check a launch, and none expects one to fail for want of a compiler.
  if ((error == cudaErrorJitCompilerNotFound || error == cudaErrorNoKernelImageForDevice) &&
      launch_.kernel->recipe) {
    log_failure(error);
    make_sticky(launch_.device, describe_error(error, launch_.kernel));
  }
  return error;
}

cudaError_t KernelTask::set(const cudaKernelNodeParams& params, const KernelTask* old) {
  if (params.extra) return params.kernelParams ? cudaErrorInvalidValue : cudaErrorNotSupported;
  cudaError_t error =
      set(params.func, params.gridDim, params.blockDim, params.kernelParams, params.sharedMemBytes);
  if (error || !old) return error;
  hints = old->hints;
  return set_cooperative(old->launch_.cooperative);
}

cudaError_t KernelTask::set_cooperative(bool cooperative) {
  if (cooperative && !can_be_resident(launch_)) return cudaErrorCooperativeLaunchTooLarge;
  launch_.cooperative = cooperative;
  return cudaSuccess;
}

cudaError_t KernelTask::set_attribute(cudaLaunchAttributeID attribute,
                                      const cudaLaunchAttributeValue& value) {
  return attribute == cudaLaunchAttributeCooperative ? set_cooperative(value.cooperative)
                                                     : hints.set(attribute, value);
}

cudaError_t KernelTask::get_attribute(cudaLaunchAttributeID attribute,
                                      cudaLaunchAttributeValue& value) const {
  if (attribute != cudaLaunchAttributeCooperative) return hints.get(attribute, value);
  value.cooperative = launch_.cooperative;
  return cudaSuccess;
}

bool KernelTask::can_replace(const Task& task) const {
  auto* old = dynamic_cast<const KernelTask*>(&task);
  return launch_.device == task.kernel_device() && launch_.cooperative == (old && old->launch_.cooperative);
}

void KernelTask::get(cudaKernelNodeParams* params) const {
  *params = {
      const_cast<void*>(stub_),         launch_.grid, launch_.block, unsigned(launch_.dynamic_shared_bytes),
      const_cast<void**>(launch_.args), nullptr};
}

}  // namespace gpu2cpu
