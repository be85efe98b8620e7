// A shared library that launches a kernel on the pool.
#include "harness.h"

static Kernel kernel = add_to_blocks();

extern "C" __attribute__((visibility("default"))) unsigned launch() {
  unsigned* data = zeros(100'000);
  OK(kernel(100'000, 1, data, 7));
  unsigned last = data[99'999];
  OK(cudaFree(data));
  return last;
}
