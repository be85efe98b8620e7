#include "core/graph_exec.h"

#include "core/conditionals.h"
#include "core/graph_branches.h"
#include "core/links.h"
#include "core/textures.h"

namespace gpu2cpu {
namespace {

Nodes exit_nodes(const CUgraph_st& graph) {
  for (cudaGraphNode_t node : graph.nodes) node->mark = false;
  for (cudaGraphNode_t node : graph.nodes)
    for (cudaGraphNode_t dependency : node->dependencies) dependency->mark = true;
  Nodes exits;
  for (cudaGraphNode_t node : graph.nodes)
    if (!node->mark) exits.push_back(node);
  return exits;
}

// Pairs the nodes of an executable graph with those of an update, as CUDA does: the exit nodes in order, and
// then the dependencies of each pair in order.
class Pairing {
 public:
  explicit Pairing(unsigned long long flags)
      : fixed_priorities_(flags & cudaGraphInstantiateFlagUseNodePriority) {}

  cudaGraphExecUpdateResultInfo result = {cudaGraphExecUpdateSuccess, nullptr, nullptr};

  bool match(const CUgraph_st& old, const CUgraph_st& update) {
    if (old.nodes.size() != update.nodes.size())
      return fail(cudaGraphExecUpdateErrorTopologyChanged, nullptr);
    Nodes old_exits = exit_nodes(old), pending = exit_nodes(update);
    if (old_exits.size() != pending.size())
      return fail(cudaGraphExecUpdateErrorTopologyChanged, pending.empty() ? nullptr : pending.back());
    for (size_t i = 0; i < pending.size(); i++) pair(old_exits[i], pending[i]);
    for (size_t next = 0; next < pending.size(); next++) {
      cudaGraphNode_t node = pending[next], partner = partners_.at(node->id);
      if (node->dependencies.size() != partner->dependencies.size())
        return fail(cudaGraphExecUpdateErrorTopologyChanged, node);
      for (size_t i = 0; i < node->dependencies.size(); i++) {
        cudaGraphNode_t from = node->dependencies[i], old_from = partner->dependencies[i];
        if (pair(old_from, from)) pending.push_back(from);
        if (cudaGraphNode_t* paired = lookup(partners_, from->id); !paired || *paired != old_from)
          return fail(cudaGraphExecUpdateErrorTopologyChanged, node, from);
      }
    }
    return std::all_of(pending.begin(), pending.end(),
                       [&](cudaGraphNode_t node) { return match_tasks(node); });
  }

  // Makes a copy of the update stand for the nodes that the old graph stood for.
  void inherit(const CUgraph_st& copy) const {
    copy.for_each_node([&](cudaGraphNode_t node) {
      cudaGraphNode_t partner = partners_.at(node->original);
      node->original = partner->original;
      node->enabled = partner->enabled;
    });
  }

 private:
  // Returns false if either has a partner already.
  bool pair(cudaGraphNode_t old, cudaGraphNode_t node) {
    if (partners_.count(old->id) || partners_.count(node->id)) return false;
    partners_[old->id] = node;
    partners_[node->id] = old;
    return true;
  }

  bool match_tasks(cudaGraphNode_t node) {
    const Task &task = *node->task, &old = *partners_.at(node->id)->task;
    if (task.type() != old.type()) return fail(cudaGraphExecUpdateErrorNodeTypeChanged, node);
    if (!task.can_replace(old)) return fail(cudaGraphExecUpdateErrorParametersChanged, node);
    if (fixed_priorities_ && task.priority() != old.priority())
      return fail(cudaGraphExecUpdateErrorAttributesChanged, node);
    std::vector<cudaGraph_t> graphs = task.subgraphs(), old_graphs = old.subgraphs();
    for (size_t i = 0; i < graphs.size(); i++)
      if (!match(*old_graphs[i], *graphs[i])) return false;
    return true;
  }

  bool fail(cudaGraphExecUpdateResult why, cudaGraphNode_t node, cudaGraphNode_t from = nullptr) {
    result = {why, node, from};
    return false;
  }

  bool fixed_priorities_;
  std::map<uint64_t, cudaGraphNode_t> partners_;  // by id, both ways
};

// Ends a launch, and keeps its user objects alive until then.
class EndTask final : public TaskOf<EndTask, cudaGraphNodeTypeEmpty> {
 public:
  EndTask(Ticket after, Ticket& own, const UserObjects& objects) : link_(after, own), objects_(objects) {}
  Ticket after() const override { return link_.after(); }
  void submitted(Ticket ticket) override { link_.submitted(ticket); }
  void run() override {}

