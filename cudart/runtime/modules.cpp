// Joins the modules that gpu2cpu emits to the host objects that clang emits. Both register from constructors.
#include "modules.h"

#include <dlfcn.h>
#include <string.h>

#include <vector>

#include "allocations.h"
#include "machine.h"
#include "queue.h"

namespace gpu2cpu {

std::atomic<cudaError_t (*)()> refresh_texture_references;

namespace {

// What clang passes to __cudaRegisterFatBinary.
struct FatBinary {
  int magic, version;
  const char* module_id;
};

// A host object, and the addresses that it has registered.
struct HostObject {
  const gpu2cpu_module* module;
  std::vector<const void*> stubs, symbols;
};

struct LoadedVariable : Variable {
  const void* symbol;
  const char* name;
  std::vector<char> initial;  // without its trailing pages of zeros
};

AddressMap modules, claimed_modules, functions, variables;
std::atomic<int> newest_arch{kDefaultArch};

// The same source may be in a process twice, so a module goes to one host object only.
const gpu2cpu_module* claim_module(const char* id) {
  for (void* entry = modules.above(nullptr); entry; entry = modules.above(entry)) {
    auto* module = static_cast<const gpu2cpu_module*>(entry);
    if (claimed_modules.find(module) || strcmp(module->id, id) != 0) continue;
    claimed_modules.set(module, entry);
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

void add_variable(void** handle, void* host, const char* symbol) {
  Lock lock(tables);
  auto& object = *reinterpret_cast<HostObject*>(handle);
  if (!object.module) return;
  const gpu2cpu_variable* found =
      find_symbol(object.module->variables, object.module->variable_count, symbol);
  if (!found) return;
  if (found->managed_cell) *found->managed_cell = host;
  // Templates and inline variables are registered by each object that uses them.
  if (variables.find(host)) return;
  if (found->managed_cell) memcpy(host, found->address, found->size);
  char* address = static_cast<char*>(found->managed_cell ? host : found->address);
  auto* variable = new LoadedVariable{{address, found->size},
                                      host,
                                      found->symbol,
                                      {address, address + significant_bytes(address, found->size)}};
  variables.set(host, variable);
  object.symbols.push_back(host);
  track_foreign(variable->address, variable->size,
                found->managed_cell ? cudaMemoryTypeManaged : cudaMemoryTypeDevice, Origin::kVariable, 0);
}

bool find_by_address(const void* symbol, Variable& variable) {
  Lock lock(tables);
  auto* found = static_cast<LoadedVariable*>(variables.find(symbol));
  if (found) variable = *found;
  return found;
}

// Before CUDA 5 a variable could be named by a string. Programs that still do so seldom check for an error.
bool find_by_name(const char* name, Variable& variable) {
  Dl_info image;
  if (!dladdr(name, &image)) return false;  // not a literal, and perhaps not readable
  Lock lock(tables);
  for (const void* at = nullptr; auto* candidate = static_cast<LoadedVariable*>(variables.above(at));) {
    at = candidate->symbol;
    if (strcmp(candidate->name, name) != 0) continue;
    variable = *candidate;
    return true;
  }
  return false;
}

}  // namespace

Function* find_function(const void* stub) { return static_cast<Function*>(functions.find(stub)); }

bool find_variable(const void* symbol, Variable& variable) {
  return find_by_address(symbol, variable) || find_by_name(static_cast<const char*>(symbol), variable);
}

void reset_variables() {
  Lock lock(tables);
  for (const void* at = nullptr; auto* variable = static_cast<LoadedVariable*>(variables.above(at));) {
    at = variable->symbol;
    // A variable that has not changed may be in read-only memory, or in pages that were never touched.
    size_t kept = variable->initial.size();
    if (kept && memcmp(variable->address, variable->initial.data(), kept) != 0)
      memcpy(variable->address, variable->initial.data(), kept);
    memset(variable->address + kept, 0, significant_bytes(variable->address + kept, variable->size - kept));
  }
}

int device_arch() { return newest_arch; }

cudaError_t check_module(const gpu2cpu_module& module) {
  static const unsigned level = x86_level();
  if (module.abi_version == GPU2CPU_ABI_VERSION && module.x86_level <= level) return cudaSuccess;
  static std::atomic<const gpu2cpu_module*> reported;
  if (reported.exchange(&module) == &module) return cudaErrorNoKernelImageForDevice;
  if (module.abi_version != GPU2CPU_ABI_VERSION)
    complain("these kernels were built by another version of gpu2cpu; rebuild them");
  else
    complain("these kernels need a CPU of the level %s; rebuild them here, or with --cpu=%s",
             x86_name(module.x86_level), x86_name(level));
  return cudaErrorNoKernelImageForDevice;
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

extern "C" {

void __gpu2cpu_register_module(const gpu2cpu_module* module) {
  if (module->abi_version != GPU2CPU_ABI_VERSION && check_module(*module)) return;
  Lock lock(tables);
  modules.set(module, const_cast<gpu2cpu_module*>(module));
  if (arch_of(*module) > newest_arch) newest_arch = arch_of(*module);
}

void __gpu2cpu_unregister_module(const gpu2cpu_module* module) {
  wait_until_unused();
  Lock lock(tables);
  modules.erase(module);
  claimed_modules.erase(module);
}

void** __cudaRegisterFatBinary(const FatBinary* binary) {
  Lock lock(tables);
  return reinterpret_cast<void**>(new HostObject{claim_module(binary->module_id), {}, {}});
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void** handle) {
  // Destructors and other threads may still launch kernels while the process exits.
  if (exiting()) return;
  Lock lock(tables);
  auto* object = reinterpret_cast<HostObject*>(handle);
  for (const void* stub : object->stubs) {
    delete find_function(stub);
    functions.erase(stub);
  }
  for (const void* symbol : object->symbols) {
    auto* variable = static_cast<LoadedVariable*>(variables.find(symbol));
    release(variable->address, Origin::kVariable);
    delete variable;
    variables.erase(symbol);
  }
  delete object;
}

int __cudaRegisterFunction(void** handle, const void* stub, const char*, const char* symbol, int, void*,
                           void*, void*, void*, int*) {
  Lock lock(tables);
  auto& object = *reinterpret_cast<HostObject*>(handle);
  if (!object.module || find_function(stub)) return 0;
  const gpu2cpu_kernel* kernel = find_symbol(object.module->kernels, object.module->kernel_count, symbol);
  if (!kernel) return 0;
  size_t dynamic_bytes = kDefaultSharedBytes - min<size_t>(kDefaultSharedBytes, kernel->static_shared_bytes);
  functions.set(stub, new Function{object.module, kernel, dynamic_bytes, cudaSharedmemCarveoutDefault});
  object.stubs.push_back(stub);
  return 0;
}

void __cudaRegisterVar(void** handle, void* host, const char*, const char* symbol, int, size_t, int, int) {
  add_variable(handle, host, symbol);
}

// On the device, a texture or surface reference is a variable that holds an object's handle.
void __cudaRegisterTexture(void** handle, void* host, const char*, const char* symbol, int, int, int) {
  add_variable(handle, host, symbol);
}

void __cudaRegisterSurface(void** handle, void* host, const char*, const char* symbol, int, int) {
  add_variable(handle, host, symbol);
}
}
