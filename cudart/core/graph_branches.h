// Runs the branches of a graph side by side, for graphs in which one may wait for another or for the host.
#pragma once
#include "core/graphs.h"

namespace gpu2cpu {

// Queues each node on a device, behind `start` and the nodes that it follows, and returns a ticket that is
// done when all are.
Ticket start_branches(const Schedule&, int device, Ticket start);

}  // namespace gpu2cpu
