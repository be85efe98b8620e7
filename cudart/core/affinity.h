// The cores that a process may run on.
#pragma once
#include <sched.h>
#include <sys/types.h>

namespace gpu2cpu {

class CoreSet {
 public:
  // The cores of a process's main thread. The set is empty if the system does not tell.
  static CoreSet of(pid_t);
  // The cores that this process was given, even if OpenMP has since bound its main thread to one of them.
  static CoreSet given();

  unsigned count() const { return CPU_COUNT_S(sizeof words_, words_); }
  void bind_thread() const { sched_setaffinity(0, sizeof words_, words_); }

 private:
  static CoreSet openmp_places();

  cpu_set_t words_[8] = {};
};

}  // namespace gpu2cpu
