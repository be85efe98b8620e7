#include "exec/summed_arrays.h"

#include <sched.h>

#include "core/allocations.h"

namespace gpu2cpu {

SummedArrays::Extent SummedArrays::find(void* array) {
  for (unsigned i = 0; array && i < GPU2CPU_MAX_PARTIAL_SUMS; i++) {
    void* claimed = arrays_[i];
    if (!claimed && arrays_[i].compare_exchange_strong(claimed, array)) {
      Allocation allocation;
      bool plain = find_allocation(array, allocation) &&
                   (allocation.origin == Origin::kDevice || allocation.origin == Origin::kBuffer);
      extents_[i] = plain ? Extent{allocation.base, allocation.size} : Extent{};
      known_[i] = true;
    } else if (claimed != array) {
      continue;
    }
    while (!known_[i]) sched_yield();
    return extents_[i];
  }
  return {};
}

}  // namespace gpu2cpu
