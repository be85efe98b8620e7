// A job has a seat for each part of its range. The seats form a binomial tree:
//
//   0 ─┬─ 4 ─┬─ 6 ─── 7
//      │     └─ 5
//      ├─ 2 ─── 3
//      └─ 1
//
// The caller has seat 0. Whoever takes a seat offers those below it to workers, and the last to leave a
// subtree tells the seat above. So no thread deals with more than a logarithmic number of others, and no word
// is written by all.
//
// Seat n goes to worker n unless another job has that one. An offer that is still open when the items run out
// is withdrawn, so the caller waits for no worker that was asleep or descheduled.
#include "exec/pool.h"

#include <new>

#include "core/machine.h"

namespace gpu2cpu {
namespace {

// Long enough to bridge the host code between two launches, and short enough not to show in `top`.
constexpr uint64_t kSpinNanoseconds = 150'000;
// Set before any worker starts. There is no spinning if workers outnumber cores.
std::atomic<uint64_t> spin_limit;

template <class Condition>
bool spin_until(Condition holds) {
  const uint64_t limit = spin_limit.load(std::memory_order_relaxed);
  for (uint64_t start = rough_nanoseconds(); !holds(); relax_cpu())
    if (rough_nanoseconds() - start >= limit) return false;
  return true;
}

class Crew;

struct alignas(kCacheLine) Seat {
  Crew* crew = nullptr;
  unsigned number = 0;
  // Counts the worker in it, and the seats directly below that are on offer or whose subtree is at work.
  std::atomic<uint32_t> present{0};
};

// A worker's thread, which starts at the first offer.
class alignas(kCacheLine) PoolThread {
 public:
  bool is_free() const { return !offer_.load(std::memory_order_relaxed); }

  // Returns false if the worker is not free.
  bool offer(Seat& seat) {
    Seat* none = nullptr;
    if (!offer_.compare_exchange_strong(none, &seat)) return false;
    if (!started_) return start();
    if (asleep_ && asleep_.exchange(0)) futex_wake(asleep_, 1);
    return true;
  }

  // Returns false if the worker has taken the seat.
  bool withdraw(Seat* seat) { return offer_.compare_exchange_strong(seat, nullptr); }

 private:
  bool start() {
    started_ = true;
    auto main = [](void* self) -> void* { static_cast<PoolThread*>(self)->serve(); };
    if (start_thread("gpu2cpu-worker", main, this)) return true;
    offer_ = &busy_;  // for good
    return false;
  }

  Seat& accept() {
    for (;;) {
      if (!spin_until([&] { return !is_free(); })) {
        asleep_ = 1;
        if (!offer_) futex_wait(asleep_, 1);
        asleep_ = 0;
      }
      if (Seat* seat = offer_; seat && offer_.compare_exchange_strong(seat, &busy_)) return *seat;
    }
  }

  [[noreturn]] void serve();

  static inline Seat busy_;
  std::atomic<Seat*> offer_{nullptr};
  std::atomic<uint32_t> asleep_{0};
  bool started_ = false;
};

PoolThread pool_threads[kMaxWorkers];  // from 1 on

// The seats of one job at a time. There are as many crews as jobs have ever run at once.
class alignas(kCacheLine) Crew {
 public:
  static Crew& acquire() {
    for (Crew* crew = all_; crew; crew = crew->next_)
      if (!crew->in_use_.exchange(true, std::memory_order_acquire)) return *crew;
    Crew* crew = new Crew;
    while (!all_.compare_exchange_weak(crew->next_, crew)) {
    }
    return *crew;
  }
  void release() { in_use_.store(false, std::memory_order_release); }

  // A child process has none of the threads.
  static void restart_after_fork() {
    if (!all_.exchange(nullptr)) return;
    for (unsigned i = 1; i < worker_count(); i++) new (&pool_threads[i]) PoolThread;
  }

  void lead(const Job& job, WorkStats& stats) {
    work_ = job.work;
    argument_ = job.argument;
    size_ = std::min<uint64_t>(worker_count(), job.items.size());
    parts_.deal(job.items, size_, job.handout, job.grain);
    {
      Member caller(seats_[0]);
      uint64_t start = rough_nanoseconds();
      work_(argument_, caller);
      stats.items += caller.taken();
      stats.nanoseconds += rough_nanoseconds() - start;
    }
    wait_for_workers(job);
  }

  void work_in(Seat& seat) {
    seat.present.store(1, std::memory_order_relaxed);
    Member worker(seat);
    work_(argument_, worker);
  }

