#include "exec/parts.h"

namespace gpu2cpu {
namespace {

unsigned tree_width(unsigned parts) { return parts > 1 ? 2u << (31 - __builtin_clz(parts - 1)) : 1; }

}  // namespace

Parts::Parts(unsigned max_count)
    : tree_(new Position[2 * tree_width(max_count)]), tree_size_(2 * tree_width(max_count)) {}

void Parts::deal(Span items, unsigned threads, Handout handout, uint64_t grain) {
  base_ = start_of(count_);
  // No range is as long as this, so positions never wrap.
  if (base_ > INT64_MAX) {
    for (unsigned i = 0; i < tree_size_; i++) tree_[i].value = 0;
    base_ = 0;
  }
  first_item_ = items.first;
  count_ = handout == Handout::kInOrder ? 1 : threads;
  width_ = tree_width(count_);
  quotient_ = items.size() / count_;
  remainder_ = items.size() % count_;
  handout_ = handout;
  grain_ = grain;
  node(0, 1).value.store(base_, std::memory_order_relaxed);
}

bool Parts::take(unsigned thread, Span& chunk) {
  if (handout_ == Handout::kInOrder) {
    // All threads contend for this word, and an addition never has to be tried again.
    uint64_t index = node(0, 1).value++ - base_;
    if (index >= quotient_) return false;
    chunk = {first_item_ + index, first_item_ + index + 1};
    return true;
  }
  if (take_from(thread, chunk)) return true;
  for (unsigned width = 1; width < width_; width *= 2)
    if (steal((thread ^ width) & -width, width, thread, chunk)) return true;
  return false;
}

bool Parts::steal(unsigned first, unsigned width, unsigned thread, Span& chunk) {
  if (is_empty(first, width)) return false;
  if (width == 1) return take_from(first, chunk);
  unsigned half = width / 2, near = first | (thread & half);
  return steal(near, half, thread, chunk) || steal(near ^ half, half, thread, chunk);
}

bool Parts::take_from(unsigned part, Span& chunk) {
  std::atomic<uint64_t>& next = node(part, 1).value;
  const uint64_t start = start_of(part), end = start_of(part + 1);
  for (uint64_t seen = next; seen < end;) {
    uint64_t first = std::max(seen, start), left = end - first;
    uint64_t size = handout_ == Handout::kChunks ? std::min(left, std::max(grain_, left / 4)) : 1;
    if (!next.compare_exchange_weak(seen, first + size)) continue;
    if (size == left) note_empty(part);
    chunk.first = first_item_ + (first - base_);
    chunk.end = chunk.first + size;
    return true;
  }
  return false;
}

bool Parts::is_empty(unsigned first, unsigned width) const {
  if (first >= count_) return true;
  return node(first, width).value >= (width == 1 ? start_of(first + 1) : base_ + 1);
}

// Of two threads that empty two halves, at least one sees both empty. No search looks at the root.
void Parts::note_empty(unsigned part) {
  for (unsigned width = 1; 2 * width < width_ && is_empty((part ^ width) & -width, width); width *= 2)
    node(part & -(2 * width), 2 * width).value = base_ + 1;
}

}  // namespace gpu2cpu
