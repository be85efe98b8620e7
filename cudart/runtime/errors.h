// The last error of each host thread, and the sticky error of the device.
#pragma once
#include <cuda_runtime_api.h>

#include "support.h"

namespace gpu2cpu {

// Set by a kernel that fails. All later work fails with it until the device is reset.
extern std::atomic<cudaError_t> sticky_error;

// Notes the outcome of an API call for cudaGetLastError, and returns it.
cudaError_t note(cudaError_t);

void clear_errors();

// Adds a line to the file that GPU2CPU_FAILURE_LOG names, if any. That is how `gpu2cpu validate` hears of a
// kernel's error, by its number, and of the sanitizer's, by its kind, whatever the program makes of them.
void log_failure(const char* what);
void log_failure(cudaError_t);

// Logs that a launch was rejected, which "heard" takes back once the thread asks for its last error.
void log_rejection(cudaError_t);

}  // namespace gpu2cpu

// Leaves an API function with `error` unless the condition holds.
#define REQUIRE(condition, error)                  \
  do {                                             \
    if (!(condition)) return gpu2cpu::note(error); \
  } while (0)

// Leaves an API function if a step fails.
#define TRY(step)                                                    \
  do {                                                               \
    if (cudaError_t failure = (step)) return gpu2cpu::note(failure); \
  } while (0)
