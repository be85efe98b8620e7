// Dealing a range of items out among threads.
#pragma once
#include "core/support.h"

namespace gpu2cpu {

struct Span {
  uint64_t first = 0, end = 0;
  uint64_t size() const { return end - first; }
};

enum class Handout : uint8_t {
  kChunks,   // runs that shrink as a part empties
  kSingles,  // one item at a time
  kInOrder,  // the same, but from a single part, for items that wait for lower ones
};

// The range is cut into one part for each thread, so that a thread meets the same data in each launch. A
// thread takes from the front of its own part, and then from the nearest part that has any left, where
// nearness is the exclusive or of the parts' numbers. Thread 0 thus always takes the lowest free item, and an
// item that waits for a lower one cannot deadlock.
//
// The parts are the leaves of a binary tree, whose nodes say which subtrees are empty. So a search takes
// logarithmic time. Dealing takes constant time, because positions count on from one range to the next:
// whatever an earlier range left in the tree is too low to mean anything.
class Parts {
 public:
  explicit Parts(unsigned max_count);
  Parts(const Parts&) = delete;
  ~Parts() { delete[] tree_; }

  // No thread may be taking. `grain` is the smallest chunk that is worth taking.
  void deal(Span items, unsigned threads, Handout, uint64_t grain);
  // How many items are dealt to a thread.
  uint64_t size_of(unsigned thread) const { return start_of(thread + 1) - start_of(thread); }
  bool take(unsigned thread, Span& chunk);

 private:
  struct alignas(kCacheLine) Position {
    std::atomic<uint64_t> value{0};
  };

  uint64_t start_of(unsigned part) const { return base_ + part * quotient_ + std::min(part, remainder_); }
  // A subtree is the `width` parts from `first` on, where `width` is a power of two that divides `first`.
  Position& node(unsigned first, unsigned width) const { return tree_[2 * first + width - 1]; }
  bool is_empty(unsigned first, unsigned width) const;
  void note_empty(unsigned part);
  bool take_from(unsigned part, Span& chunk);
  bool steal(unsigned first, unsigned width, unsigned thread, Span& chunk);

  // A leaf holds the position of its next item. Another node holds one above `base_` if it is empty.
  Position* const tree_;
  uint64_t base_ = 0, first_item_ = 0, quotient_ = 0, grain_ = 0;
  unsigned remainder_ = 0;
  uint16_t count_ = 0, width_ = 1;
  Handout handout_ = Handout::kChunks;
  const uint16_t tree_size_;
};

}  // namespace gpu2cpu
