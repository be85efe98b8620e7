#include "aliasing.h"

#include <string.h>

#include "block.h"

namespace gpu2cpu {

bool find_unaliased(const Launch& launch, const void* argument, Allocation& allocation) {
  if (!find_allocation(argument, allocation) || allocation.origin != Origin::kDevice) return false;
  unsigned inside = 0;
  for (uint32_t i = 0; i < launch.kernel->parameter_count; i++) {
    if (!launch.kernel->parameters[i].is_pointer) continue;
    const void* other;
    memcpy(&other, launch.args[i], sizeof other);
    // One that is in no allocation may have been moved out of this one, for indices that do not start at 0.
    Allocation holder;
    inside += other && (!find_allocation(other, holder) || holder.base == allocation.base);
  }
  return inside == 1;
}

bool Aliasing::is_unaliased(const Launch& launch, const void* argument) {
  for (unsigned i = 0; i < count_; i++)
    if (arguments_[i] == argument) return answers_[i];
  Allocation allocation;
  bool answer = find_unaliased(launch, argument, allocation);
  if (count_ < kCapacity) {
    arguments_[count_] = argument;
    answers_[count_++] = answer;
  }
  return answer;
}

}  // namespace gpu2cpu

uint32_t __gpu2cpu_rt_is_unaliased(gpu2cpu_context* context, const void* argument) {
  gpu2cpu::Thread& thread = gpu2cpu::Thread::of(context);
  return thread.aliasing.is_unaliased(*thread.grid, argument);
}
