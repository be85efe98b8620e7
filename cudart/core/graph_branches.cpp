#include "core/graph_branches.h"

#include "core/links.h"

namespace gpu2cpu {
namespace {

StreamOrder new_branch(int device) {
  static std::atomic<uint64_t> last_id{StreamOrder::kFirstBranch};
  return {++last_id, false, device};
}

}  // namespace

// A task continues the branch of the first task that it follows, unless another has, and links to the rest.
Ticket start_branches(const Schedule& schedule, int device, Ticket start) {
  const Nodes& nodes = schedule.nodes;
  const std::vector<Positions>& follows = schedule.follows;
  struct Queued {
    StreamOrder branch;
    Ticket done;
    bool continued;
  };
  std::vector<Queued> queued;
  for (size_t i = 0; i < nodes.size(); i++) {
    Queued* previous = follows[i].empty() ? nullptr : &queued[follows[i][0]];
    if (previous && previous->continued) previous = nullptr;
    StreamOrder branch = previous ? previous->branch : new_branch(device);
    if (previous) previous->continued = true;
    if (follows[i].empty()) add_link(branch, start);
    for (size_t earlier : follows[i])
      if (&queued[earlier] != previous) add_link(branch, queued[earlier].done);
    if (nodes[i]->enabled) enqueue_node(branch, *nodes[i]->task);
    queued.push_back({branch, add_link(branch), false});
  }
  StreamOrder join = new_branch(device);
  Ticket end = start;
  for (const Queued& last : queued)
    if (!last.continued) end = add_link(join, last.done);
  return end;
}

void occupy_device(int device, Ticket until) { add_link(new_branch(device), until); }

}  // namespace gpu2cpu
