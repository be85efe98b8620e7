// Device-side assert, malloc, free and clock.
#include <stdio.h>

#include "core/heap.h"
#include "exec/worker.h"

using namespace gpu2cpu;

void __gpu2cpu_rt_report_assert(gpu2cpu_context* context, const char* condition, const char* file,
                                unsigned line, const char* function) {
  const uint32_t *b = context->block_idx, *t = context->thread_idx;
  fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,
          function, b[0], b[1], b[2], t[0], t[1], t[2], condition);
  // The trap that follows may stand for several assertions.
  char message[sizeof gpu2cpu_error::message];
  snprintf(message, sizeof message, "assertion `%s` failed", condition);
  gpu2cpu_site site{file, line, 0, 0};
  Thread::of(context).grid->fail(cudaErrorAssert, message, b, &site);
}

void* __gpu2cpu_rt_malloc(gpu2cpu_context* context, size_t size) {
  return heap_allocate(context->device, size,
                       device_settings[context->device].rely_on(cudaLimitMallocHeapSize));
}

void __gpu2cpu_rt_free(gpu2cpu_context*, void* memory) {
  if (!heap_free(memory))
    fail_running_thread(cudaErrorIllegalAddress, "free of memory that is not from malloc");
}

// The device reports a clock rate of 1 GHz.
uint64_t __gpu2cpu_rt_clock(gpu2cpu_context*) { return nanoseconds(); }
