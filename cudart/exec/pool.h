// The persistent threads that help a caller through a range of items, such as the blocks of a grid.
#pragma once
#include "core/support.h"

namespace gpu2cpu {

struct Span {
  uint64_t first = 0, end = 0;
  uint64_t size() const { return end - first; }
};

// One thread's source of items.
//
// The range is cut into one part for each thread, so that a thread meets the same data in each launch. A
// thread takes shrinking chunks from the front of its own part, and then from the lowest part that has any
// left. The caller thus always takes the lowest free item, and an item that waits for a lower one cannot
// deadlock.
class WorkShare {
 public:
  struct alignas(kCacheLine) Part {
    std::atomic<uint64_t> next;
    uint64_t end;
  };

  // Gives all of `span` at once.
  explicit WorkShare(Span span) : whole_(span) {}
  WorkShare(Part* parts, unsigned part_count, unsigned home, uint64_t grain, unsigned threads)
      : parts_(parts), part_count_(part_count), current_(home), threads_(threads), grain_(grain) {}

  bool take(Span& chunk);
  // How many threads were invited, and how many items this one has taken.
  unsigned threads() const { return threads_; }
  uint64_t taken() const { return taken_; }

 private:
  bool take_from(Part&, Span& chunk) const;

  Span whole_;
  Part* parts_ = nullptr;
  unsigned part_count_ = 0, current_ = 0, lowest_ = 0, threads_ = 1;
  uint64_t grain_ = 0, taken_ = 0;
};

struct Job {
  // Hands out single items in rising order, for items that wait for each other.
  static constexpr uint64_t kOneByOne = 0;

  Span items;
  uint64_t grain;  // the smallest chunk that is worth taking, or kOneByOne
  void (*work)(void* argument, WorkShare&);
  void* argument;
};

struct WorkStats {
  uint64_t items = 0, nanoseconds = 0;
};

// Runs the job on the calling thread and on the workers that arrive in time, and adds the caller's own work
// to `stats`. Returns false, having done nothing, if there are no workers or they are busy with another job.
bool run_on_pool(const Job&, WorkStats& stats);

}  // namespace gpu2cpu
