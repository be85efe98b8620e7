#include "aliasing.h"

#include <string.h>

#include "block.h"

namespace gpu2cpu {

bool find_unaliased(const Launch& launch, const void* argument, Allocation& allocation) {
  if (!find_allocation(argument, allocation) || allocation.origin != Origin::kDevice) return false;
  // Programs step a little outside an array to give it a halo, or indices that start at 1.
  constexpr uintptr_t kStray = 128;
  unsigned inside = 0;
  for (uint32_t i = 0; i < launch.kernel->parameter_count; i++) {
    uintptr_t other;
    if (launch.kernel->parameters[i].size != sizeof other) continue;
    memcpy(&other, launch.args[i], sizeof other);
    inside += other + kStray - reinterpret_cast<uintptr_t>(allocation.base) <= allocation.size + 2 * kStray;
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
