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

// Fails, with a message, if the module cannot run here.
cudaError_t check_module(const gpu2cpu_module&);

// Set once a texture reference is bound, and called before each launch.
extern std::atomic<cudaError_t (*)()> refresh_texture_references;

}  // namespace gpu2cpu