 private:
  LinkTask link_;
  UserObjects objects_;
};

}  // namespace
}  // namespace gpu2cpu

using namespace gpu2cpu;

cudaGraphNode_t gpu2cpu::find_flaw(const CUgraph_st& graph) {
  Schedule schedule;
  return graph.flatten(schedule) ? find_conditional_flaw(graph) : schedule.in_cycle;
}

void CUgraphExec_st::load(const CUgraph_st& graph) {
  graph_ = std::make_unique<CUgraph_st>(graph);
  source = graph.id;
  prepare();
}

cudaGraphExecUpdateResultInfo CUgraphExec_st::update(const CUgraph_st& graph) {
  if (find_flaw(graph)) return {cudaGraphExecUpdateError, nullptr, nullptr};
  Pairing pairing(flags);
  if (!pairing.match(*graph_, graph)) return pairing.result;
  auto copy = std::make_unique<CUgraph_st>(graph);
  pairing.inherit(*copy);
  graph_ = std::move(copy);
  source = graph.id;
  prepare();
  return pairing.result;
}

bool CUgraphExec_st::update_child(cudaGraphNode_t own, const CUgraph_st& child) {
  Pairing pairing(flags);
  if (find_flaw(child) || !pairing.match(*own->task->subgraphs()[0], child)) return false;
  auto* copy = new CUgraph_st(child);
  pairing.inherit(*copy);
  own->replace_task(new ChildGraphTask(copy));
  prepare();
  return true;
}

void CUgraphExec_st::prepare() {
  schedule_ = {};
  graph_->flatten(schedule_);
  by_original_.clear();
  allocated_.clear();
  freed_.clear();
  devices_.clear();
  objects_ = std::make_unique<UserObjects>(graph_->user_objects);
  graph_->for_each_node([&](cudaGraphNode_t node) {
    by_original_[node->original] = node;
    if (int device = node->task->kernel_device(); device >= 0) devices_.insert(device);
    if (auto* task = task_as<AllocateTask>(node)) allocated_.insert(task->base());
    if (auto* task = task_as<FreeTask>(node)) freed_.insert(task->base());
    for (cudaGraph_t subgraph : node->task->subgraphs()) objects_->add(subgraph->user_objects);
  });
}

cudaGraphNode_t CUgraphExec_st::find(cudaGraphNode_t original) const {
  auto found = graph_nodes.has(original) ? by_original_.find(original->id) : by_original_.end();
  return found == by_original_.end() ? nullptr : found->second;
}

// What the last launch allocated must have been freed, and what this one frees must have been allocated.
bool CUgraphExec_st::memory_allows_launch() const {
  bool frees_first = flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
  return (frees_first || std::none_of(allocated_.begin(), allocated_.end(), will_be_live)) &&
         std::all_of(freed_.begin(), freed_.end(),
                     [&](const void* base) { return allocated_.count(base) || will_be_live(base); });
}

cudaError_t CUgraphExec_st::upload(CUstream_st& stream) {
  if (stream.capture.active()) return cudaSuccess;
  Ticket unused;
  LinkTask task(last_launch_, unused);
  return submit(stream, task);
}

cudaError_t CUgraphExec_st::launch(CUstream_st& stream) {
  if (cudaError_t error = refresh_texture_references()) return error;
  if (stream.capture.active()) {
    if (graph_->is_unique() && stream.capture.invalidate()) return cudaErrorStreamCaptureUnsupported;
    ChildGraphTask child(new CUgraph_st(*graph_));
    return submit(stream, child);
  }
  if (!memory_allows_launch()) return cudaErrorInvalidValue;

  Ticket start = 0, end = 0;
  LinkTask fork(last_launch_, start);
  if (cudaError_t error = submit(stream, fork)) return error;
  for (const void* base : allocated_) set_will_be_live(base, true);
  for (const void* base : freed_) set_will_be_live(base, false);
  if (graph_->may_block()) {
    end = start_branches(schedule_, stream.order.device, start);
  } else {
    for (cudaGraphNode_t node : schedule_.nodes)
      if (node->enabled) enqueue_node(stream.order, *node->task);
  }
  EndTask join(end, last_launch_, *objects_);
  enqueue_node(stream.order, join);
  for (int device : devices_)
    if (device != stream.order.device) occupy_device(device, last_launch_);
  return cudaSuccess;
}
