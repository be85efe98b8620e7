#include "exec/pool.h"

#include <sched.h>
#include <unistd.h>

#include <new>

#include "core/machine.h"

namespace gpu2cpu {

bool WorkShare::take_from(Part& part, Span& chunk) const {
  uint64_t first = part.next.load(std::memory_order_acquire);
  while (first < part.end) {
    uint64_t left = part.end - first;
    uint64_t size = grain_ == Job::kOneByOne ? 1 : std::min(left, std::max(grain_, left / 4));
    if (part.next.compare_exchange_weak(first, first + size, std::memory_order_acq_rel)) {
      chunk = {first, first + size};
      return true;
    }
  }
  return false;
}

bool WorkShare::take(Span& chunk) {
  if (parts_) {
    while (!take_from(parts_[current_], chunk)) {
      if (lowest_ == part_count_) return false;
      current_ = lowest_++;
    }
  } else {
    if (!whole_.size()) return false;
    chunk = whole_;
    whole_ = {};
  }
  taken_ += chunk.size();
  return true;
}

namespace {

// Long enough to bridge the host code between two launches, and short enough not to show in `top`.
constexpr uint64_t kSpinNanoseconds = 150'000;

class Pool {
 public:
  bool run(const Job& job, WorkStats& stats) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    if (!parts_) start();
    open(job);
    uint64_t start = rough_nanoseconds();
    stats.items += work(0);
    stats.nanoseconds += rough_nanoseconds() - start;
    close();
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  // The state's low bits count the workers inside. Workers enter only while the job is open, so the caller
  // waits for none that was asleep or descheduled.
  static constexpr uint32_t kOpen = 1u << 31, kCallerSleeps = 1u << 30, kInside = kCallerSleeps - 1;

  void start() {
    parts_ = new WorkShare::Part[worker_count()];
    spin_nanoseconds_ = worker_count() > usable_cores() ? 0 : kSpinNanoseconds;
    auto main = [](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); };
    while (size_ < worker_count() && start_thread("gpu2cpu-worker", main, this)) size_++;
  }

  void open(const Job& job) {
    job_ = job;
    uint64_t count = job.items.size();
    threads_ = std::min<uint64_t>(size_, count);
    part_count_ = job.grain == Job::kOneByOne ? 1 : threads_;
    uint64_t first = job.items.first;
    for (unsigned i = 0; i < part_count_; i++) {
      parts_[i].next.store(first, std::memory_order_relaxed);
      parts_[i].end = first += count / part_count_ + (i < count % part_count_);
    }
    state_.store(kOpen, std::memory_order_release);
    generation_++;
    if (sleepers_) futex_wake(generation_, threads_ - 1);
  }

  void close() {
    if (state_.fetch_and(~kOpen) == kOpen || spin_until([&] { return state_ == 0; })) return;
    for (uint32_t state; (state = state_ |= kCallerSleeps) & kInside;) futex_wait(state_, state);
  }

  uint64_t work(unsigned index) {
    WorkShare share(parts_, part_count_, index % part_count_, job_.grain, threads_);
    job_.work(job_.argument, share);
    return share.taken();
  }

  [[noreturn]] void serve() {
    unsigned index = ++named_;
    // The thread that started the pool may be bound to a single core.
    cpu_set_t cores[8];
    if (sched_getaffinity(getpid(), sizeof cores, cores) == 0) sched_setaffinity(0, sizeof cores, cores);
    for (uint32_t seen = 0;;) {
      if (!spin_until([&] { return generation_ != seen; })) {
        sleepers_++;
        while (generation_ == seen) futex_wait(generation_, seen);
        sleepers_--;
      }
      seen = generation_;
      if (!enter()) continue;
      work(index);
      if (--state_ == kCallerSleeps) futex_wake(state_, 1);
    }
  }

  bool enter() {
    for (uint32_t state = state_; state & kOpen;)
      if (state_.compare_exchange_weak(state, state + 1)) return true;
    return false;
  }

  template <class Condition>
  bool spin_until(Condition holds) const {
    for (uint64_t start = rough_nanoseconds(); !holds(); relax_cpu())
      if (rough_nanoseconds() - start >= spin_nanoseconds_) return false;
    return true;
  }

  std::atomic<bool> busy_{false};
  std::atomic<unsigned> named_{0};
  unsigned size_ = 1;

  // What a worker reads on its way in shares a cache line or two.
  alignas(kCacheLine) std::atomic<uint32_t> generation_{0};
  std::atomic<uint32_t> state_{0}, sleepers_{0};
  uint16_t part_count_ = 0, threads_ = 0;
  WorkShare::Part* parts_ = nullptr;
  Job job_{};
  uint64_t spin_nanoseconds_ = 0;
};

Pool pool;

// A child process has none of the threads.
__attribute__((constructor)) void restart_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { new (&pool) Pool; });
}

}  // namespace

bool run_on_pool(const Job& job, WorkStats& stats) {
  return worker_count() > 1 && job.items.size() > 1 && pool.run(job, stats);
}

}  // namespace gpu2cpu
