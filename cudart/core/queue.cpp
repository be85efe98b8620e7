#include "core/queue.h"

#include <stdlib.h>
#include <time.h>

#include <deque>

#include "core/backlog.h"
#include "core/machine.h"

namespace gpu2cpu {
namespace {

constexpr uint64_t kInlineNanoseconds = 20'000'000;
constexpr uint64_t kExitTimeoutNanoseconds = 1'000'000'000;
constexpr uint64_t kNoTimeout = 0;
// As on a GPU, submitting blocks once this much is queued in a stream.
constexpr unsigned kMaxQueued = 1024;

bool is_legacy(StreamOrder order) { return order.id == StreamOrder::kLegacy; }

bool ordered(StreamOrder a, StreamOrder b) {
  if (a.device != b.device) return false;
  if (b < a) std::swap(a, b);
  if (a.id == StreamOrder::kWholeDevice) return b.id < StreamOrder::kFirstBranch;
  return a.id == b.id || (is_legacy(a) && b.blocking);
}

// A graph may hold a kernel of another device than its stream's, and must not seem to have run if that fails.
void share_failure(const Entry& entry) {
  int device = entry.task->kernel_device();
  if (device >= 0 && sticky_error(device)) make_sticky(entry.order.device, sticky_failure(device));
}

bool may_run(const Entry& entry) {
  share_failure(entry);
  return !sticky_error(entry.order.device) || entry.task->runs_after_failure();
}

void run(Entry& entry) {
  if (entry.started)
    entry.task->resume();
  else if (may_run(entry))
    entry.task->run();
  share_failure(entry);
}

std::mutex queue_mutex;
thread_local bool is_helper;

// Lets go of the mutex for a scope.
struct Unlocked {
  Unlocked() { queue_mutex.unlock(); }
  ~Unlocked() { queue_mutex.lock(); }
};

// Why a task is left to a helper.
enum class Reason {
  kMayBlock,
  kNode,     // the same, for a node of a graph
  kOverlap,  // its caller has work for other streams
};

// Decides which thread runs each task, and wakes a thread only when it can go on. Its members are called with
// the mutex held.
class Queue {
 public:
  // Runs the task on the calling thread when its turn comes. Returns false instead if that may take too long.
  bool run_here(StreamOrder order, Task& task, bool may_wait_long) {
    std::unique_lock<std::mutex> line;
    if (!may_wait_long && is_held_by_callers(order)) line = wait_in_line(order);
    Entry entry(task, order);
    Entry* after = introduce(entry);
    if (entry.pace != Pace::kInCall && !may_wait_long) return false;
    append(entry, after);
    sleep(entry);
    {
      Unlocked unlocked;
      if (line) line.unlock();
      run(entry);
    }
    finish(entry);
    return true;
  }

  // Takes ownership of the task, unless there is no thread to run it. If it is next and may block, waits a
  // while for it.
  bool leave_to_helper(StreamOrder order, Task* task, Reason reason) {
    if (!idle_helpers_ && !add_helper()) return false;
    Entry* entry = new Entry(*task, order);
    // What is in the queue may be waiting for a node, so a node never waits for room.
    entry->limited = reason != Reason::kNode;
    if (entry->limited) take_room(order);
    Entry* after = introduce(*entry);
    entry->pace = std::max(entry->pace, Pace::kBackground);
    append(*entry, after);
    if (entry->awaited) return true;

    bool starts_here = reason != Reason::kOverlap && task->can_migrate() && !is_helper;
    if (starts_here && start_here(*entry)) return true;
    ready_.push_back(entry);
    call_helper();
    if (!starts_here && reason != Reason::kOverlap) wait_for(entry->ticket, kInlineNanoseconds);
    return true;
  }

  bool is_done(Ticket ticket) const { return !backlog_.find(ticket); }

  bool is_idle(StreamOrder order) const {
    for (Entry* last : backlog_.lasts())
      if (ordered(order, last->order)) return false;
    return true;
  }

  size_t busy_streams() const { return backlog_.lasts().size(); }

  void wait_for(Ticket ticket, uint64_t timeout = kNoTimeout) {
    Follower thread;
    if (Entry* entry = backlog_.find(ticket)) entry->add_follower(thread);
    sleep(thread, timeout);
  }

  // Waits for what has been submitted so far to the streams whose last entry passes the test.
  template <class Test>
  void drain(Test test, uint64_t timeout = kNoTimeout) {
    Follower thread;
    for (Entry* last : backlog_.lasts())
      if (test(*last)) last->add_follower(thread);
    sleep(thread, timeout);
  }

