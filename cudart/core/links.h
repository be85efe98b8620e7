// Tasks that do nothing but order others.
#pragma once

#include "core/queue.h"

namespace gpu2cpu {

// Follows a task of any stream, and tells its own ticket.
class LinkTask final : public TaskOf<LinkTask, cudaGraphNodeTypeEmpty> {
 public:
  LinkTask(Ticket after, Ticket& own) : after_(after), own_(own) {}
  Ticket after() const override { return after_; }
  void submitted(Ticket ticket) override { own_ = ticket; }
  void run() override {}

 private:
  Ticket after_;
  Ticket& own_;  // only during the call that submits it
};

// Makes a stream wait for a task, or for none. Returns a ticket that is done when the stream has got so far.
inline Ticket add_link(StreamOrder order, Ticket after = 0) {
  Ticket own = 0;
  LinkTask task(after, own);
  enqueue_node(order, task);
  return own;
}

}  // namespace gpu2cpu
