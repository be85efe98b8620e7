#include "exec/partial_sums.h"

#include <string.h>

#include "core/machine.h"
#include "exec/float_modes.h"
#include "exec/worker.h"

namespace gpu2cpu {
namespace {

// Each worker clears and reads its whole copy, so it should make an atomic or two for each element.
bool is_profitable(const Launch& launch, size_t bytes, uint32_t atomics_per_thread) {
  constexpr size_t kMaxBytes = 16 * MiB;
  double atomics = double(launch.block_count()) * launch.block_threads() * atomics_per_thread;
  return bytes <= kMaxBytes && double(bytes + KiB) * worker_count() <= 2 * atomics;
}

// Calls `visit` with the identity of a type's addition.
template <class Visit>
void with_identity(gpu2cpu_sum_type type, Visit visit) {
  switch (type) {
    case GPU2CPU_SUM_I32:
      return visit(uint32_t{0});
    case GPU2CPU_SUM_I64:
      return visit(uint64_t{0});
    case GPU2CPU_SUM_F32:
      return visit(-0.f);
    case GPU2CPU_SUM_F64:
      return visit(-0.);
  }
}

// Other workers, and other launches, may be adding too.
template <class T>
void add_atomically(T* cell, T value) {
  T seen, sum;
  __atomic_load(cell, &seen, __ATOMIC_RELAXED);
  do sum = seen + value;
  while (!__atomic_compare_exchange(cell, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

}  // namespace

const gpu2cpu_partial_sums& PartialSums::of(Grid& grid, void* array, gpu2cpu_sum_type type,
                                            uint32_t atomics_per_thread) {
  for (unsigned i = 0; i < count_; i++)
    if (copies_[i].array == array && copies_[i].type == type) return copies_[i];
  Copy& copy = copies_[count_++];
  copy.array = array;
  copy.type = type;
  copy.start = nullptr;
  copy.bytes = 0;
  if (!is_profitable(grid, 0, atomics_per_thread)) return copy;
  const Buffer* lent = grid.caller ? grid.caller->find(array) : nullptr;
  auto allocation = lent ? SummedArrays::Extent{lent->start, lent->size} : grid.summed_arrays.find(array);
  if (!allocation.size || !is_profitable(grid, allocation.size, atomics_per_thread)) return copy;
  copy.start = allocation.base;
  copy.sums = copy.memory.reserve(allocation.size);
  if (!copy.sums) return copy;
  with_identity(type, [&](auto identity) {
    size_t count = allocation.size / sizeof identity;
    auto* sums = reinterpret_cast<decltype(identity)*>(copy.sums);
    for (size_t i = 0; i < count; i++) sums[i] = identity;
    copy.bytes = count * sizeof identity;
  });
  return copy;
}

void PartialSums::flush() {
  for (unsigned n = 0; n < count_; n++) {
    const Copy& copy = copies_[n];
    DeviceFloatModes modes;
    with_identity(copy.type, [&](auto identity) {
      using T = decltype(identity);
      T *sums = reinterpret_cast<T*>(copy.sums), *cells = reinterpret_cast<T*>(copy.start);
      for (size_t i = 0; i < copy.bytes / sizeof(T); i++) {
        if (!memcmp(&sums[i], &identity, sizeof(T))) continue;
        add_atomically(&cells[i], sums[i]);
        sums[i] = identity;
      }
    });
  }
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

const gpu2cpu_partial_sums* __gpu2cpu_rt_partial_sums(gpu2cpu_context* context, void* argument,
                                                      gpu2cpu_sum_type type, uint32_t atomics_per_thread) {
  return &Worker::current().partial_sums.of(*Thread::of(context).grid, argument, type, atomics_per_thread);
}
