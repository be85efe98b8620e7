// Taking turns among the blocks that are resident on one worker.
#pragma once
#include <sched.h>

#include "exec/worker.h"

namespace gpu2cpu {

// How long a worker's blocks may all wait before it offers its core to other workers, and before it starts
// more blocks, in case they wait for one of those.
constexpr uint64_t kYieldNanoseconds = 20'000, kStallNanoseconds = 200'000;

enum class Progress { kFinished, kMoved, kStalled };

// A worker's resident blocks. There is one at a time, unless the launch is cooperative or they stall.
// A Resident has start, advance, drop_fibers and next. Its Stacks are what the blocks run on, and kMaxThreads
// is how many threads a worker may hold.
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

  void run(Grid& grid, WorkShare& share) {
    launch_number_++;
    chunk_ = {};
    uint64_t wanted = grid.cooperative ? share.own_size() : 1;
    uint64_t stalled_since = 0, yielded_at = 0;
    while (!grid.error()) {
      while (resident_count_ < wanted && admit(grid, share)) {
      }
      if (!resident_) break;
      if (grid.polls()) MigratableWork::migrate_if_overdue();
      if (advance_all(grid)) {
        stalled_since = 0;
        continue;
      }
      uint64_t now = rough_nanoseconds();
      if (!stalled_since) stalled_since = yielded_at = now;
      if (now - yielded_at > kYieldNanoseconds) {
        sched_yield();
        yielded_at = now;
      }
      if (now - stalled_since > kStallNanoseconds) {
        handle_stall(grid, share);
        stalled_since = 0;
      }
    }
    while (resident_) {
      resident_->drop_fibers();
      retire(&resident_);
    }
  }

 private:
  // Does all that could end a stall. The blocks grow by a quarter, so that a large grid soon meets.
  void handle_stall(Grid& grid, WorkShare& share) {
    grid.stalled = true;
    worker_.partial_sums.flush();
    uint64_t wanted = resident_count_ + resident_count_ / 4 + 1;
    if (!grid.cooperative)
      wanted = std::min<uint64_t>(wanted, Resident::kMaxThreads / std::max(grid.block_threads(), kWarpSize));
    while (resident_count_ < wanted && admit(grid, share)) {
    }
  }

  // The oldest block runs first, since the others most likely wait for it.
  bool admit(Grid& grid, WorkShare& share) {
    if (!chunk_.size() && !share.take(chunk_)) return false;
    if (!spare_) spare_ = new Resident(worker_, stacks_);
    Resident* block = spare_;
    if (!block->start(grid, launch_number_, chunk_.first++)) return false;
    spare_ = block->next;
    block->next = nullptr;
    *last_link_ = block;
    last_link_ = &block->next;
    resident_count_++;
    return true;
  }

  void retire(Resident** link) {
    Resident* block = *link;
    *link = block->next;
    if (!*link) last_link_ = link;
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
  typename Resident::Stacks stacks_;
  Resident *resident_ = nullptr, *spare_ = nullptr, **last_link_ = &resident_;
  uint64_t resident_count_ = 0, launch_number_ = 0;
  Span chunk_;
};

}  // namespace gpu2cpu
