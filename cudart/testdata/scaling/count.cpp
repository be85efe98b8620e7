// Counts what a job costs on a pool of as many workers as the argument says, however few cores there are.
//
// The pool is compiled with atomics that count. Each load, store, update, and call that sleeps or wakes is
// one operation. It comes after its thread's last one and after the last write of its word, and the longest
// such chain is the time that the job would take with a core for each thread. The workers are asleep at
// first, and each runs one item.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace {

struct Word {
  long time = 0, writes = 0;
  std::condition_variable_any woken;
};

std::mutex mutex;  // guards all of these, and the values of the atomics
auto& words = *new std::map<const void*, Word>;
unsigned workers, sleepers;
thread_local long now, operations;

// Holds the mutex for one operation.
struct Operation {
  Operation(const void* address, bool writes) : lock(mutex), word(words[address]) {
    operations++;
    now = std::max(now, word.time) + 1;
    if (writes) word.time = now, word.writes++;
  }
  std::unique_lock<std::mutex> lock;
  Word& word;
};

}  // namespace

// In namespace gpu2cpu, this is what std::atomic names.
namespace gpu2cpu::std {
using namespace ::std;

template <class T>
struct atomic {
  constexpr atomic(T initial = {}) : value(initial) {}

  T load(memory_order = {}) const { return Operation(this, false), T(value); }
  T exchange(T next, memory_order = {}) { return Operation(this, true), ::std::exchange(value, next); }
  bool compare_exchange_strong(T& expected, T next) {
    Operation operation(this, true);
    if (value != expected) return expected = value, false;
    return value = next, true;
  }
  T operator++(int) { return Operation(this, true), value++; }
  T operator--(int) { return Operation(this, true), value--; }
  T operator--() { return (*this)-- - 1; }
  T operator|=(T bits) { return Operation(this, true), T(value |= bits); }
  operator T() const { return load(); }
  void store(T next, memory_order = {}) { exchange(next); }
  void operator=(T next) { store(next); }
  bool compare_exchange_weak(T& expected, T next) { return compare_exchange_strong(expected, next); }

  T value;
};

}  // namespace gpu2cpu::std

#include "exec/parts.cpp"
#include "exec/pool.cpp"

namespace gpu2cpu {

unsigned worker_count() { return workers; }
unsigned usable_cores() { return 1; }  // so that nobody spins
void unbind_thread() {}
uint64_t nanoseconds() { return 0; }

bool start_thread(const char*, void* (*main)(void*), void* argument) {
  std::thread(main, argument).detach();
  return true;
}

void futex_wait(std::atomic<uint32_t>& atomic, uint32_t value) {
  Operation operation(&atomic, false);
  if (atomic.value != value) return;
  sleepers++;
  operation.word.woken.wait(operation.lock);
  sleepers--;
  now = std::max(now, operation.word.time);
}

void futex_wake(std::atomic<uint32_t>& atomic, int) { Operation(&atomic, true).word.woken.notify_all(); }

}  // namespace gpu2cpu

namespace {

struct Cost {
  long callers_operations, most_writes, longest_chain;
};

Cost run_job() {
  for (auto& [address, word] : words) word.writes = 0;
  // Later than all that went before.
  const long start = now += 1'000'000;
  operations = 0;

  pthread_barrier_t all_have_items;
  pthread_barrier_init(&all_have_items, nullptr, workers);
  auto work = [](void* barrier, gpu2cpu::WorkShare& share) {
    for (gpu2cpu::Span chunk; share.take(chunk);)
      pthread_barrier_wait(static_cast<pthread_barrier_t*>(barrier));
  };
  gpu2cpu::WorkStats stats;
  if (!gpu2cpu::run_on_pool({{0, workers}, work, &all_have_items, gpu2cpu::Handout::kChunks}, stats)) abort();
  while (std::lock_guard{mutex}, sleepers < workers - 1) usleep(100);

  Cost cost{operations, 0, now - start};
  for (auto& [address, word] : words) cost.most_writes = std::max(cost.most_writes, word.writes);
  return cost;
}

}  // namespace

// Prints the worst of several jobs, after one that starts the threads.
int main(int, char** argv) {
  workers = atoi(argv[1]);
  run_job();
  Cost worst{};
  for (int i = 0; i < 10; i++) {
    Cost cost = run_job();
    worst = {std::max(worst.callers_operations, cost.callers_operations),
             std::max(worst.most_writes, cost.most_writes),
             std::max(worst.longest_chain, cost.longest_chain)};
  }
  printf("%ld %ld %ld\n", worst.callers_operations, worst.most_writes, worst.longest_chain);
}
