// Work that starts on the calling thread, and moves to another only if it goes on for long. A kernel that may
// wait for the host thus costs no more to launch than any other, unless it does wait.
#pragma once
#include "exec/fiber.h"

namespace gpu2cpu {

class Worker;

class MigratableWork {
 public:
  // Runs `work` on a stack of its own. Returns null when it has finished. If it calls migrate_if_overdue
  // after `timeout`, returns instead what another thread must finish. The caller's worker goes with that.
  static MigratableWork* start(void (*work)(void*), void* argument, uint64_t timeout);
  // Runs the rest, and takes over the worker.
  void finish();

  // Whether the running code is such work, and has yet to migrate.
  static bool may_migrate();
  // The caller may return on another thread, so it must hold no lock and nothing thread-local but the worker.
  static void migrate_if_overdue();

  ~MigratableWork() { delete stack_; }

 private:
  explicit MigratableWork(Worker& worker);

  Worker& worker_;
  Fiber* stack_;
  Fiber* caller_ = nullptr;
  void (*work_)(void*) = nullptr;
  void* argument_ = nullptr;
  uint64_t deadline_ = 0;  // 0 unless it may migrate
  bool migrated_ = false;
};

}  // namespace gpu2cpu
