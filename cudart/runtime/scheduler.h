// Taking turns among the blocks that are resident on one worker.
#pragma once
#include <sched.h>

#include "worker.h"

namespace gpu2cpu {

// How long a worker's blocks may all wait before it starts another, in case that is the one they wait for.
constexpr uint64_t kStallNanoseconds = 200'000;
constexpr unsigned kMaxStalledThreads = 32 * 1024;

// Idle fibers, last in first out so that the warmest stack is used again.
class FiberPool {
 public:
  ~FiberPool() {
    while (idle_) delete pop();
  }
  Fiber* take(size_t stack_bytes) {
    while (idle_ && idle_->stack_bytes() < stack_bytes) delete pop();
    return idle_ ? pop() : Fiber::create(stack_bytes);
  }
  void give(Fiber* fiber) {
    fiber->next_idle = idle_;
    idle_ = fiber;
  }

 private:
  Fiber* pop() {
    Fiber* fiber = idle_;
    idle_ = fiber->next_idle;
    return fiber;
  }
  Fiber* idle_ = nullptr;
};

enum class Progress { kFinished, kMoved, kStalled };

// A worker's resident blocks. There is one at a time, unless the launch is cooperative or they stall.
// A Resident has start, advance, drop_fibers and next.
template <class Resident>
class Scheduler final : public Worker::Cache {
 public:
  explicit Scheduler(Worker& worker) : worker_(worker) {}
  ~Scheduler() override {
    while (Resident* block = spare_) {
      spare_ = block->next;
      delete block;
    }
  }

  void run(Grid& grid, Share& share) {
    launch_number_++;
    chunk_ = {};
    uint64_t wanted = grid.cooperative ? divide_up(grid.block_count(), share.threads()) : 1;
    uint64_t stalled_since = 0;
    while (!grid.error()) {
      while (resident_count_ < wanted && admit(grid, share)) {
      }
      if (!resident_) break;
      if (advance_all(grid)) {
        stalled_since = 0;
      } else if (!stalled_since) {
        stalled_since = rough_nanoseconds();
      } else if (rough_nanoseconds() - stalled_since > kStallNanoseconds) {
        sched_yield();
        if (grid.cooperative || resident_count_ * grid.block_threads() < kMaxStalledThreads)
          admit(grid, share);
        stalled_since = 0;
      }
    }
    while (resident_) {
      resident_->drop_fibers();
      retire(&resident_);
    }
  }

 private:
  bool admit(Grid& grid, Share& share) {
    if (!chunk_.size() && !share.take(chunk_)) return false;
    if (!spare_) spare_ = new Resident(worker_, fibers_);
    Resident* block = spare_;
    if (!block->start(grid, launch_number_, chunk_.first++)) return false;
    spare_ = block->next;
    block->next = resident_;
    resident_ = block;
    resident_count_++;
    return true;
  }

  void retire(Resident** link) {
    Resident* block = *link;
    *link = block->next;
    block->next = spare_;
    spare_ = block;
    resident_count_--;
  }

  // Returns whether any block did more than poll.
  bool advance_all(Grid& grid) {
    bool moved = false;
    for (Resident** link = &resident_; *link && !grid.error();) {
      Progress progress = (*link)->advance();
      moved |= progress != Progress::kStalled;
      if (progress == Progress::kFinished)
        retire(link);
      else
        link = &(*link)->next;
    }
    return moved;
  }

  Worker& worker_;
  FiberPool fibers_;
  Resident *resident_ = nullptr, *spare_ = nullptr;
  uint64_t resident_count_ = 0, launch_number_ = 0;
  Span chunk_;
};

}  // namespace gpu2cpu
