// The fiber method: the threads of a block take turns on one host thread.
#include "exec/scheduler.h"

namespace gpu2cpu {
namespace {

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
  using Stacks = FiberPool;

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

  void drop_fibers() {
    for (unsigned i = 0; i < thread_count_; i++)
      if (threads_[i].fiber) fibers_.give(threads_[i].fiber);
  }

  void wait(Thread& thread) override {
    stop(thread);
    Thread* next = take_ready();
    if (next != &thread) thread.fiber->switch_to(hand_over(next));
  }

  static constexpr uint64_t kMaxThreads = 32 * 1024;  // each may have a stack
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

}  // namespace

void run_on_fibers(Grid& grid, WorkShare& share) {
  Worker& worker = Worker::current();
  if (!worker.fibers) worker.fibers = new Scheduler<FiberBlock>(worker);
  static_cast<Scheduler<FiberBlock>*>(worker.fibers)->run(grid, share);
}

}  // namespace gpu2cpu
