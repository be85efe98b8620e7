// Runs the branches of a graph side by side, for graphs in which one may wait for another or for the host.
#pragma once
#include "core/graphs.h"

namespace gpu2cpu {

// Does nothing, after a task of any stream, and tells its own ticket.
class LinkTask final : public TaskOf<LinkTask, cudaGraphNodeTypeEmpty> {
 public:
  LinkTask(Ticket after, Ticket& own) : after_(after), own_(own) {}
  Ticket submitted(Ticket ticket) override { return own_ = ticket, after_; }
  void run() override {}

 private:
  Ticket after_;
  Ticket& own_;  // only during the call that submits it
};

// Queues each node on a device, behind `start` and the nodes that it follows, and returns a ticket that is
// done when all are.
Ticket start_branches(const Schedule&, int device, Ticket start);

}  // namespace gpu2cpu