 private:
  // Whether a task would have to wait, but only for those that other threads run in their calls.
  bool is_held_by_callers(StreamOrder order) const {
    bool held = false;
    for (Entry* last : backlog_.lasts()) {
      if (!ordered(order, last->order)) continue;
      if (last->pace != Pace::kInCall) return false;
      held = true;
    }
    return held;
  }

  // Threads that contend for a stream enter it one at a time. If all had tickets, each task would wait for a
  // thread to wake; this way the thread that is awake goes on until the next one is.
  std::unique_lock<std::mutex> wait_in_line(StreamOrder order) {
    Unlocked unlocked;
    return std::unique_lock(lines_[(order.id + order.device) % std::size(lines_)]);
  }

  void take_room(StreamOrder order) {
    while (queued_[order] == kMaxQueued) pthread_cond_wait(&room_, queue_mutex.native_handle());
    queued_[order]++;
  }

  void give_room_back(StreamOrder order) {
    unsigned before = queued_[order]--;
    if (before == kMaxQueued) pthread_cond_broadcast(&room_);
    if (before == 1) queued_.erase(order);
  }

  // Gives the entry its pace. Returns the entry that it must follow besides its stream, or null.
  Entry* introduce(Entry& entry) {
    Entry* after = backlog_.find(entry.task->after());
    entry.pace = entry.task->may_block() ? Pace::kBlocking : after ? after->pace : Pace::kInCall;
    for (Entry* last : backlog_.lasts())
      if (ordered(entry.order, last->order)) entry.pace = std::max(entry.pace, last->pace);
    return after;
  }

  // A ticket that is not in the backlog counts as done, so a task learns its own only here.
  void append(Entry& entry, Entry* after) {
    entry.task->submitted(entry.ticket = ++last_ticket_);
    if (after) after->add_follower(entry);
    for (Entry* last : backlog_.lasts())
      if (ordered(entry.order, last->order)) last->add_follower(entry);
    backlog_.append(entry);
  }

  void sleep(Follower& thread, uint64_t timeout = kNoTimeout) {
    if (!thread.awaited) return;
    pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
    thread.sleeper = &wake;
    uint64_t end = nanoseconds() + timeout;
    timespec deadline{time_t(end / 1'000'000'000), long(end % 1'000'000'000)};
    while (thread.awaited) {
      if (timeout == kNoTimeout)
        pthread_cond_wait(&wake, queue_mutex.native_handle());
      else if (pthread_cond_clockwait(&wake, queue_mutex.native_handle(), CLOCK_MONOTONIC, &deadline) != 0)
        break;
    }
    if (thread.awaited) backlog_.forget(thread);
    pthread_cond_destroy(&wake);
  }

  // Lets go on what waited only for this entry. A helper that is about to look for work needs no call.
  void finish(Entry& entry, bool helper_is_coming = false) {
    backlog_.remove(entry);
    for (Follower* follower : entry.followers) {
      if (--follower->awaited) continue;
      if (follower->sleeper) {
        pthread_cond_signal(follower->sleeper);
      } else {
        ready_.push_back(static_cast<Entry*>(follower));
        if (!helper_is_coming) call_helper();
      }
    }
  }

  void retire(Entry* entry, bool helper_is_coming) {
    if (entry->limited) give_room_back(entry->order);
    finish(*entry, helper_is_coming);
    delete entry;
  }

  // Returns whether the task finished in time.
  bool start_here(Entry& entry) {
    {
      Unlocked unlocked;
      entry.started = may_run(entry) && !entry.task->start(kInlineNanoseconds);
      if (entry.started) return false;
      share_failure(entry);
      delete entry.task;
    }
    retire(&entry, false);
    return true;
  }

  void call_helper() { pthread_cond_signal(&work_); }

  bool add_helper() {
    auto main = [](void* queue) -> void* { static_cast<Queue*>(queue)->help(); };
    if (!start_thread("gpu2cpu-stream", main, this)) return false;
    idle_helpers_++;
    return true;
  }

  [[noreturn]] void help() {
    is_helper = true;
    std::lock_guard lock(queue_mutex);
    unbind_thread();
    for (;;) {
      while (ready_.empty()) pthread_cond_wait(&work_, queue_mutex.native_handle());
      Entry* entry = ready_.front();
      ready_.pop_front();
      // One helper stays free, for the work that this task may be waiting for.
      if (--idle_helpers_ == 0) add_helper();
      if (!ready_.empty()) call_helper();
      {
        Unlocked unlocked;
        run(*entry);
        delete entry->task;
      }
      idle_helpers_++;
      retire(entry, true);
    }
  }

  // Events keep their tickets across a fork, so the count goes on in the child's queue.
  static inline Ticket last_ticket_ = 0;

