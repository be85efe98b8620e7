// Executable graphs: a graph's tasks in an order that respects its edges. A launch submits them to one
// stream, unless one of them may block.
#include "copies.h"
#include "graph_branches.h"
#include "launch.h"
#include "modules.h"

using namespace gpu2cpu;

struct CUgraphExec_st {
  struct Step {
    uint64_t node_id;
    size_t dependency_count;
    Task* task;
    bool enabled;
  };

  CUgraphExec_st() = default;
  CUgraphExec_st(const CUgraphExec_st&) = delete;
  ~CUgraphExec_st() {
    for (Step& step : steps) delete step.task;
  }

  // Copies the graph's tasks, and lists the node that each came from. Returns false if the graph cannot run.
  bool load(const CUgraph_st& graph, Nodes& sources) {
    Schedule schedule;
    if (!graph.flatten(schedule)) return false;
    sources.swap(schedule.nodes);
    follows.swap(schedule.follows);
    for (cudaGraphNode_t node : sources) {
      steps.push_back({node->id, node->dependencies.size(), node->task->clone(), true});
      if (!steps.back().task->is_runnable()) return false;
    }
    return true;
  }

  Step* find(cudaGraphNode_t node) {
    if (!graph_nodes.has(node)) return nullptr;
    for (Step& step : steps)
      if (step.node_id == node->id) return &step;
    return nullptr;
  }

  bool may_block() const {
    for (const Step& step : steps)
      if (step.enabled && step.task->may_block()) return true;
    return false;
  }

  std::vector<Step> steps;
  std::vector<Positions> follows;
};

namespace {

Handles<CUgraphExec_st> execs;

#define FIND_STEP(exec, node)                                                \
  Lock lock(tables);                                                         \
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

cudaGraphExecUpdateResultInfo compare(const CUgraphExec_st& old, const CUgraphExec_st& update,
                                      const Nodes& sources) {
  if (old.steps.size() != update.steps.size())
    return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (size_t i = 0; i < old.steps.size(); i++) {
    if (old.steps[i].dependency_count != update.steps[i].dependency_count)
      return {cudaGraphExecUpdateErrorTopologyChanged, sources[i], nullptr};
    if (old.steps[i].task->type() != update.steps[i].task->type())
      return {cudaGraphExecUpdateErrorNodeTypeChanged, sources[i], nullptr};
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

bool is_capturing(cudaStream_t stream) {
  Lock lock(tables);
  return find_stream(stream)->capture.active();
}

cudaError_t launch_branches(const CUgraphExec_st& exec, cudaStream_t stream) {
  std::vector<Task*> tasks;
  for (const CUgraphExec_st::Step& step : exec.steps) tasks.push_back(step.enabled ? step.task : nullptr);
  Ticket ticket = 0;
  LinkTask fork(0, ticket);
  TRY(submit(stream, fork));
  LinkTask join(start_branches(tasks, exec.follows, ticket), ticket);
  return submit(stream, join);
}

}  // namespace

// The flags need no action: a graph's allocation is simply live again when its node runs.
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* result, cudaGraph_t graph,
                                          unsigned long long flags) {
  Lock lock(tables);
  constexpr unsigned long long kKnown = cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                        cudaGraphInstantiateFlagUpload |
                                        cudaGraphInstantiateFlagUseNodePriority;
  REQUIRE(result && graphs.has(graph) && !(flags & ~kKnown), cudaErrorInvalidValue);
  auto* exec = new CUgraphExec_st;
  Nodes sources;
  if (!exec->load(*graph, sources)) {
    delete exec;
    return note(cudaErrorInvalidValue);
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
  TRY(sticky_error);
  if (auto refresh = refresh_texture_references.load()) TRY(refresh());
  if (exec->may_block() && !is_capturing(stream)) return launch_branches(*exec, stream);
  for (CUgraphExec_st::Step& step : exec->steps)
    if (step.enabled) TRY(submit(stream, *step.task));
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
  REQUIRE(execs.remove(exec), cudaErrorInvalidValue);
  delete exec;
  return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  Lock lock(tables);
  CUgraphExec_st update;
  Nodes sources;
  REQUIRE(info && execs.has(exec) && graphs.has(graph) && update.load(*graph, sources),
          cudaErrorInvalidValue);
  *info = compare(*exec, update, sources);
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
