#include "errand.h"

#include "float_modes.h"
#include "worker.h"

namespace gpu2cpu {

// Device code has stacks of its own, so this one only schedules.
Errand::Errand(Worker& worker) : worker_(worker), stack_(Fiber::create(256 * KiB)) {}

Errand* Errand::start(void (*work)(void*), void* argument, uint64_t patience) {
  Worker& worker = Worker::current();
  if (!worker.errand) worker.errand = new Errand(worker);
  Errand& self = *worker.errand;
  if (!self.stack_) return work(argument), nullptr;

  // The work may end on another thread, so it cannot be left to give this one its modes back.
  DeviceFloatModes modes;
  Fiber caller;
  self.caller_ = &caller;
  self.work_ = work;
  self.argument_ = argument;
  self.deadline_ = rough_nanoseconds() + patience;
  self.moved_ = false;
  self.stack_->restart(
      [](void* errand) -> Fiber& {
        Errand& self = *static_cast<Errand*>(errand);
        self.work_(self.argument_);
        return *self.caller_;
      },
      &self);
  caller.switch_to(*self.stack_);
  self.deadline_ = 0;
  if (!self.moved_) return nullptr;
  worker.leave_thread();
  return &self;
}

void Errand::finish() {
  delete Worker::existing();
  worker_.join_thread();
  DeviceFloatModes modes;
  Fiber caller;
  caller_ = &caller;
  caller.switch_to(*stack_);
}

bool Errand::may_move() {
  Errand* self = Worker::current().errand;
  return self && self->deadline_;
}

void Errand::move_if_overdue() {
  if (!may_move()) return;
  Errand& self = *Worker::current().errand;
  if (rough_nanoseconds() < self.deadline_) return;
  self.moved_ = true;
  self.stack_->switch_to(*self.caller_);
}

}  // namespace gpu2cpu
