// What the C entries of modules call. Their launches are in no stream, so no error sticks, and none that
// sticks stops them.
#include "api/c_entries.h"

#include <cxxabi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "core/allocations.h"
#include "core/modules.h"
#include "exec/launch.h"

namespace gpu2cpu {
namespace {

// Skips what people leave out of a name, or put in.
const char* significant(const char* name) {
  constexpr char kAnonymous[] = "(anonymous namespace)::";
  name += strspn(name, " ");
  return strncmp(name, kAnonymous, sizeof kAnonymous - 1) ? name : significant(name + sizeof kAnonymous - 1);
}

bool same_name(const char* a, const char* b) {
  for (; *(a = significant(a)) == *(b = significant(b)); a++, b++)
    if (!*a) return true;
  return false;
}

bool is_named(const gpu2cpu_variable& variable, const char* name) {
  if (!variable.symbol || strncmp(variable.symbol, "_Z", 2) != 0) return false;
  char* demangled = abi::__cxa_demangle(variable.symbol, nullptr, nullptr, nullptr);
  bool same = demangled && same_name(demangled, name);
  free(demangled);
  return same;
}

int refuse_name(cudaError_t error, const char* problem, const char* name) {
  gpu2cpu_error& failure = last_failure() = describe_error(error);
  snprintf(failure.message, sizeof failure.message, "%s %s", problem, name);
  return error;
}

int check_lookup(const gpu2cpu_module* module, const char* name) {
  cudaError_t error = module && name ? check_module(*module) : cudaErrorInvalidValue;
  if (error) last_failure() = describe_error(error);
  return error;
}

}  // namespace

int launch_entry(const gpu2cpu_module& module, const gpu2cpu_kernel& kernel, const unsigned grid[3],
                 const unsigned block[3], size_t shared_bytes, void* const* args, Caller* caller) {
  auto reject = [&](cudaError_t error) {
    last_failure() = describe_error(error, module.abi_version == GPU2CPU_ABI_VERSION ? &kernel : nullptr);
    return error;
  };
  if (!grid || !block) return reject(cudaErrorInvalidValue);
  bool cooperative = kernel.flags & GPU2CPU_KERNEL_GRID_SYNC;
  Launch launch{&kernel, nullptr, to_dim3(grid), to_dim3(block), shared_bytes, args, cooperative, true};
  launch.caller = caller;
  if (cudaError_t error = check_launch(launch, module, dynamic_shared_room(kernel, kMaxSharedBytes)))
    return reject(error);
  return run_grid(launch, last_failure());
}

const gpu2cpu_variable* variable_by_symbol(const gpu2cpu_module& module, const char* symbol) {
  for (const gpu2cpu_variable* v = module.variables; v < module.variables + module.variable_count; v++)
    if (v->symbol && strcmp(v->symbol, symbol) == 0) return v;
  return nullptr;
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

int __gpu2cpu_launch(const gpu2cpu_module* module, const gpu2cpu_kernel* kernel, const unsigned grid[3],
                     const unsigned block[3], size_t shared_bytes, void* const* args) {
  return launch_entry(*module, *kernel, grid, block, shared_bytes, args);
}

int __gpu2cpu_launch_by_name(const gpu2cpu_module* module, const char* name, const unsigned grid[3],
                             const unsigned block[3], size_t shared_bytes, void* const* args) {
  if (int error = check_lookup(module, name)) return error;
  const gpu2cpu_kernel* found = nullptr;
  unsigned matches = 0;
  for (const gpu2cpu_kernel* k = module->kernels; k < module->kernels + module->kernel_count; k++) {
    if (strcmp(k->symbol, name) == 0) return launch_entry(*module, *k, grid, block, shared_bytes, args);
    if (same_name(k->name, name)) found = k, matches++;
  }
  if (matches == 1) return launch_entry(*module, *found, grid, block, shared_bytes, args);
  return refuse_name(cudaErrorInvalidDeviceFunction,
                     matches ? "give the symbol of one of the kernels called" : "the module has no kernel",
                     name);
}

int __gpu2cpu_find_variable(const gpu2cpu_module* module, const char* name, void** address, size_t* size) {
  if (int error = check_lookup(module, name)) return error;
  const gpu2cpu_variable* found = variable_by_symbol(*module, name);
  for (uint32_t i = 0; !found && i < module->variable_count; i++)
    if (is_named(module->variables[i], name)) found = &module->variables[i];
  if (!found) return refuse_name(cudaErrorInvalidSymbol, "the module has no variable", name);
  if (address) *address = found->cells[0];
  if (size) *size = found->size;
  return cudaSuccess;
}

void __gpu2cpu_declare_buffer(void* start, size_t size) {
  if (size) track_foreign(start, size, cudaMemoryTypeDevice, Origin::kBuffer, 0);
}
