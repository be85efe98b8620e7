// Graphs and their edges.
#include "api/graph_nodes.h"

using namespace gpu2cpu;

namespace {

// Answers a query for a list: a null array asks for its length.
cudaError_t list(const Nodes& nodes, cudaGraphNode_t* out, size_t* count) {
  REQUIRE(count, cudaErrorInvalidValue);
  for (size_t i = 0; out && i < *count; i++) out[i] = i < nodes.size() ? nodes[i] : nullptr;
  *count = out ? std::min(*count, nodes.size()) : nodes.size();
  return cudaSuccess;
}

// The same for the nodes at the ends of edges, which are all ordinary.
cudaError_t list(const Nodes& nodes, cudaGraphNode_t* out, cudaGraphEdgeData* edges, size_t* count) {
  REQUIRE(count && (out || !edges), cudaErrorInvalidValue);
  if (edges) std::fill_n(edges, *count, cudaGraphEdgeData{});
  return list(nodes, out, count);
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  USE_DEVICE();
  REQUIRE(graph && !flags, cudaErrorInvalidValue);
  *graph = new CUgraph_st;
  return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  USE(graphs, original);
  REQUIRE(clone, cudaErrorInvalidValue);
  REQUIRE(!original->is_unique(), cudaErrorNotSupported);
  *clone = new CUgraph_st(*original);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  USE(graphs, graph);
  REQUIRE(!graph->has_parent && !graph->captures, cudaErrorInvalidValue);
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

cudaError_t cudaGraphGetEdges_v2(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                 cudaGraphEdgeData* edges, size_t* count) {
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
  return list(targets, to, edges, count);
}

cudaError_t cudaGraphAddDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                        size_t count) {
  USE(graphs, graph);
  REQUIRE(graph->owns(from, count) && graph->owns(to, count), cudaErrorInvalidValue);
  TRY(check_edge_data(edges, count));
  for (size_t i = 0; i < count; i++) {
    REQUIRE(from[i] != to[i] && !contains(to[i]->dependencies, from[i]), cudaErrorInvalidValue);
    to[i]->dependencies.push_back(from[i]);
  }
  return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies_v2(cudaGraph_t graph, const cudaGraphNode_t* from,
                                           const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                           size_t count) {
  USE(graphs, graph);
  REQUIRE(graph->owns(from, count) && graph->owns(to, count), cudaErrorInvalidValue);
  TRY(check_edge_data(edges, count));
  REQUIRE(!count || !graph->has_memory_nodes, cudaErrorNotSupported);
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

cudaError_t cudaGraphNodeGetDependencies_v2(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                            cudaGraphEdgeData* edges, size_t* count) {
  USE(graph_nodes, node);
  return list(node->dependencies, nodes, edges, count);
}

cudaError_t cudaGraphNodeGetDependentNodes_v2(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                              cudaGraphEdgeData* edges, size_t* count) {
  USE(graph_nodes, node);
  Nodes dependents;
  for (cudaGraphNode_t other : node->graph->nodes)
    if (contains(other->dependencies, node)) dependents.push_back(other);
  return list(dependents, nodes, edges, count);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original, cudaGraph_t clone) {
  USE(graphs, clone);
  REQUIRE(found && graph_nodes.has(original), cudaErrorInvalidValue);
  for (cudaGraphNode_t node : clone->nodes) {
    if (node->original != original->id) continue;
    *found = node;
    return cudaSuccess;
  }
  return record_error(cudaErrorInvalidValue);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  USE(graph_nodes, node);
  REQUIRE(!node->graph->has_memory_nodes && !node->graph->captures, cudaErrorNotSupported);
  for (cudaGraph_t subgraph : node->task->subgraphs()) REQUIRE(!subgraph->captures, cudaErrorInvalidValue);
  node->graph->remove(node);
  return cudaSuccess;
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
  return cudaGraphGetEdges_v2(graph, from, to, nullptr, count);
}
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  return cudaGraphAddDependencies_v2(graph, from, to, nullptr, count);
}
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, size_t count) {
  return cudaGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return cudaGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, size_t* count) {
  return cudaGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}
