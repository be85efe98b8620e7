// Errors as records, and those that stick to devices.
#pragma once
#include <cuda_runtime_api.h>
#include <gpu2cpu/error.h>

#include "core/abi.h"
#include "core/support.h"

namespace gpu2cpu {

const char* error_name(cudaError_t);
const char* error_text(cudaError_t);

// The record of an error, with the name and place of the kernel if there is one.
gpu2cpu_error describe_error(cudaError_t, const gpu2cpu_kernel* = nullptr);

// Set by a kernel that fails in a stream. All later calls that use its device fail with it until that is
// reset.
inline std::atomic<cudaError_t> sticky_errors[kMaxDevices];
inline cudaError_t sticky_error(int device) { return sticky_errors[device]; }
// Does nothing if an earlier failure sticks.
void make_sticky(int device, const gpu2cpu_error&);
gpu2cpu_error sticky_failure(int device);

// Adds a line to the file that GPU2CPU_FAILURE_LOG names, if any. That is how `gpu2cpu validate` hears of a
// kernel's error, by its number, and of the sanitizer's findings, as lines of JSON, whatever the program
// makes of them.
void log_failure(const char* what);
void log_failure(cudaError_t);

}  // namespace gpu2cpu
