#include "core/graph_branches.h"

namespace gpu2cpu {
namespace {

StreamOrder new_branch(int device) {
  static std::atomic<uint64_t> last_id{uint64_t{1} << 63};  // far from the ids of streams
  return {++last_id, false, device};
}

Ticket link(StreamOrder branch, Ticket after) {
  Ticket own = 0;
  LinkTask task(after, own);
  enqueue_node(branch, task);
  return own;
}

}  // namespace

// A task continues the branch of the first task that it follows, unless another has, and links to the rest.
Ticket start_branches(const Schedule& schedule, int device, Ticket start) {
  const auto& [nodes, follows] = schedule;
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
    if (follows[i].empty()) link(branch, start);
    for (size_t earlier : follows[i])
      if (&queued[earlier] != previous) link(branch, queued[earlier].done);
    if (nodes[i]->enabled) enqueue_node(branch, *nodes[i]->task);
    queued.push_back({branch, link(branch, 0), false});
  }
  StreamOrder join = new_branch(device);
  Ticket end = start;
  for (const Queued& last : queued)
    if (!last.continued) end = link(join, last.done);
  return end;
}

}  // namespace gpu2cpu
