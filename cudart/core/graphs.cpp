#include "core/graphs.h"

#include "core/graph_memory.h"

namespace gpu2cpu {

Handles<CUgraph_st> graphs;
Handles<CUgraphNode_st> graph_nodes;

}  // namespace gpu2cpu

using namespace gpu2cpu;

namespace {

std::atomic<uint64_t> last_graph_id;  // of graphs and nodes

void destroy(cudaGraphNode_t node) {
  graph_nodes.remove(node);
  delete node->task;
  delete node;
}

// A depth-first search with its own stack, since a captured stream is one long chain. Returns a node on a
// cycle, or null.
cudaGraphNode_t sort_topologically(const Nodes& nodes, Nodes& sorted) {
  enum { kUnseen, kOpen, kSorted };
  for (cudaGraphNode_t node : nodes) node->mark = kUnseen;
  Nodes stack(nodes.rbegin(), nodes.rend());
  while (!stack.empty()) {
    cudaGraphNode_t node = stack.back();
    if (node->mark != kUnseen) {
      if (node->mark == kOpen) sorted.push_back(node);
      node->mark = kSorted;
      stack.pop_back();
      continue;
    }
    node->mark = kOpen;
    for (cudaGraphNode_t dependency : node->dependencies) {
      if (dependency->mark == kOpen) return dependency;
      if (dependency->mark == kUnseen) stack.push_back(dependency);
    }
  }
  return nullptr;
}

}  // namespace

CUgraph_st::CUgraph_st() : id(++last_graph_id) { graphs.add(this); }

CUgraph_st::CUgraph_st(const CUgraph_st& original) : CUgraph_st() {
  std::lock_guard lock(table_mutex);
  user_objects.add(original.user_objects);
  for (cudaGraphNode_t prelude : original.preludes) add_prelude(*prelude->task);
  for (cudaGraphNode_t node : original.nodes) {
    node->mark = nodes.size();
    cudaGraphNode_t copy = add(node->task->clone(), node->dependencies);
    copy->original = node->id;
    copy->enabled = node->enabled;
  }
  for (cudaGraphNode_t node : nodes)
    for (cudaGraphNode_t& dependency : node->dependencies) dependency = nodes[dependency->mark];
}

CUgraph_st::~CUgraph_st() {
  graphs.remove(this);
  for (cudaGraphNode_t node : nodes) destroy(node);
  for (cudaGraphNode_t node : preludes) destroy(node);
}

cudaGraphNode_t CUgraph_st::add(Task* task, const Nodes& dependencies) {
  cudaGraphNode_t node = graph_nodes.add(new CUgraphNode_st{this, ++last_graph_id, task, dependencies});
  if (auto* free = task_as<FreeTask>(node)) freed.insert(free->base());
  if (auto* allocate = task_as<AllocateTask>(node)) allocated.insert(allocate->base());
  has_memory_nodes |= !freed.empty() || !allocated.empty();
  for (cudaGraph_t subgraph : task->subgraphs()) has_memory_nodes |= subgraph->has_memory_nodes;
  return nodes.emplace_back(node);
}

void CUgraph_st::remove(cudaGraphNode_t node) {
  erase(nodes, node);
  for (cudaGraphNode_t other : nodes) erase(other->dependencies, node);
  destroy(node);
}

bool CUgraph_st::owns(const cudaGraphNode_t* some, size_t count) const {
  for (size_t i = 0; i < count; i++)
    if (!some || !graph_nodes.has(some[i]) || some[i]->graph != this) return false;
  return true;
}

void CUgraph_st::add_prelude(const Task& task) {
  preludes.push_back(new CUgraphNode_st{this, 0, task.clone(), {}});
}

bool CUgraph_st::may_block() const {
  return std::any_of(nodes.begin(), nodes.end(),
                     [](cudaGraphNode_t node) { return node->enabled && node->task->may_block(); });
}

bool CUgraph_st::has_conditionals() const {
  return std::any_of(nodes.begin(), nodes.end(),
                     [](cudaGraphNode_t node) { return node->task->type() == cudaGraphNodeTypeConditional; });
}

// Appends a graph whose roots follow `last`, and replaces that with its leaves.
static bool append(const CUgraph_st& graph, Schedule& schedule, Positions& last) {
  auto add = [&](cudaGraphNode_t node, Positions& before) {
    schedule.nodes.push_back(node);
    schedule.follows.push_back(before);
    before = {schedule.nodes.size() - 1};
  };
  for (cudaGraphNode_t prelude : graph.preludes) add(prelude, last);
  Nodes sorted;
  schedule.in_cycle = sort_topologically(graph.nodes, sorted);
  if (schedule.in_cycle) return false;
  std::vector<Positions> ends(sorted.size());
  std::vector<char> followed(sorted.size());
  for (size_t i = 0; i < sorted.size(); i++) {
    cudaGraphNode_t node = sorted[i];
    node->mark = i;
    if (node->dependencies.empty()) ends[i] = last;
    for (cudaGraphNode_t dependency : node->dependencies) {
      followed[dependency->mark] = true;
      for (size_t end : ends[dependency->mark]) ends[i].push_back(end);
    }
    if (node->task->type() != cudaGraphNodeTypeGraph)
      add(node, ends[i]);
    else if (!append(*node->task->subgraphs()[0], schedule, ends[i]))
      return false;
  }
  if (!sorted.empty()) last.clear();
  for (size_t i = 0; i < sorted.size(); i++)
    if (!followed[i]) last.insert(last.end(), ends[i].begin(), ends[i].end());
  return true;
}

bool CUgraph_st::flatten(Schedule& schedule) const {
  Positions last;
  return append(*this, schedule, last);
}
