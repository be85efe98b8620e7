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

// Queues each task behind `start` and the tasks that it follows, and returns a ticket that is done when all
// are. A null task is skipped.
Ticket start_branches(const std::vector<Task*>& tasks, const std::vector<Positions>& follows, Ticket start);

}  // namespace gpu2cpu
