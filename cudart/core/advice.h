// What a program has advised about ranges of managed memory. Nothing moves, so it is only kept to be read
// back. The callers of these hold `table_mutex`.
#pragma once
#include "core/errors.h"

namespace gpu2cpu {

struct Advice {
  bool read_mostly = false;
  cudaMemLocation preferred = {}, last_prefetch = {};
  uint32_t accessed_by = 0;  // a bit for the host, then one for each device
};

// The advice about one allocation, by offset. It applies to whole pages.
class AdviceMap {
 public:
  template <class Change>
  void change(size_t offset, size_t size, Change change) {
    auto end = split(round_up(offset + size, kPageBytes));
    for (auto range = split(offset / kPageBytes * kPageBytes); range != end; ++range) change(range->second);
  }
  // What holds for every page of a range.
  Advice common(size_t offset, size_t size) const;

 private:
  static constexpr size_t kPageBytes = 4 * KiB;
  std::map<size_t, Advice>::iterator split(size_t offset);

  std::map<size_t, Advice> ranges_;  // each lasts until the next, and none before the first has any advice
};

}  // namespace gpu2cpu
