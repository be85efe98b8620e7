// Building and inspecting graphs.
#include "core/graphs.h"

#include "api/copies.h"
#include "exec/launch.h"

using namespace gpu2cpu;

namespace {

// Answers a query for a list: a null array asks for its length.
cudaError_t list(const Nodes& nodes, cudaGraphNode_t* out, size_t* count) {
  REQUIRE(count, cudaErrorInvalidValue);
  for (size_t i = 0; out && i < *count; i++) out[i] = i < nodes.size() ? nodes[i] : nullptr;
  *count = out ? std::min(*count, nodes.size()) : nodes.size();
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
  std::lock_guard lock(table_mutex);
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
  std::lock_guard lock(table_mutex);
  REQUIRE(params && graph_nodes.has(node) && node->task->type() == T::kType, cudaErrorInvalidValue);
  static_cast<T*>(node->task)->get(params);
  return cudaSuccess;
}

template <class T, class Params>
cudaError_t set_params(cudaGraphNode_t node, const Params* params) {
  std::lock_guard lock(table_mutex);
  REQUIRE(graph_nodes.has(node) && node->task->type() == T::kType, cudaErrorInvalidValue);
  T task;
  TRY(task.set(params));
  Task* old = node->task;  // the new arguments may point into it
  node->task = task.clone();
  delete old;
  return cudaSuccess;
}

}  // namespace

// Locks the tables for the rest of the scope, or leaves the API function if the handle is stale.
#define USE(handles, handle)         \
  std::lock_guard lock(table_mutex); \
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
  REQUIRE(!graph->references, cudaErrorInvalidValue);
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
  return record_error(cudaErrorInvalidValue);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  USE(graph_nodes, node);
  node->graph->remove(node);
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
