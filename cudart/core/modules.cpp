// Joins the modules that gpu2cpu emits to the host objects that clang emits. Both register from constructors.
#include "core/modules.h"

#include <dlfcn.h>
#include <string.h>

#include "core/allocations.h"
#include "core/machine.h"
#include "core/queue.h"

namespace gpu2cpu {

namespace {

struct LoadedVariable : Variable {
  const char* name;
  std::vector<char> initial;  // without its trailing pages of zeros
};

Lazy<std::set<const gpu2cpu_module*>> unclaimed_modules;
Lazy<std::map<const void*, Function>> functions;
Lazy<std::map<const void*, LoadedVariable>> variables;
std::atomic<int> newest_arch{kDefaultArch};

// The same source may be in a process twice, so a module goes to one host object only.
const gpu2cpu_module* claim_module(const char* id) {
  std::lock_guard lock(table_mutex);
  for (const gpu2cpu_module* module : *unclaimed_modules) {
    if (strcmp(module->id, id) != 0) continue;
    unclaimed_modules->erase(module);
    return module;
  }
  return nullptr;
}

template <class T>
const T* find_symbol(const T* table, uint32_t count, const char* symbol) {
  for (uint32_t i = 0; i < count; i++)
    if (strcmp(table[i].symbol, symbol) == 0) return &table[i];
  return nullptr;
}

size_t significant_bytes(const char* data, size_t size) {
  static const char zeros[4 * KiB] = {};
  while (size >= sizeof zeros && memcmp(data + size - sizeof zeros, zeros, sizeof zeros) == 0)
    size -= sizeof zeros;
  return size;
}

// Before CUDA 5 a variable could be named by a string. Programs that still do so seldom check for an error.
bool find_by_name(const char* name, Variable& variable) {
  Dl_info image;
  if (!dladdr(name, &image)) return false;  // not a literal, and perhaps not readable
  std::lock_guard lock(table_mutex);
  for (const auto& [symbol, candidate] : *variables) {
    if (strcmp(candidate.name, name) != 0) continue;
    variable = candidate;
    return true;
  }
  return false;
}

bool find_by_address(const void* symbol, Variable& variable) {
  std::lock_guard lock(table_mutex);
  const LoadedVariable* found = lookup(*variables, symbol);
  if (found) variable = *found;
  return found;
}

}  // namespace

void add_module(const gpu2cpu_module& module) {
  std::lock_guard lock(table_mutex);
  unclaimed_modules->insert(&module);
  if (arch_of(module) > newest_arch) newest_arch = arch_of(module);
}

void remove_module(const gpu2cpu_module& module) {
  wait_until_unused();
  std::lock_guard lock(table_mutex);
  unclaimed_modules->erase(&module);
}

HostObject::HostObject(const char* module_id) : module_(claim_module(module_id)) {}

HostObject::~HostObject() {
  std::lock_guard lock(table_mutex);
  for (const void* stub : stubs_) functions->erase(stub);
  for (const void* symbol : symbols_) {
    release(variables->at(symbol).address, Origin::kVariable);
    variables->erase(symbol);
  }
}

void HostObject::add_function(const void* stub, const char* symbol) {
  std::lock_guard lock(table_mutex);
  if (!module_ || find_function(stub)) return;
  const gpu2cpu_kernel* kernel = find_symbol(module_->kernels, module_->kernel_count, symbol);
  if (!kernel) return;
  (*functions)[stub] = {module_, kernel, dynamic_shared_room(*kernel, kDefaultSharedBytes),
                        cudaSharedmemCarveoutDefault};
  stubs_.push_back(stub);
}

void HostObject::add_variable(void* host, const char* symbol) {
  std::lock_guard lock(table_mutex);
  if (!module_) return;
  const gpu2cpu_variable* found = find_symbol(module_->variables, module_->variable_count, symbol);
  if (!found) return;
  if (found->managed_cell) *found->managed_cell = host;
  // Templates and inline variables are registered by each object that uses them.
  if (variables->count(host)) return;
  if (found->managed_cell) memcpy(host, found->address, found->size);
  char* address = static_cast<char*>(found->managed_cell ? host : found->address);
  (*variables)[host] = {
      {address, found->size}, found->symbol, {address, address + significant_bytes(address, found->size)}};
  symbols_.push_back(host);
  track_foreign(address, found->size, found->managed_cell ? cudaMemoryTypeManaged : cudaMemoryTypeDevice,
                Origin::kVariable, 0);
}

Function* find_function(const void* stub) { return lookup(*functions, stub); }

bool find_variable(const void* symbol, Variable& variable) {
  return find_by_address(symbol, variable) || find_by_name(static_cast<const char*>(symbol), variable);
}

void reset_variables() {
  std::lock_guard lock(table_mutex);
  for (auto& [symbol, variable] : *variables) {
    // A variable that has not changed may be in read-only memory, or in pages that were never touched.
    size_t kept = variable.initial.size();
    if (kept && memcmp(variable.address, variable.initial.data(), kept) != 0)
      memcpy(variable.address, variable.initial.data(), kept);
    memset(variable.address + kept, 0, significant_bytes(variable.address + kept, variable.size - kept));
  }
}

int device_arch() { return newest_arch; }

cudaError_t check_module(const gpu2cpu_module& module) {
  static const unsigned level = x86_level();
  if (module.abi_version == GPU2CPU_ABI_VERSION && module.x86_level <= level) return cudaSuccess;
  static std::atomic<const gpu2cpu_module*> reported;
  if (reported.exchange(&module) == &module) return cudaErrorNoKernelImageForDevice;
  if (module.abi_version != GPU2CPU_ABI_VERSION)
    print_error("these kernels were built by another version of gpu2cpu; rebuild them");
  else
    print_error("these kernels need a CPU of the level %s; rebuild them here, or with --cpu=%s",
                x86_name(module.x86_level), x86_name(level));
  return cudaErrorNoKernelImageForDevice;
}

}  // namespace gpu2cpu
