// Conditional nodes, and the call that adds any kind of node.
#include "core/conditionals.h"

#include "api/api.h"
#include "core/observer.h"

using namespace gpu2cpu;

namespace {

cudaError_t add_conditional(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                            size_t count, cudaConditionalNodeParams& params) {
  std::lock_guard lock(table_mutex);
  REQUIRE(node && graphs.has(graph) && graph->owns(dependencies, count), cudaErrorInvalidValue);
  unsigned most = params.type == cudaGraphCondTypeWhile ? 1
                  : params.type == cudaGraphCondTypeIf  ? 2
                                                        : 1 << 16;
  REQUIRE(params.size >= 1 && params.size <= most && FreeTask::can_free(word_of(params.handle)),
          cudaErrorInvalidValue);
  *node = graph->add(ConditionalTask(params), Nodes(dependencies, dependencies + count));
  params.phGraph_out = static_cast<ConditionalTask*>((*node)->task)->bodies();
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned default_value, unsigned flags) {
  std::lock_guard lock(table_mutex);
  REQUIRE(handle && graphs.has(graph) && flags <= cudaGraphCondAssignDefault, cudaErrorInvalidValue);
  void* word = allocate(sizeof(unsigned), cudaMemoryTypeDevice, Origin::kDevice);
  REQUIRE(word, cudaErrorMemoryAllocation);
  graph->add_prelude(DefaultTask(word, default_value, flags));
  release(word, Origin::kDevice);
  // The graph holds the word now, and its kernels still write it.
  if (observer())
    observer()->allocated(
        {static_cast<char*>(word), sizeof(unsigned), cudaMemoryTypeDevice, Origin::kVariable, 0, nullptr});
  *handle = reinterpret_cast<uintptr_t>(word);
  return cudaSuccess;
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             size_t count, cudaGraphNodeParams* params) {
  REQUIRE(params, cudaErrorInvalidValue);
  switch (params->type) {
    case cudaGraphNodeTypeKernel:
      return cudaGraphAddKernelNode(node, graph, after, count, &params->kernel);
    case cudaGraphNodeTypeMemcpy:
      return cudaGraphAddMemcpyNode(node, graph, after, count, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return cudaGraphAddMemsetNode(node, graph, after, count, &params->memset);
    case cudaGraphNodeTypeHost:
      return cudaGraphAddHostNode(node, graph, after, count, &params->host);
    case cudaGraphNodeTypeGraph:
      return cudaGraphAddChildGraphNode(node, graph, after, count, params->graph.graph);
    case cudaGraphNodeTypeEmpty:
      return cudaGraphAddEmptyNode(node, graph, after, count);
    case cudaGraphNodeTypeWaitEvent:
      return cudaGraphAddEventWaitNode(node, graph, after, count, params->eventWait.event);
    case cudaGraphNodeTypeEventRecord:
      return cudaGraphAddEventRecordNode(node, graph, after, count, params->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc:
      return cudaGraphAddMemAllocNode(node, graph, after, count, &params->alloc);
    case cudaGraphNodeTypeMemFree:
      return cudaGraphAddMemFreeNode(node, graph, after, count, params->free.dptr);
    case cudaGraphNodeTypeConditional:
      return add_conditional(node, graph, after, count, params->conditional);
  }
  return record_error(cudaErrorInvalidValue);
}
