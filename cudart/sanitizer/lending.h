// Launches for a Caller, whose buffers and findings last for that launch alone.
#pragma once
#include <vector>

#include "sanitizer/report.h"

namespace gpu2cpu::sanitize {

// Makes a caller's buffers into regions while it lasts. Its user holds the GlobalLock.
class Loan {
 public:
  explicit Loan(const Caller*);
  Loan(const Loan&) = delete;
  ~Loan() { withdraw(); }

  // Another thread's launch may lend the same memory, so the regions go while that has the lock.
  void yield();

 private:
  void lend();
  void withdraw();

  std::vector<Buffer> buffers_;  // none overlaps another
};

}  // namespace gpu2cpu::sanitize
