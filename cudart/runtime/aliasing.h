// Which of a launch's pointer arguments have an allocation to themselves.
#pragma once
#include "allocations.h"
#include "grid.h"

namespace gpu2cpu {

// Finds the device allocation that holds an argument, unless another argument points into it too.
bool find_unaliased(const Launch&, const void* argument, Allocation&);

// Remembers the answers for one launch. Code asks for each run of blocks, and the table has a lock.
class Aliasing {
 public:
  bool is_unaliased(const Launch&, const void* argument);

 private:
  static constexpr unsigned kCapacity = 8;
  const void* arguments_[kCapacity];
  bool answers_[kCapacity];
  unsigned count_ = 0;
};

}  // namespace gpu2cpu
