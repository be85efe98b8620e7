// The calls that modules, and the host objects that clang emits, make from their constructors and
// destructors.
#include "api/registration.h"

#include "core/loader.h"
#include "core/modules.h"
#include "core/queue.h"
#include "exec/coverage.h"
#include "sanitizer/host.h"

using namespace gpu2cpu;

namespace {

// What clang passes to __cudaRegisterFatBinary.
struct FatBinary {
  int magic, version;
  const char* module_id;
};

HostObject* host_object(void** handle) { return reinterpret_cast<HostObject*>(handle); }

bool has_checks(const gpu2cpu_module& module) {
  return std::any_of(module.kernels, module.kernels + module.kernel_count,
                     [](const gpu2cpu_kernel& kernel) { return kernel.flags & GPU2CPU_KERNEL_CHECKED; });
}

}  // namespace

void __gpu2cpu_register_module(const gpu2cpu_module* module) {
  if (module->abi_version != GPU2CPU_ABI_VERSION && check_module(*module)) return;
  add_module(*module);
  if (!has_checks(*module)) return;
  stay_loaded(module);  // the sanitizer points into its tables until the process ends
  sanitize::enable();
}

void __gpu2cpu_unregister_module(const gpu2cpu_module* module) {
  remove_module(*module);
  write_coverage();
}

void** __cudaRegisterFatBinary(const void* binary) {
  return reinterpret_cast<void**>(new HostObject(static_cast<const FatBinary*>(binary)->module_id));
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void** handle) {
  // Destructors and other threads may still launch kernels while the process exits.
  if (!exiting()) delete host_object(handle);
}

int __cudaRegisterFunction(void** handle, const void* stub, const char*, const char* symbol, int, void*,
                           void*, void*, void*, int*) {
  host_object(handle)->add_function(stub, symbol);
  return 0;
}

void __cudaRegisterVar(void** handle, void* host, const char*, const char* symbol, int, size_t, int, int) {
  host_object(handle)->add_variable(host, symbol);
}

// On the device, a texture or surface reference is a variable that holds an object's handle.
void __cudaRegisterTexture(void** handle, void* host, const char*, const char* symbol, int, int, int) {
  host_object(handle)->add_variable(host, symbol);
}

void __cudaRegisterSurface(void** handle, void* host, const char*, const char* symbol, int, int) {
  host_object(handle)->add_variable(host, symbol);
}
