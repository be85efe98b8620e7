// Building and inspecting graphs.
#include "graphs.h"

#include "copies.h"
#include "launch.h"

using namespace gpu2cpu;

namespace gpu2cpu {

Handles<CUgraph_st> graphs;
Handles<CUgraphNode_st> graph_nodes;
CUmemPoolHandle_st graph_pool;

bool contains(const Nodes& nodes, cudaGraphNode_t wanted) {
  for (cudaGraphNode_t node : nodes)
    if (node == wanted) return true;
  return false;
}

cudaError_t reserve_graph_memory(cudaMemAllocNodeParams& params) {
  if (!params.bytesize) return cudaErrorInvalidValue;
  params.dptr = allocate(params.bytesize, cudaMemoryTypeDevice, Origin::kDevice);
  return params.dptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

}  // namespace gpu2cpu

namespace {

uint64_t last_node_id;

void destroy(cudaGraphNode_t node) {
  graph_nodes.remove(node);
  delete node->task;
  delete node;
}

void erase(Nodes& nodes, cudaGraphNode_t unwanted) {
  size_t kept = 0;
  for (cudaGraphNode_t node : nodes)
    if (node != unwanted) nodes[kept++] = node;
  nodes.erase(nodes.begin() + kept, nodes.end());
}

// A depth-first search with its own stack, since a captured stream is one long chain.
bool sort(const Nodes& nodes, Nodes& sorted) {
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
      if (dependency->mark == kOpen) return false;
      if (dependency->mark == kUnseen) stack.push_back(dependency);
    }
  }
  return true;
}

// Answers a query for a list: a null array asks for its length.
cudaError_t list(const Nodes& nodes, cudaGraphNode_t* out, size_t* count) {
  REQUIRE(count, cudaErrorInvalidValue);
  for (size_t i = 0; out && i < *count; i++) out[i] = i < nodes.size() ? nodes[i] : nullptr;
  *count = out ? min(*count, nodes.size()) : nodes.size();
  return cudaSuccess;
}

// The four leading parameters of the calls that add a node.
struct Place {
  cudaGraphNode_t* node;
  cudaGraph_t graph;
  const cudaGraphNode_t* dependencies;
  size_t count;
};

cudaError_t add(Place place, const Task& task) {
  Lock lock(tables);
  REQUIRE(place.node && graphs.has(place.graph) && place.graph->owns(place.dependencies, place.count),
          cudaErrorInvalidValue);
  *place.node = place.graph->add(task, Nodes(place.dependencies, place.dependencies + place.count));
  return cudaSuccess;
}

template <class T, class Params>
cudaError_t add(Place place, const Params* params) {
  T task;
  TRY(task.set(params));
  return add(place, task);
}

template <class T, class Params>
cudaError_t get_params(cudaGraphNode_t node, Params* params) {
  Lock lock(tables);
  REQUIRE(params && graph_nodes.has(node) && node->task->type() == T::kType, cudaErrorInvalidValue);
  static_cast<T*>(node->task)->get(params);
  return cudaSuccess;
}

template <class T, class Params>
cudaError_t set_params(cudaGraphNode_t node, const Params* params) {
  Lock lock(tables);
  REQUIRE(graph_nodes.has(node) && node->task->type() == T::kType, cudaErrorInvalidValue);
  T task;
  TRY(task.set(params));
  Task* old = node->task;  // the new arguments may point into it
  node->task = task.clone();
  delete old;
  return cudaSuccess;
}

}  // namespace

CUgraph_st::CUgraph_st() { graphs.add(this); }

CUgraph_st::CUgraph_st(const CUgraph_st& original) : CUgraph_st() {
  Lock lock(tables);
  for (cudaGraphNode_t prelude : original.preludes) add_prelude(*prelude->task);
  for (cudaGraphNode_t node : original.nodes) {
    node->mark = nodes.size();
    add(*node->task, node->dependencies)->id = node->id;
  }
  for (cudaGraphNode_t node : nodes)
    for (cudaGraphNode_t& dependency : node->dependencies) dependency = nodes[dependency->mark];
}

CUgraph_st::~CUgraph_st() {
  graphs.remove(this);
  for (cudaGraphNode_t node : nodes) destroy(node);
  for (cudaGraphNode_t node : preludes) destroy(node);
}

cudaGraphNode_t CUgraph_st::add(const Task& task, const Nodes& dependencies) {
  nodes.push_back(graph_nodes.add(new CUgraphNode_st{this, ++last_node_id, task.clone(), dependencies}));
  return nodes.back();
}

bool CUgraph_st::owns(const cudaGraphNode_t* some, size_t count) const {
  for (size_t i = 0; i < count; i++)
    if (!some || !graph_nodes.has(some[i]) || some[i]->graph != this) return false;
  return true;
}

