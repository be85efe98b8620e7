#include "core/queue.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include <new>

namespace gpu2cpu {
namespace {

constexpr uint64_t kInlineNanoseconds = 20'000'000;
constexpr uint64_t kExitTimeoutNanoseconds = 1'000'000'000;
// As on a GPU, submitting blocks once this much is queued.
constexpr unsigned kMaxQueued = 1024;

// A task that has not finished.
struct Entry {
  Task* task;
  StreamOrder order;
  Ticket ticket, after;
  bool slow;       // it may block, or follows something that may
  bool unclaimed;  // it needs a helper
  Entry* next;
  bool started = false;  // by its caller
};

bool ordered(StreamOrder a, StreamOrder b) {
  return a.id == b.id ||
         (a.blocking && b.blocking && (a.id == StreamOrder::kLegacy || b.id == StreamOrder::kLegacy));
}

bool may_run(const Task& task) { return !sticky_error || task.runs_after_failure(); }

void run(Task& task) {
  if (may_run(task)) task.run();
}

std::mutex queue_mutex;
thread_local bool is_helper;

// Lets go of the mutex for a scope.
struct Unlocked {
  Unlocked() { queue_mutex.unlock(); }
  ~Unlocked() { queue_mutex.lock(); }
};

// The unfinished tasks in ticket order. Its members are called with the mutex held.
class Queue {
 public:
  // Runs the task on the calling thread when its turn comes. Returns false instead if that may take too long.
  bool run_here(StreamOrder order, Task& task, bool may_wait_long) {
    Entry entry = make_entry(order, task);
    if (entry.slow && !may_wait_long) return false;
    append(entry);
    wait_until([&] { return is_next(entry); });
    {
      Unlocked unlocked;
      run(task);
    }
    remove(entry);
    return true;
  }

  // Takes ownership of the task, unless there is no thread to run it. If it is next, waits a while for it.
  bool leave_to_helper(StreamOrder order, Task* task, unsigned max_queued) {
    if (!idle_helpers_ && !add_helper()) return false;
    wait_until([&] { return queued_ < max_queued; });
    Entry* entry = new Entry(make_entry(order, *task));
    entry->slow = true;
    queued_++;
    append(*entry);
    bool next = is_next(*entry), starts_here = next && task->can_migrate() && !is_helper;
    if (starts_here && start_here(*entry)) return true;
    entry->unclaimed = true;
    pthread_cond_broadcast(&changed_);
    Ticket ticket = entry->ticket;
    if (next && !starts_here) wait_with_timeout(kInlineNanoseconds, [&] { return is_done(ticket); });
    return true;
  }

  template <class Test>
  Entry* find(Test test) const {
    Entry* entry = first_;
    while (entry && !test(*entry)) entry = entry->next;
    return entry;
  }

  bool is_done(Ticket ticket) const {
    return !find([&](Entry& entry) { return entry.ticket == ticket; });
  }

  // Waits for the tasks that pass the test, of those submitted so far.
  template <class Test>
  void drain(Test test) {
    Ticket last = last_ticket_;
    wait_until([&] { return !find([&](Entry& entry) { return entry.ticket <= last && test(entry); }); });
  }

  void drain_briefly() {
    wait_with_timeout(kExitTimeoutNanoseconds, [&] { return !queued_; });
  }

  // A child process has no helpers, and none of the work in flight.
  void restart() {
    Ticket last = last_ticket_;
    new (this) Queue;
    last_ticket_ = last;
  }

 private:
  static bool follows(const Entry& entry, const Entry& earlier) {
    return earlier.ticket < entry.ticket &&
           (ordered(entry.order, earlier.order) || earlier.ticket == entry.after);
  }

  bool is_next(const Entry& entry) const {
    return !find([&](Entry& earlier) { return follows(entry, earlier); });
  }

  Entry make_entry(StreamOrder order, Task& task) {
    Entry entry{&task, order, ++last_ticket_, 0, false, false, nullptr};
    entry.after = task.submitted(entry.ticket);
    entry.slow =
        task.may_block() || find([&](Entry& earlier) { return earlier.slow && follows(entry, earlier); });
    return entry;
  }

  Entry** link_to(const Entry* entry) {
    Entry** link = &first_;
    while (*link != entry) link = &(*link)->next;
    return link;
  }

  void append(Entry& entry) { *link_to(nullptr) = &entry; }

  void remove(Entry& entry) {
    *link_to(&entry) = entry.next;
    // Idle helpers sleep on while callers run their own work.
    if (queued_ || waiters_) pthread_cond_broadcast(&changed_);
  }

  // Returns whether the task finished in time.
  bool start_here(Entry& entry) {
    {
      Unlocked unlocked;
      entry.started = may_run(*entry.task) && !entry.task->start(kInlineNanoseconds);
      if (entry.started) return false;
      delete entry.task;
    }
    retire(&entry);
    return true;
  }

  void retire(Entry* entry) {
    queued_--;
    remove(*entry);
    delete entry;
  }

