// Runs the branches of a graph side by side, for graphs in which one may wait for another or for the host.
#pragma once
#include "core/graphs.h"

namespace gpu2cpu {

// Queues each node on a device, behind `start` and the nodes that it follows, and returns a ticket that is
// done when all are.
Ticket start_branches(const Schedule&, int device, Ticket start);

// Makes a wait for a whole device a wait for a task of another.
void occupy_device(int device, Ticket until);

}  // namespace gpu2cpu