  Backlog backlog_;
  std::deque<Entry*> ready_;  // for the helpers
  pthread_cond_t work_ = PTHREAD_COND_INITIALIZER, room_ = PTHREAD_COND_INITIALIZER;
  std::map<StreamOrder, unsigned> queued_;  // how many limited entries each stream has
  unsigned idle_helpers_ = 0;
  std::mutex lines_[64];  // by the hash of a stream
};

Lazy<Queue> queue;
std::atomic<bool> exit_began;

// A child process has no helpers, and none of the work in flight.
__attribute__((constructor)) void restart_after_fork() {
  pthread_atfork([] { queue_mutex.lock(); }, [] { queue_mutex.unlock(); },
                 [] {
                   queue = {};
                   queue_mutex.unlock();
                 });
}

// Work in flight is finished, but a kernel that waits forever must not keep the process alive.
void watch_for_exit() {
  static std::atomic<bool> watching;
  if (watching.load(std::memory_order_relaxed) || watching.exchange(true)) return;
  atexit([] {
    exit_began = true;
    std::lock_guard lock(queue_mutex);
    queue->drain([](Entry& last) { return last.pace == Pace::kBackground; });
    queue->drain([](Entry& last) { return last.pace == Pace::kBlocking; }, kExitTimeoutNanoseconds);
  });
}

bool run_here(StreamOrder order, Task& task, bool may_wait_long) {
  std::lock_guard lock(queue_mutex);
  return queue->run_here(order, task, may_wait_long);
}

bool leave_to_helper(StreamOrder order, const Task& task, Reason reason) {
  Task* copy = task.clone();
  {
    std::lock_guard lock(queue_mutex);
    if (queue->leave_to_helper(order, copy, reason)) return true;
  }
  delete copy;
  return false;
}

// A thread that uses one stream would only wait for the helper. One that uses several has more to submit.
bool should_overlap(StreamOrder order, Task& task) {
  if (is_legacy(order)) return false;
  thread_local uint64_t first_stream;
  thread_local bool uses_several;
  if (!first_stream) first_stream = order.id;
  uses_several |= order.id != first_stream;
  if (!uses_several || !task.gains_from_overlap()) return false;
  std::lock_guard lock(queue_mutex);
  return queue->busy_streams() + 1 < worker_count();
}

template <class Test>
cudaError_t drain(Test test) {
  if (is_helper) return cudaErrorNotPermitted;
  std::lock_guard lock(queue_mutex);
  queue->drain([&](Entry& last) { return test(last.order); });
  return cudaSuccess;
}

}  // namespace

cudaError_t enqueue(StreamOrder order, Task& task) {
  if (is_helper) return cudaErrorNotPermitted;
  if (cudaError_t error = sticky_error(order.device); error && !task.runs_after_failure()) return error;
  watch_for_exit();
  if (should_overlap(order, task) && leave_to_helper(order, task, Reason::kOverlap)) return cudaSuccess;
  if (run_here(order, task, false)) return cudaSuccess;
  if (!task.blocks_caller() && leave_to_helper(order, task, Reason::kMayBlock)) return cudaSuccess;
  run_here(order, task, true);
  return sticky_error(order.device);
}

void enqueue_node(StreamOrder order, Task& task) {
  if (!run_here(order, task, false) && !leave_to_helper(order, task, Reason::kNode))
    run_here(order, task, true);
}

void wait_for_node(Ticket ticket) {
  std::lock_guard lock(queue_mutex);
  queue->wait_for(ticket);
}

bool is_done(Ticket ticket) {
  std::lock_guard lock(queue_mutex);
  return queue->is_done(ticket);
}

bool is_idle(StreamOrder order) {
  std::lock_guard lock(queue_mutex);
  return queue->is_idle(order);
}

cudaError_t wait_for(Ticket ticket) {
  if (is_helper) return cudaErrorNotPermitted;
  wait_for_node(ticket);
  return cudaSuccess;
}

cudaError_t wait_for(StreamOrder order) {
  cudaError_t error = drain([&](StreamOrder other) { return ordered(order, other); });
  return error ? error : sticky_error(order.device);
}

cudaError_t wait_for_device(int device) {
  cudaError_t error = drain([&](StreamOrder order) { return order.device == device; });
  return error ? error : sticky_error(device);
}

void wait_until_unused(int owner) {
  if (exiting() || is_helper) return;
  std::lock_guard lock(queue_mutex);
  queue->drain([&](Entry& last) {
    return owner == kAllDevices || last.order.device == owner || last.pace != Pace::kBlocking;
  });
}

bool exiting() { return exit_began; }

}  // namespace gpu2cpu
