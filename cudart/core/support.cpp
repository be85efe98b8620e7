#include "core/support.h"

#include <linux/futex.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <new>

namespace gpu2cpu {

std::recursive_mutex table_mutex;

__attribute__((constructor)) static void keep_tables_across_fork() {
  pthread_atfork([] { table_mutex.lock(); }, [] { table_mutex.unlock(); },
                 [] {
                   // The child has another thread id, so it does not own the lock.
                   table_mutex.unlock();
                   new (&table_mutex) std::recursive_mutex;
                 });
}

Arena::~Arena() { free(allocation_); }

char* Arena::grow(size_t bytes) {
  free(allocation_);
  // The margins also absorb the small overruns of shared memory that a GPU forgives.
  size_t size = round_up(bytes + 1, GPU2CPU_MARGIN);
  allocation_ = static_cast<char*>(aligned_alloc(kAlignment, size + 2 * GPU2CPU_MARGIN));
  memory_ = allocation_ ? allocation_ + GPU2CPU_MARGIN : nullptr;
  size_ = memory_ ? size : 0;
  // A masked access is slow, every time, if its inactive lanes lie in a page that has never been touched.
  if (allocation_) memset(allocation_, 0, std::min<size_t>(size + 2 * GPU2CPU_MARGIN, 256 * KiB));
  return memory_;
}

uint64_t nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t{1000000000} + now.tv_nsec;
}

void futex_wait(std::atomic<uint32_t>& word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

void futex_wake(std::atomic<uint32_t>& word, int count) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count);
}

bool start_thread(const char* name, void* (*main)(void*), void* argument) {
  sigset_t blocked, previous;
  sigfillset(&blocked);
  static constexpr int kOwnSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF};
  for (int own : kOwnSignals) sigdelset(&blocked, own);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread;
  bool started = pthread_create(&thread, nullptr, main, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (!started) return false;
  pthread_setname_np(thread, name);
  pthread_detach(thread);
  return true;
}

void print_error(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  fputs("gpu2cpu: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}

}  // namespace gpu2cpu
