// The allocations that a launch keeps partial sums for. One worker looks each up, so that the others need not
// queue for `table_mutex`.
#pragma once
#include "core/support.h"

namespace gpu2cpu {

class SummedArrays {
 public:
  struct Extent {
    char* base;
    size_t size;
  };

  // The allocation that holds `array`. It is empty unless that is plain device memory.
  Extent find(void* array);

 private:
  std::atomic<void*> arrays_[GPU2CPU_MAX_PARTIAL_SUMS] = {};
  std::atomic<bool> known_[GPU2CPU_MAX_PARTIAL_SUMS] = {};
  Extent extents_[GPU2CPU_MAX_PARTIAL_SUMS];
};

}  // namespace gpu2cpu
