#include "core/advice.h"

namespace gpu2cpu {

std::map<size_t, Advice>::iterator AdviceMap::split(size_t offset) {
  const Advice* before = lookup_floor(ranges_, offset);
  return ranges_.emplace(offset, before ? *before : Advice{}).first;
}

Advice AdviceMap::common(size_t offset, size_t size) const {
  auto range = ranges_.upper_bound(offset);
  if (range == ranges_.begin()) return {};
  Advice all = std::prev(range)->second;
  auto keep_if_same = [](cudaMemLocation& kept, cudaMemLocation other) {
    if (kept.type != other.type || kept.id != other.id) kept = {};
  };
  for (; range != ranges_.end() && range->first < offset + size; ++range) {
    all.read_mostly &= range->second.read_mostly;
    all.accessed_by &= range->second.accessed_by;
    keep_if_same(all.preferred, range->second.preferred);
    keep_if_same(all.last_prefetch, range->second.last_prefetch);
  }
  return all;
}

}  // namespace gpu2cpu