  void leave(Seat& seat) {
    for (unsigned number = seat.number; number; number &= number - 1)
      if (--seats_[number].present) return;
    if (--seats_[0].present == kCallerSleeps) futex_wake(seats_[0].present, 1);
  }

 private:
  static constexpr uint32_t kCallerSleeps = 1u << 31;

  // A thread in its seat. The seats below are at distances that are powers of two, so a mask holds a set of
  // them.
  class Member final : public WorkShare {
   public:
    explicit Member(Seat& seat) : WorkShare({}), crew_(*seat.crew), seat_(seat) {
      for (unsigned step = 1; !(seat.number & step) && seat.number + step < crew_.size_; step *= 2)
        vacant_ |= step;
      invite();
    }

    ~Member() {
      for (unsigned i = 0; i < offer_count_ && seat_.present > (seat_.number != 0); i++)
        if (offers_[i].thread->withdraw(offers_[i].seat)) seat_.present--;
    }

    bool take(Span& chunk) override {
      if (!crew_.parts_.take(seat_.number, chunk)) return false;
      taken_ += chunk.size();
      if (vacant_) invite();  // another job may have ended
      return true;
    }
    uint64_t own_size() const override { return crew_.parts_.size_of(seat_.number); }
    uint64_t taken() const { return taken_; }

   private:
    // The farthest seat has the most below it, so it goes first.
    void invite() {
      for (unsigned left = vacant_, step; left; left -= step) {
        step = 1u << (31 - __builtin_clz(left));
        Seat& below = crew_.seats_[seat_.number + step];
        seat_.present++;
        if (PoolThread* thread = find_taker(below)) {
          offers_[offer_count_++] = {thread, &below};
          vacant_ -= step;
        } else {
          seat_.present--;
        }
      }
    }

    // If the seat's own worker is busy, tries a few others: the next ones of a tour that visits them all.
    PoolThread* find_taker(Seat& seat) {
      constexpr unsigned kProbes = 8, kPrimeStride = 2'654'435'761;
      if (pool_threads[seat.number].offer(seat)) return &pool_threads[seat.number];
      for (unsigned i = 0; i < kProbes; i++) {
        uint64_t stop = reinterpret_cast<uintptr_t>(&seat) + uint64_t{kPrimeStride} * probes_++;
        PoolThread& thread = pool_threads[1 + stop % (worker_count() - 1)];
        if (thread.is_free() && thread.offer(seat)) return &thread;
      }
      return nullptr;
    }

    Crew& crew_;
    Seat& seat_;
    unsigned vacant_ = 0, probes_ = 0, offer_count_ = 0;
    uint64_t taken_ = 0;
    struct {
      PoolThread* thread;
      Seat* seat;
    } offers_[__builtin_ctz(kMaxWorkers)];
  };

  Crew() : parts_(worker_count()), seats_(new Seat[worker_count()]) {
    spin_limit = worker_count() > usable_cores() ? 0 : kSpinNanoseconds;
    for (unsigned i = 0; i < worker_count(); i++) {
      seats_[i].crew = this;
      seats_[i].number = i;
    }
  }

  void wait_for_workers(const Job& job) {
    std::atomic<uint32_t>& present = seats_[0].present;
    if (!present || spin_until([&] { return !present; })) return;
    while (present && job.stay_awake && job.stay_awake()) {
    }
    for (uint32_t seen; (seen = present |= kCallerSleeps) != kCallerSleeps;) futex_wait(present, seen);
    present = 0;
  }

  static inline std::atomic<Crew*> all_{nullptr};

  Parts parts_;
  void (*work_)(void* argument, WorkShare&) = nullptr;
  void* argument_ = nullptr;
  unsigned size_ = 0;
  Seat* const seats_;
  // Workers never read this line.
  alignas(kCacheLine) std::atomic<bool> in_use_{true};
  Crew* next_ = nullptr;
};

void PoolThread::serve() {
  unbind_thread();
  for (;;) {
    Seat& seat = accept();
    seat.crew->work_in(seat);
    // The caller's next job must find this worker free.
    offer_.store(nullptr, std::memory_order_release);
    seat.crew->leave(seat);
  }
}

__attribute__((constructor)) void watch_for_fork() {
  pthread_atfork(nullptr, nullptr, Crew::restart_after_fork);
}

}  // namespace

bool run_on_pool(const Job& job, WorkStats& stats) {
  if (job.items.size() < 2 || worker_count() < 2) return false;
  Crew& crew = Crew::acquire();
  crew.lead(job, stats);
  crew.release();
  return true;
}

}  // namespace gpu2cpu
