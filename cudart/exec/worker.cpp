#include "exec/worker.h"

#include <signal.h>
#include <stdlib.h>

#include "exec/float_modes.h"

namespace gpu2cpu {
namespace {

constexpr size_t kSignalStackBytes = 128 * KiB;

thread_local Worker* own_worker;
pthread_key_t worker_key;
pthread_once_t set_up = PTHREAD_ONCE_INIT;

// Gives the thread somewhere to handle a stack overflow, unless it has such a place.
void* install_signal_stack() {
  stack_t stack;
  if (sigaltstack(nullptr, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return nullptr;
  stack = {malloc(kSignalStackBytes), 0, kSignalStackBytes};
  if (stack.ss_sp) sigaltstack(&stack, nullptr);
  return stack.ss_sp;
}

void remove_signal_stack(void* memory) {
  stack_t stack;
  if (memory && sigaltstack(nullptr, &stack) == 0 && stack.ss_sp == memory) {
    stack.ss_flags = SS_DISABLE;
    sigaltstack(&stack, nullptr);
  }
  free(memory);
}

}  // namespace

Worker::~Worker() {
  delete fibers;
  delete resident_blocks;
  delete team;
  delete large_stack_;
  delete migratable_work;
  leave_thread();
}

void Worker::leave_thread() {
  remove_signal_stack(signal_stack_);
  pthread_setspecific(worker_key, own_worker = nullptr);
}

void Worker::join_thread() {
  signal_stack_ = install_signal_stack();
  pthread_setspecific(worker_key, own_worker = this);
}

Worker& Worker::current() {
  if (own_worker) return *own_worker;
  pthread_once(&set_up, [] {
    pthread_key_create(&worker_key, [](void* worker) { delete static_cast<Worker*>(worker); });
    // A child process has none of the team's threads.
    pthread_atfork(nullptr, nullptr, [] {
      if (own_worker) own_worker->team = nullptr;
    });
    catch_kernel_faults();
  });
  (new Worker)->join_thread();
  return *own_worker;
}

Worker* Worker::existing() { return static_cast<Worker*>(pthread_getspecific(worker_key)); }

void Worker::enter(Fiber& fiber, Thread& thread) {
  DeviceFloatModes modes(thread.grid->kernel->flags & GPU2CPU_KERNEL_FTZ);
  running_fiber = &fiber;
  running_thread = &thread;
  home.switch_to(fiber);
  running_fiber = nullptr;
}

Fiber* Worker::large_stack(Grid& grid, size_t bytes) {
  if (!large_stack_ || large_stack_->stack_bytes() < bytes) {
    delete large_stack_;
    large_stack_ = Fiber::create(bytes);
    if (!large_stack_) grid.fail_for_lack_of("a stack");
  }
  return large_stack_;
}

void Worker::run(Thread& thread, size_t stack_bytes, Fiber::Entry entry, void* argument) {
  Fiber* stack = large_stack(*thread.grid, stack_bytes);
  if (!stack) return;
  stack->restart(entry, argument);
  enter(*stack, thread);
}

Worker::History& Worker::history(const gpu2cpu_kernel* kernel) {
  History& entry = histories_[reinterpret_cast<uintptr_t>(kernel) % (sizeof histories_ / sizeof *histories_)];
  if (entry.kernel != kernel) entry = {kernel, 0, false};
  return entry;
}

}  // namespace gpu2cpu
