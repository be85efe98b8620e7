// The fiber method: the threads of a block take turns on one host thread.
#include <sched.h>

#include "worker.h"

namespace gpu2cpu {
namespace {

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

// A thread gets a fiber when it starts, and threads switch straight to each other. One that exits leaves its
// fiber to the next, so a block that never waits runs on a single stack.
class FiberBlock final : public Block {
 public:
  enum class Progress { kFinished, kMoved, kStalled };

  FiberBlock(Worker& worker, FiberPool& fibers) : worker_(worker), fibers_(fibers) {}

  bool start(Grid& grid, uint64_t launch_number, uint64_t id) {
    if (launch_number != launch_number_ && !join(grid)) return false;
    launch_number_ = launch_number;
    stack_bytes_ = grid.thread_stack_bytes();
    at_grid_barrier_ = false;
    begin(id);
    return true;
  }

  // Runs threads until none is ready.
  Progress advance() {
    bool moved = at_grid_barrier_;
    if (at_grid_barrier_) {
      if (grid_->phase() == arrival_phase_) return Progress::kStalled;
      at_grid_barrier_ = false;
      pass_grid_barrier();
    }
    if (Thread* first = take_ready(); first && give_fiber(*first)) worker_.enter(*first->fiber, *first);

    if (grid_->error()) return Progress::kStalled;
    if (finished()) {
      if (grid_->cooperative) grid_->leave();
      return Progress::kFinished;
    }
    if (all_at_grid_barrier()) {
      at_grid_barrier_ = true;
      arrival_phase_ = grid_->arrive();
      return Progress::kMoved;
    }
    if (!resume_pollers()) report_deadlock();
    return moved ? Progress::kMoved : Progress::kStalled;
  }

  void drop_threads() {
    for (unsigned i = 0; i < thread_count_; i++)
      if (threads_[i].fiber) fibers_.give(threads_[i].fiber);
  }

  void wait(Thread& thread) override {
    stop(thread);
    Thread* next = take_ready();
    if (next != &thread) thread.fiber->switch_to(hand_over(next));
  }

  FiberBlock* next = nullptr;

 private:
  bool give_fiber(Thread& thread) {
    if (thread.fiber) return true;
    thread.fiber = fibers_.take(stack_bytes_);
    if (!thread.fiber) {
      grid_->fail_for_lack_of("a stack for each thread");
      return false;
    }
    thread.fiber->restart(
        [](void* first) -> Fiber& {
          Thread* thread = static_cast<Thread*>(first);
          return static_cast<FiberBlock*>(thread->block)->run_threads(thread);
        },
        &thread);
    return true;
  }

  Fiber& hand_over(Thread* thread) {
    if (!thread || !give_fiber(*thread)) return worker_.home;
    worker_.running_thread = thread;
    worker_.running_fiber = thread->fiber;
    return *thread->fiber;
  }

  Fiber& run_threads(Thread* thread) {
    Fiber* own = thread->fiber;
    do {
      thread->fiber = own;
      worker_.running_thread = thread;
      grid_->version->run(&thread->context, 0, 0);
      thread->fiber = nullptr;
      thread->wait = Wait::kExit;
      stop(*thread);
      thread = take_ready();
    } while (thread && !thread->fiber);
    fibers_.give(own);
    return hand_over(thread);
  }

  Worker& worker_;
  FiberPool& fibers_;
  uint64_t launch_number_ = 0;
  size_t stack_bytes_ = 0;
  bool at_grid_barrier_ = false;
  uint32_t arrival_phase_ = 0;
};

// A worker's resident blocks. There is one at a time, unless the launch is cooperative or they stall.
class Scheduler final : public Worker::Cache {
 public:
  explicit Scheduler(Worker& worker) : worker_(worker) {}
  ~Scheduler() override {
    while (FiberBlock* block = spare_) {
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
      resident_->drop_threads();
      retire(&resident_);
    }
  }

 private:
  bool admit(Grid& grid, Share& share) {
    if (!chunk_.size() && !share.take(chunk_)) return false;
    if (!spare_) spare_ = new FiberBlock(worker_, fibers_);
    FiberBlock* block = spare_;
    if (!block->start(grid, launch_number_, chunk_.first++)) return false;
    spare_ = block->next;
    block->next = resident_;
    resident_ = block;
    resident_count_++;
    return true;
  }

  void retire(FiberBlock** link) {
    FiberBlock* block = *link;
    *link = block->next;
    block->next = spare_;
    spare_ = block;
    resident_count_--;
  }

  // Returns whether any block did more than poll.
  bool advance_all(Grid& grid) {
    bool moved = false;
    for (FiberBlock** link = &resident_; *link && !grid.error();) {
      FiberBlock::Progress progress = (*link)->advance();
      moved |= progress != FiberBlock::Progress::kStalled;
      if (progress == FiberBlock::Progress::kFinished)
        retire(link);
      else
        link = &(*link)->next;
    }
    return moved;
  }

  Worker& worker_;
  FiberPool fibers_;
  FiberBlock *resident_ = nullptr, *spare_ = nullptr;
  uint64_t resident_count_ = 0, launch_number_ = 0;
  Span chunk_;
};

}  // namespace

void run_on_fibers(Grid& grid, Share& share) {
  Worker& worker = Worker::current();
  if (!worker.fibers) worker.fibers = new Scheduler(worker);
  static_cast<Scheduler*>(worker.fibers)->run(grid, share);
}

}  // namespace gpu2cpu
