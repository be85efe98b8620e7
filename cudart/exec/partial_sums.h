// A worker's own copies of the arrays that a kernel only adds to, so that its atomics need no lock.
#pragma once
#include "exec/grid.h"

namespace gpu2cpu {

class PartialSums {
 public:
  // Finds or starts the copy of the allocation that holds `array`. It is empty if a copy would not pay.
  const gpu2cpu_partial_sums& of(Grid&, void* array, gpu2cpu_sum_type, uint32_t atomics_per_thread);
  // Moves the sums so far from each copy to its array.
  void flush();
  // Flushes the copies, and forgets them.
  void combine() {
    flush();
    count_ = 0;
  }

 private:
  struct Copy : gpu2cpu_partial_sums {
    void* array;
    gpu2cpu_sum_type type;
    Arena memory;
  };
  Copy copies_[GPU2CPU_MAX_PARTIAL_SUMS];
  unsigned count_ = 0;
};

}  // namespace gpu2cpu
