// Stopping device code on Ctrl-C.
//
// A kernel checks no flag, and a signal may find a worker inside the C library with a lock held. So the
// handler takes away the right to execute the kernel's library. Each worker then faults on the next
// instruction that it fetches from there, which is a safe place to abandon it.
#pragma once
#include "core/support.h"

namespace gpu2cpu {

// The code of a shared library that holds kernels.
class StoppableCode {
 public:
  // `address` is any in its code. If the runtime that is in use lies there too, it is never stopped.
  explicit StoppableCode(const void* address);

  void stop();  // for signal handlers
  void resume();

  // Whether the code has been stopped at any time since `epoch` was read.
  uint32_t epoch() const { return epoch_; }
  bool stopped_since(uint32_t epoch) const { return epoch % 2 || epoch != epoch_; }

 private:
  uintptr_t start_ = 0, end_ = 0;
  std::atomic<uint32_t> epoch_{0};
};

// While it lasts, a SIGINT that the program handles also stops the code. Only one may exist at a time.
class InterruptScope {
 public:
  explicit InterruptScope(StoppableCode&);
  InterruptScope(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  StoppableCode& code_;
};

}  // namespace gpu2cpu