void CUgraph_st::add_prelude(const Task& task) {
  preludes.push_back(new CUgraphNode_st{this, 0, task.clone(), {}});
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
  if (!sort(graph.nodes, sorted)) return false;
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
    else if (!append(static_cast<ChildGraphTask*>(node->task)->graph(), schedule, ends[i]))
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

// Locks the tables for the rest of the scope, or leaves the API function if the handle is stale.
#define USE(handles, handle) \
  Lock lock(tables);         \
  REQUIRE(handles.has(handle), cudaErrorInvalidValue)

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  REQUIRE(graph && !flags, cudaErrorInvalidValue);
  *graph = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  USE(graphs, original);
  REQUIRE(clone, cudaErrorInvalidValue);
  *clone = new CUgraph_st(*original);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  USE(graphs, graph);
  REQUIRE(!graph->borrowers, cudaErrorInvalidValue);
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  USE(graphs, graph);
  return list(graph->nodes, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  USE(graphs, graph);
  Nodes roots;
  for (cudaGraphNode_t node : graph->nodes)
    if (node->dependencies.empty()) roots.push_back(node);
  return list(roots, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
  USE(graphs, graph);
  REQUIRE(count && !from == !to, cudaErrorInvalidValue);
  Nodes sources, targets;
  for (cudaGraphNode_t node : graph->nodes) {
    for (cudaGraphNode_t dependency : node->dependencies) {
      sources.push_back(dependency);
      targets.push_back(node);
    }
  }
  size_t room = *count;
  list(sources, from, &room);
  return list(targets, to, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  USE(graphs, graph);
  REQUIRE(graph->owns(from, count) && graph->owns(to, count), cudaErrorInvalidValue);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(from[i] != to[i] && !contains(to[i]->dependencies, from[i]), cudaErrorInvalidValue);
    to[i]->dependencies.push_back(from[i]);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, size_t count) {
  USE(graphs, graph);
  REQUIRE(graph->owns(from, count) && graph->owns(to, count), cudaErrorInvalidValue);
  for (size_t i = 0; i < count; i++) {
    REQUIRE(contains(to[i]->dependencies, from[i]), cudaErrorInvalidValue);
    erase(to[i]->dependencies, from[i]);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  USE(graph_nodes, node);
  REQUIRE(type, cudaErrorInvalidValue);
  *type = node->task->type();
  return cudaSuccess;
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  USE(graph_nodes, node);
  return list(node->dependencies, nodes, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  USE(graph_nodes, node);
  Nodes dependents;
  for (cudaGraphNode_t other : node->graph->nodes)
    if (contains(other->dependencies, node)) dependents.push_back(other);
  return list(dependents, nodes, count);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  USE(graphs, clone);
  REQUIRE(found && graph_nodes.has(original), cudaErrorInvalidValue);
  for (cudaGraphNode_t node : clone->nodes) {
    if (node->id != original->id) continue;
    *found = node;
    return cudaSuccess;
  }
  return note(cudaErrorInvalidValue);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  USE(graph_nodes, node);
  erase(node->graph->nodes, node);
  for (cudaGraphNode_t other : node->graph->nodes) erase(other->dependencies, node);
  destroy(node);
  return cudaSuccess;
}

#define PLACE_PARAMETERS \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count
#define PLACE (Place{node, graph, dependencies, count})

cudaError_t cudaGraphAddEmptyNode(PLACE_PARAMETERS) { return add(PLACE, EmptyTask()); }
cudaError_t cudaGraphAddKernelNode(PLACE_PARAMETERS, const cudaKernelNodeParams* params) {
  return add<KernelTask>(PLACE, params);
}
cudaError_t cudaGraphAddMemcpyNode(PLACE_PARAMETERS, const cudaMemcpy3DParms* params) {
  return add<CopyTask>(PLACE, params);
}
cudaError_t cudaGraphAddMemsetNode(PLACE_PARAMETERS, const cudaMemsetParams* params) {
  return add<FillTask>(PLACE, params);
}
cudaError_t cudaGraphAddHostNode(PLACE_PARAMETERS, const cudaHostNodeParams* params) {
  return add<HostTask>(PLACE, params);
}

cudaError_t cudaGraphAddMemcpyNode1D(PLACE_PARAMETERS, void* dst, const void* src, size_t bytes,
                                     cudaMemcpyKind kind) {
  cudaMemcpy3DParms params = linear_copy(dst, src, bytes, kind);
  return add<CopyTask>(PLACE, &params);
}

cudaError_t cudaGraphAddChildGraphNode(PLACE_PARAMETERS, cudaGraph_t child) {
  USE(graphs, child);
  return add(PLACE, ChildGraphTask(*child));
}

cudaError_t cudaGraphAddEventRecordNode(PLACE_PARAMETERS, cudaEvent_t event) {
  USE(events, event);
  return add(PLACE, RecordTask(event));
}

cudaError_t cudaGraphAddEventWaitNode(PLACE_PARAMETERS, cudaEvent_t event) {
  USE(events, event);
  return add(PLACE, WaitTask(event));
}

cudaError_t cudaGraphAddMemAllocNode(PLACE_PARAMETERS, cudaMemAllocNodeParams* params) {
  REQUIRE(params, cudaErrorInvalidValue);
  TRY(reserve_graph_memory(*params));
  return add(PLACE, AllocateTask(*params));
}

cudaError_t cudaGraphAddMemFreeNode(PLACE_PARAMETERS, void* pointer) {
  REQUIRE(FreeTask::can_free(pointer), cudaErrorInvalidValue);
  return add(PLACE, FreeTask(pointer));
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* params) {
  return get_params<KernelTask>(node, params);
}
cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* params) {
  return set_params<KernelTask>(node, params);
}
cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* params) {
  return get_params<CopyTask>(node, params);
}
cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* params) {
  return set_params<CopyTask>(node, params);
}
cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* params) {
  return get_params<FillTask>(node, params);
}
cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* params) {
  return set_params<FillTask>(node, params);
}
cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* params) {
  return get_params<HostTask>(node, params);
}
cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* params) {
  return set_params<HostTask>(node, params);
}
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return get_params<ChildGraphTask>(node, graph);
}
cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* params) {
  return get_params<AllocateTask>(node, params);
}
cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return get_params<FreeTask>(node, static_cast<void**>(pointer));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* dst, const void* src, size_t bytes,
                                           cudaMemcpyKind kind) {
  cudaMemcpy3DParms params = linear_copy(dst, src, bytes, kind);
  return set_params<CopyTask>(node, &params);
}
