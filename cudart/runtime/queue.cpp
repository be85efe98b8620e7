#include "queue.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include <new>

#include "errand.h"

namespace gpu2cpu {
namespace {

constexpr uint64_t kPatienceNanoseconds = 20'000'000;
constexpr uint64_t kExitPatienceNanoseconds = 1'000'000'000;
// As on a GPU, submitting blocks once this much is queued.
constexpr unsigned kMaxQueued = 1024;

// A task that has not finished.
struct Entry {
  Task* task;
  Sequence sequence;
  Ticket ticket, after;
  bool slow;       // it may block, or follows something that may
  bool unclaimed;  // it needs a helper
  Entry* next;
  Errand* begun = nullptr;  // what is left of it, if its caller started it
};

bool ordered(Sequence a, Sequence b) {
  return a.id == b.id ||
         (a.blocking && b.blocking && (a.id == Sequence::kLegacy || b.id == Sequence::kLegacy));
}

void run(Task& task) {
  if (!sticky_error || task.survives_failure()) task.run();
}

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
thread_local bool is_helper;

// Lets go of the mutex for a scope.
struct Unlocked {
  Unlocked() { pthread_mutex_unlock(&mutex); }
  ~Unlocked() { pthread_mutex_lock(&mutex); }
};

// The unfinished tasks in ticket order. Its members are called with the mutex held.
class Queue {
 public:
  // Runs the task on the calling thread when its turn comes. Returns false instead if that may take too long.
  bool run_here(Sequence sequence, Task& task, bool however_long) {
    Entry entry = make_entry(sequence, task);
    if (entry.slow && !however_long) return false;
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
  bool leave_to_helper(Sequence sequence, Task* task, unsigned max_queued) {
    if (!idle_helpers_ && !add_helper()) return false;
    wait_until([&] { return queued_ < max_queued; });
    Entry* entry = new Entry(make_entry(sequence, *task));
    entry->slow = true;
    queued_++;
    append(*entry);
    bool next = is_next(*entry), starts_here = next && task->can_move() && !is_helper;
    if (starts_here && start_here(*entry)) return true;
    entry->unclaimed = true;
    pthread_cond_broadcast(&changed_);
    Ticket ticket = entry->ticket;
    if (next && !starts_here) wait_a_while(kPatienceNanoseconds, [&] { return is_done(ticket); });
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
    wait_a_while(kExitPatienceNanoseconds, [&] { return !queued_; });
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
           (ordered(entry.sequence, earlier.sequence) || earlier.ticket == entry.after);
  }

  bool is_next(const Entry& entry) const {
    return !find([&](Entry& earlier) { return follows(entry, earlier); });
  }

  Entry make_entry(Sequence sequence, Task& task) {
    Entry entry{&task, sequence, ++last_ticket_, 0, false, false, nullptr};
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
      auto work = [](void* task) { run(*static_cast<Task*>(task)); };
      if ((entry.begun = Errand::start(work, entry.task, kPatienceNanoseconds))) return false;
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
    for (waiters_++; !holds();) pthread_cond_wait(&changed_, &mutex);
    waiters_--;
  }

  template <class Condition>
  void wait_a_while(uint64_t patience, Condition holds) {
    uint64_t end = nanoseconds() + patience;
    timespec deadline{time_t(end / 1'000'000'000), long(end % 1'000'000'000)};
    for (waiters_++;
         !holds() && pthread_cond_clockwait(&changed_, &mutex, CLOCK_MONOTONIC, &deadline) == 0;) {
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
    Lock lock(mutex);
    for (;;) {
      Entry* entry = find([&](Entry& candidate) { return candidate.unclaimed && is_next(candidate); });
      if (!entry) {
        pthread_cond_wait(&changed_, &mutex);
        continue;
      }
      entry->unclaimed = false;
      // One helper stays free, for the work that this task may be waiting for.
      if (--idle_helpers_ == 0) add_helper();
      {
        Unlocked unlocked;
        if (entry->begun)
          entry->begun->finish();
        else
          run(*entry->task);
        delete entry->task;
      }
      idle_helpers_++;
      retire(entry);
    }
  }

  pthread_cond_t changed_ = PTHREAD_COND_INITIALIZER;
  Entry* first_ = nullptr;
  Ticket last_ticket_ = 0;
  unsigned queued_ = 0, idle_helpers_ = 0, waiters_ = 0;
};

Queue queue;
std::atomic<bool> exit_began;

__attribute__((constructor)) void restart_after_fork() {
  pthread_atfork([] { pthread_mutex_lock(&mutex); }, [] { pthread_mutex_unlock(&mutex); },
                 [] {
                   queue.restart();
                   pthread_mutex_unlock(&mutex);
                 });
}

// Work in flight gets a moment to finish, but a kernel that waits forever must not keep the process alive.
void watch_for_exit() {
  static std::atomic<bool> watching;
  if (watching.load(std::memory_order_relaxed) || watching.exchange(true)) return;
  stay_loaded();
  atexit([] {
    exit_began = true;
    Lock lock(mutex);
    queue.drain_briefly();
  });
}

bool run_here(Sequence sequence, Task& task, bool however_long) {
  Lock lock(mutex);
  return queue.run_here(sequence, task, however_long);
}

template <class Test>
cudaError_t drain(Test test) {
  if (is_helper) return cudaErrorNotPermitted;
  Lock lock(mutex);
  queue.drain(test);
  return sticky_error;
}

bool leave_to_helper(Sequence sequence, const Task& task, unsigned max_queued) {
  Task* copy = task.clone();
  {
    Lock lock(mutex);
    if (queue.leave_to_helper(sequence, copy, max_queued)) return true;
  }
  delete copy;
  return false;
}

}  // namespace

cudaError_t enqueue(Sequence sequence, Task& task) {
  if (is_helper) return cudaErrorNotPermitted;
  if (sticky_error && !task.survives_failure()) return sticky_error;
  watch_for_exit();
  if (run_here(sequence, task, false)) return cudaSuccess;
  if (!task.holds_caller() && leave_to_helper(sequence, task, kMaxQueued)) return cudaSuccess;
  run_here(sequence, task, true);
  return sticky_error;
}

// The queue has no limit here, since what is in it may be waiting for this node.
void enqueue_node(Sequence sequence, Task& task) {
  if (!run_here(sequence, task, false) && !leave_to_helper(sequence, task, UINT_MAX))
    run_here(sequence, task, true);
}

void wait_for_node(Ticket ticket) {
  Lock lock(mutex);
  queue.drain([&](Entry& entry) { return entry.ticket == ticket; });
}

bool is_done(Ticket ticket) {
  Lock lock(mutex);
  return queue.is_done(ticket);
}

bool is_idle(Sequence sequence) {
  Lock lock(mutex);
  return !queue.find([&](Entry& entry) { return ordered(sequence, entry.sequence); });
}

cudaError_t wait_for(Ticket ticket) {
  return drain([&](Entry& entry) { return entry.ticket == ticket; });
}

cudaError_t wait_for(Sequence sequence) {
  return drain([&](Entry& entry) { return ordered(sequence, entry.sequence); });
}

cudaError_t wait_for_all() {
  return drain([](Entry&) { return true; });
}

void wait_until_unused() {
  if (!exiting()) wait_for_all();
}

bool exiting() { return exit_began; }

}  // namespace gpu2cpu