  template <class Condition>
  void wait_until(Condition holds) {
    for (waiters_++; !holds();) pthread_cond_wait(&changed_, queue_mutex.native_handle());
    waiters_--;
  }

  template <class Condition>
  void wait_with_timeout(uint64_t timeout, Condition holds) {
    uint64_t end = nanoseconds() + timeout;
    timespec deadline{time_t(end / 1'000'000'000), long(end % 1'000'000'000)};
    for (waiters_++; !holds() && pthread_cond_clockwait(&changed_, queue_mutex.native_handle(),
                                                        CLOCK_MONOTONIC, &deadline) == 0;) {
    }
    waiters_--;
  }

  bool add_helper() {
    auto main = [](void* queue) -> void* { static_cast<Queue*>(queue)->help(); };
    if (!start_thread("gpu2cpu-stream", main, this)) return false;
    idle_helpers_++;
    return true;
  }

  [[noreturn]] void help() {
    is_helper = true;
    std::lock_guard lock(queue_mutex);
    for (;;) {
      Entry* entry = find([&](Entry& candidate) { return candidate.unclaimed && is_next(candidate); });
      if (!entry) {
        pthread_cond_wait(&changed_, queue_mutex.native_handle());
        continue;
      }
      entry->unclaimed = false;
      // One helper stays free, for the work that this task may be waiting for.
      if (--idle_helpers_ == 0) add_helper();
      {
        Unlocked unlocked;
        if (entry->started)
          entry->task->resume();
        else
          run(*entry->task);
        delete entry->task;
      }
      idle_helpers_++;
      retire(entry);
    }
  }

  // Unlike std::condition_variable, this needs no constructor to run.
  pthread_cond_t changed_ = PTHREAD_COND_INITIALIZER;
  Entry* first_ = nullptr;
  Ticket last_ticket_ = 0;
  unsigned queued_ = 0, idle_helpers_ = 0, waiters_ = 0;
};

Queue queue;
std::atomic<bool> exit_began;

__attribute__((constructor)) void restart_after_fork() {
  pthread_atfork([] { queue_mutex.lock(); }, [] { queue_mutex.unlock(); },
                 [] {
                   queue.restart();
                   queue_mutex.unlock();
                 });
}

// Work in flight gets a moment to finish, but a kernel that waits forever must not keep the process alive.
void watch_for_exit() {
  static std::atomic<bool> watching;
  if (watching.load(std::memory_order_relaxed) || watching.exchange(true)) return;
  atexit([] {
    exit_began = true;
    std::lock_guard lock(queue_mutex);
    queue.drain_briefly();
  });
}

bool run_here(StreamOrder order, Task& task, bool may_wait_long) {
  std::lock_guard lock(queue_mutex);
  return queue.run_here(order, task, may_wait_long);
}

template <class Test>
cudaError_t drain(Test test) {
  if (is_helper) return cudaErrorNotPermitted;
  std::lock_guard lock(queue_mutex);
  queue.drain(test);
  return sticky_error;
}

bool leave_to_helper(StreamOrder order, const Task& task, unsigned max_queued) {
  Task* copy = task.clone();
  {
    std::lock_guard lock(queue_mutex);
    if (queue.leave_to_helper(order, copy, max_queued)) return true;
  }
  delete copy;
  return false;
}

}  // namespace

cudaError_t enqueue(StreamOrder order, Task& task) {
  if (is_helper) return cudaErrorNotPermitted;
  if (!may_run(task)) return sticky_error;
  watch_for_exit();
  if (run_here(order, task, false)) return cudaSuccess;
  if (!task.blocks_caller() && leave_to_helper(order, task, kMaxQueued)) return cudaSuccess;
  run_here(order, task, true);
  return sticky_error;
}

// The queue has no limit here, since what is in it may be waiting for this node.
void enqueue_node(StreamOrder order, Task& task) {
  if (!run_here(order, task, false) && !leave_to_helper(order, task, UINT_MAX)) run_here(order, task, true);
}

void wait_for_node(Ticket ticket) {
  std::lock_guard lock(queue_mutex);
  queue.drain([&](Entry& entry) { return entry.ticket == ticket; });
}

bool is_done(Ticket ticket) {
  std::lock_guard lock(queue_mutex);
  return queue.is_done(ticket);
}

bool is_idle(StreamOrder order) {
  std::lock_guard lock(queue_mutex);
  return !queue.find([&](Entry& entry) { return ordered(order, entry.order); });
}

cudaError_t wait_for(Ticket ticket) {
  return drain([&](Entry& entry) { return entry.ticket == ticket; });
}

cudaError_t wait_for(StreamOrder order) {
  return drain([&](Entry& entry) { return ordered(order, entry.order); });
}

cudaError_t wait_for_all() {
  return drain([](Entry&) { return true; });
}

void wait_until_unused() {
  if (!exiting()) wait_for_all();
}

bool exiting() { return exit_began; }

}  // namespace gpu2cpu
