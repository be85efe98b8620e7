// The kernels and variables that are loaded, by the addresses that host code knows them by.
#pragma once
#include "abi.h"
#include "errors.h"

namespace gpu2cpu {

constexpr size_t kDefaultSharedBytes = 48 * KiB, kMaxSharedBytes = 163 * KiB;

struct Function {
  const gpu2cpu_module* module;
  const gpu2cpu_kernel* kernel;
  size_t max_dynamic_shared_bytes;
  int carveout;
};

struct Variable {
  char* address;
  size_t size;
};

// The caller holds `tables`. Returns null for anything but a kernel's host stub.
Function* find_function(const void* stub);

bool find_variable(const void* symbol, Variable&);

// Gives each variable its initial value again.
void reset_variables();

constexpr int kDefaultArch = 80;
inline int arch_of(const gpu2cpu_module& module) {
  return module.cuda_arch ? module.cuda_arch : kDefaultArch;
}
// The device's compute capability, such as 89: the default, or the newest that a loaded module was built for.
int device_arch();

// Fails, with a message, if the module cannot run here.
cudaError_t check_module(const gpu2cpu_module&);

// Set once a texture reference is bound, and called before each launch.
extern std::atomic<cudaError_t (*)()> refresh_texture_references;

}  // namespace gpu2cpu
