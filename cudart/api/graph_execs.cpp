// Instantiating, updating and launching graphs.
#include "api/copies.h"
#include "core/graph_exec.h"
#include "exec/launch.h"

using namespace gpu2cpu;

namespace {

Handles<CUgraphExec_st> execs;

#define FIND_STEP(exec, node)                                                \
  std::lock_guard lock(table_mutex);                                         \
  CUgraphExec_st::Step* step = execs.has(exec) ? exec->find(node) : nullptr; \
  REQUIRE(step, cudaErrorInvalidValue)

template <class T, class Params>
cudaError_t set_params(cudaGraphExec_t exec, cudaGraphNode_t node, const Params* params) {
  FIND_STEP(exec, node);
  REQUIRE(step->task->type() == T::kType, cudaErrorInvalidValue);
  T task;
  TRY(task.set(params));
  delete step->task;
  step->task = task.clone();
  return cudaSuccess;
}

}  // namespace

// The flags need no action: a graph's allocation is simply live again when its node runs.
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* result, cudaGraph_t graph,
                                          unsigned long long flags) {
  std::lock_guard lock(table_mutex);
  constexpr unsigned long long kKnown = cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                        cudaGraphInstantiateFlagUpload |
                                        cudaGraphInstantiateFlagUseNodePriority;
  REQUIRE(result && graphs.has(graph) && !(flags & ~kKnown), cudaErrorInvalidValue);
  auto* exec = new CUgraphExec_st;
  Nodes sources;
  if (!exec->load(*graph, sources)) {
    delete exec;
    return record_error(cudaErrorInvalidValue);
  }
  *result = execs.add(exec);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(exec, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
  REQUIRE(execs.has(exec), cudaErrorInvalidValue);
  REQUIRE(find_stream(stream), cudaErrorInvalidResourceHandle);
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  TRY(cudaGraphUpload(exec, stream));
  return record_error(exec->launch(stream));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  REQUIRE(execs.remove(exec), cudaErrorInvalidValue);
  delete exec;
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  std::lock_guard lock(table_mutex);
  CUgraphExec_st update;
  Nodes sources;
  REQUIRE(info && execs.has(exec) && graphs.has(graph) && update.load(*graph, sources),
          cudaErrorInvalidValue);
  *info = exec->compare(update, sources);
  REQUIRE(info->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
  for (size_t i = 0; i < update.steps.size(); i++) std::swap(exec->steps[i].task, update.steps[i].task);
  return cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* params) {
  return set_params<KernelTask>(exec, node, params);
}
cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* params) {
  return set_params<CopyTask>(exec, node, params);
}
cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                             const cudaMemsetParams* params) {
  return set_params<FillTask>(exec, node, params);
}
cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* params) {
  return set_params<HostTask>(exec, node, params);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec, cudaGraphNode_t node, void* dst,
                                               const void* src, size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpy3DParms params = linear_copy(dst, src, bytes, kind);
  return set_params<CopyTask>(exec, node, &params);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* enabled) {
  FIND_STEP(exec, node);
  REQUIRE(enabled, cudaErrorInvalidValue);
  *enabled = step->enabled;
  return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
  FIND_STEP(exec, node);
  REQUIRE(step->task->type() <= cudaGraphNodeTypeMemset, cudaErrorInvalidValue);
  step->enabled = enabled;
  return cudaSuccess;
}
