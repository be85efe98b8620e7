// What a host thread needs in order to run device code.
#pragma once
#include "exec/block.h"
#include "exec/migration.h"
#include "exec/partial_sums.h"

namespace gpu2cpu {

class Worker {
 public:
  // The calling thread's worker, which is made on first use and ends with the thread.
  // Inlining it would let a caller keep the address of a thread-local variable while its fiber migrates.
  [[gnu::noinline]] static Worker& current();
  // The same without making one, for signal handlers.
  static Worker* existing();
  ~Worker();
  // A worker may move: one thread leaves it, and then another that has none joins it.
  void leave_thread();
  void join_thread();

  // Runs device code on a stack of its own until it returns or is abandoned.
  template <class Code>
  void run(Thread& thread, size_t stack_bytes, Code code) {
    run(
        thread, stack_bytes,
        [](void* argument) -> Fiber& {
          (*static_cast<Code*>(argument))();
          return current().home;
        },
        &code);
  }
  // That stack, which replaces a smaller one. Returns null, and fails the launch, if there is no memory.
  Fiber* large_stack(Grid&, size_t bytes);
  // Switches to a fiber that runs device code, and returns when one switches back to `home`.
  void enter(Fiber&, Thread&);
  // Drops the running device code and returns from run or enter.
  [[noreturn]] void abandon() { running_fiber->exit_to(home); }

  // What this worker's recent launches of a kernel showed.
  struct History {
    const gpu2cpu_kernel* kernel;
    float thread_nanoseconds;  // or 0
    bool stalls;
  };
  History& history(const gpu2cpu_kernel*);

  Fiber home;
  Fiber* running_fiber = nullptr;  // null outside device code
  Thread* running_thread = nullptr;
  Arena arena;
  PartialSums partial_sums;
  void* fault_address = nullptr;

  // What a method keeps between launches.
  struct Cache {
    virtual ~Cache() = default;
  };
  Cache* fibers = nullptr;
  Cache* resident_blocks = nullptr;
  Cache* team = nullptr;
  MigratableWork* migratable_work = nullptr;

 private:
  Worker() = default;
  void run(Thread&, size_t stack_bytes, Fiber::Entry, void* argument);

  Fiber* large_stack_ = nullptr;
  void* signal_stack_ = nullptr;
  History histories_[61] = {};
};

// Turns faults in device code into failed launches, and passes on all others.
void catch_kernel_faults();

// Fails the launch of the running device code, says where and why on standard error, and abandons the code.
[[noreturn]] void fail_running_thread(cudaError_t, const char* what, const gpu2cpu_site* = nullptr);

}  // namespace gpu2cpu
