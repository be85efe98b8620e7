#include "exec/migration.h"

#include "exec/float_modes.h"
#include "exec/worker.h"

namespace gpu2cpu {

// Device code has stacks of its own, so this one only schedules.
MigratableWork::MigratableWork(Worker& worker) : worker_(worker), stack_(Fiber::create(256 * KiB)) {}

MigratableWork* MigratableWork::start(void (*work)(void*), void* argument, uint64_t timeout) {
  Worker& worker = Worker::current();
  if (!worker.migratable_work) worker.migratable_work = new MigratableWork(worker);
  MigratableWork& self = *worker.migratable_work;
  if (!self.stack_) return work(argument), nullptr;

  // The work may end on another thread, so it cannot be left to give this one its modes back.
  DeviceFloatModes modes;
  Fiber caller;
  self.caller_ = &caller;
  self.work_ = work;
  self.argument_ = argument;
  self.deadline_ = rough_nanoseconds() + timeout;
  self.migrated_ = false;
  self.stack_->restart(
      [](void* argument) -> Fiber& {
        MigratableWork& self = *static_cast<MigratableWork*>(argument);
        self.work_(self.argument_);
        return *self.caller_;
      },
      &self);
  caller.switch_to(*self.stack_);
  self.deadline_ = 0;
  if (!self.migrated_) return nullptr;
  worker.leave_thread();
  return &self;
}

void MigratableWork::finish() {
  delete Worker::existing();
  worker_.join_thread();
  DeviceFloatModes modes;
  Fiber caller;
  caller_ = &caller;
  caller.switch_to(*stack_);
}

bool MigratableWork::may_migrate() {
  MigratableWork* self = Worker::current().migratable_work;
  return self && self->deadline_;
}

void MigratableWork::migrate_if_overdue() {
  if (!may_migrate()) return;
  MigratableWork& self = *Worker::current().migratable_work;
  if (rough_nanoseconds() < self.deadline_) return;
  self.migrated_ = true;
  self.stack_->switch_to(*self.caller_);
}

}  // namespace gpu2cpu
