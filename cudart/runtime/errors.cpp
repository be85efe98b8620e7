#include "errors.h"

namespace gpu2cpu {

std::atomic<cudaError_t> sticky_error{cudaSuccess};
static thread_local cudaError_t last_error;

cudaError_t note(cudaError_t error) {
  if (error) last_error = error;
  return error;
}

void clear_errors() { sticky_error = last_error = cudaSuccess; }

}  // namespace gpu2cpu

using namespace gpu2cpu;

cudaError_t cudaPeekAtLastError() { return last_error; }

cudaError_t cudaGetLastError() {
  cudaError_t error = last_error;
  if (error != sticky_error) last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define GPU2CPU_ERROR(name, value, text) \
  case name:                             \
    return #name;
#include <gpu2cpu/errors.def>
#undef GPU2CPU_ERROR
  }
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
#define GPU2CPU_ERROR(name, value, text) \
  case name:                             \
    return text;
#include <gpu2cpu/errors.def>
#undef GPU2CPU_ERROR
  }
  return "unrecognized error code";
}
