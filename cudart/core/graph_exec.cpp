#include "core/graph_exec.h"

#include "core/graph_branches.h"
#include "core/textures.h"

using namespace gpu2cpu;

CUgraphExec_st::~CUgraphExec_st() {
  for (Step& step : steps) delete step.task;
}

bool CUgraphExec_st::load(const CUgraph_st& graph, Nodes& sources) {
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

CUgraphExec_st::Step* CUgraphExec_st::find(cudaGraphNode_t node) {
  if (!graph_nodes.has(node)) return nullptr;
  for (Step& step : steps)
    if (step.node_id == node->id) return &step;
  return nullptr;
}

cudaGraphExecUpdateResultInfo CUgraphExec_st::compare(const CUgraphExec_st& update,
                                                      const Nodes& sources) const {
  if (steps.size() != update.steps.size()) return {cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
  for (size_t i = 0; i < steps.size(); i++) {
    if (steps[i].dependency_count != update.steps[i].dependency_count)
      return {cudaGraphExecUpdateErrorTopologyChanged, sources[i], nullptr};
    if (steps[i].task->type() != update.steps[i].task->type())
      return {cudaGraphExecUpdateErrorNodeTypeChanged, sources[i], nullptr};
  }
  return {cudaGraphExecUpdateSuccess, nullptr, nullptr};
}

cudaError_t CUgraphExec_st::launch(cudaStream_t stream) const {
  if (cudaError_t error = sticky_error) return error;
  if (cudaError_t error = refresh_texture_references()) return error;
  auto may_block = [](const Step& step) { return step.enabled && step.task->may_block(); };
  if (std::any_of(steps.begin(), steps.end(), may_block) && !find_stream(stream)->capture.active())
    return launch_branches(stream);
  for (const Step& step : steps) {
    if (!step.enabled) continue;
    if (cudaError_t error = submit(stream, *step.task)) return error;
  }
  return cudaSuccess;
}

cudaError_t CUgraphExec_st::launch_branches(cudaStream_t stream) const {
  std::vector<Task*> tasks;
  for (const Step& step : steps) tasks.push_back(step.enabled ? step.task : nullptr);
  Ticket ticket = 0;
  LinkTask fork(0, ticket);
  if (cudaError_t error = submit(stream, fork)) return error;
  LinkTask join(start_branches(tasks, follows, ticket), ticket);
  return submit(stream, join);
}
