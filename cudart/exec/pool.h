// The persistent threads that help callers through ranges of items, such as the blocks of a grid.
#pragma once
#include <utility>

#include "exec/parts.h"

namespace gpu2cpu {

// One thread's source of items. This one gives a whole span at once, and the pool has another.
class WorkShare {
 public:
  explicit WorkShare(Span span) : rest_(span) {}

  virtual bool take(Span& chunk) {
    if (!rest_.size()) return false;
    chunk = std::exchange(rest_, {});
    return true;
  }
  // How many items are meant for this thread, unless they are handed out in order. Ask before taking any.
  virtual uint64_t own_size() const { return rest_.size(); }

 private:
  Span rest_;
};

struct Job {
  Span items;
  void (*work)(void* argument, WorkShare&);
  void* argument;
  Handout handout;
  uint64_t grain = 1;  // the smallest chunk that is worth taking
  // If the workers keep the caller waiting, it calls this until that returns false, and only then sleeps.
  bool (*stay_awake)() = nullptr;
};

struct WorkStats {
  uint64_t items = 0, nanoseconds = 0;
  float cost() const { return float(nanoseconds) / items; }
};

// Runs the job on the calling thread and on the workers that are free or become so, and adds the caller's own
// work to `stats`. Returns false, having done nothing, if there are no workers or only one item.
bool run_on_pool(const Job&, WorkStats& stats);

}  // namespace gpu2cpu
