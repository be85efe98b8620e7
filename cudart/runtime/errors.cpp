#include "errors.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

namespace gpu2cpu {

std::atomic<cudaError_t> sticky_error{cudaSuccess};
static thread_local cudaError_t last_error;
static thread_local bool unheard_rejection;  // one is in the log, and the program has not asked since

cudaError_t note(cudaError_t error) {
  if (error) last_error = error;
  return error;
}

void clear_errors() {
  sticky_error = last_error = cudaSuccess;
  unheard_rejection = false;  // it can no longer be heard
}

static const char* failure_log;

// The program may change its environment.
__attribute__((constructor(101))) static void find_failure_log() {
  failure_log = secure_getenv("GPU2CPU_FAILURE_LOG");
}

void log_failure(const char* what) {
  if (!failure_log) return;
  int file = open(failure_log, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0 || dprintf(file, "%s\n", what) < 0) {
    complain("cannot log a failure (%s) in %s", what, failure_log);
    raise(SIGTERM);  // or else it could pass
  }
  close(file);
}

void log_failure(cudaError_t error) {
  char number[16];
  snprintf(number, sizeof number, "%d", error);
  log_failure(number);
}

void log_rejection(cudaError_t error) {
  if (!failure_log || unheard_rejection) return;
  unheard_rejection = true;
  char line[80];
  snprintf(line, sizeof line, "rejected %s", cudaGetErrorName(error));
  log_failure(line);
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

cudaError_t cudaPeekAtLastError() {
  if (unheard_rejection) log_failure("heard");
  unheard_rejection = false;
  return last_error;
}

cudaError_t cudaGetLastError() {
  cudaError_t error = cudaPeekAtLastError();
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
