#include "core/conditionals.h"

#include "core/graph_branches.h"

namespace gpu2cpu {

ConditionalTask::ConditionalTask(const cudaConditionalNodeParams& params, int device)
    : word_(word_of(params.handle)), kind_(params.type), device_(device) {
  for (unsigned i = 0; i < params.size; i++) adopt(new CUgraph_st);
}

ConditionalTask::ConditionalTask(const ConditionalTask& other)
    : word_(other.word_), kind_(other.kind_), device_(other.device_) {
  for (cudaGraph_t body : other.bodies_) adopt(new CUgraph_st(*body));
}

ConditionalTask::~ConditionalTask() {
  for (cudaGraph_t body : bodies_) delete body;
}

void ConditionalTask::adopt(cudaGraph_t body) {
  body->has_parent = true;
  bodies_.push_back(body);
}

bool ConditionalTask::can_replace(const Task& task) const {
  auto& old = static_cast<const ConditionalTask&>(task);
  return kind_ == old.kind_ && device_ == old.device_ && bodies_.size() == old.bodies_.size();
}

bool ConditionalTask::bodies_may_block() const {
  return std::any_of(bodies_.begin(), bodies_.end(), [](cudaGraph_t body) { return body->may_block(); });
}

// A loop may go on until the host or another stream stops it.
bool ConditionalTask::may_block() const { return kind_ == cudaGraphCondTypeWhile || bodies_may_block(); }

void ConditionalTask::run() {
  const unsigned& value = *static_cast<unsigned*>(word());
  size_t index = kind_ == cudaGraphCondTypeSwitch ? value : !value;
  if (index >= bodies_.size()) return;
  Schedule body;
  bodies_[index]->flatten(body);
  bool blocks = bodies_[index]->may_block();
  do {
    if (blocks) {
      wait_for_node(start_branches(body, device_, 0));
      continue;
    }
    for (cudaGraphNode_t node : body.nodes)
      if (node->enabled && !sticky_error(device_)) node->task->run();
  } while (kind_ == cudaGraphCondTypeWhile && value && !sticky_error(device_));
}

namespace {

bool may_be_in_body(const Task& task, const ConditionalTask& owner) {
  cudaGraphNodeType type = task.type();
  if (type == cudaGraphNodeTypeKernel) return task.kernel_device() == owner.kernel_device();
  return type <= cudaGraphNodeTypeMemset || type == cudaGraphNodeTypeGraph ||
         type == cudaGraphNodeTypeEmpty || type == cudaGraphNodeTypeConditional;
}

// `owner` is the innermost conditional node that holds the graph, if any.
cudaGraphNode_t find_flaw_below(const CUgraph_st& graph, const ConditionalTask* owner,
                                std::set<const void*>& unused_handles) {
  if (Schedule schedule; owner && !graph.flatten(schedule)) return schedule.in_cycle;
  for (cudaGraphNode_t prelude : graph.preludes)
    unused_handles.insert(static_cast<DefaultTask*>(prelude->task)->word());
  for (cudaGraphNode_t node : graph.nodes) {
    if (owner && !may_be_in_body(*node->task, *owner)) return node;
    const auto* conditional = task_as<ConditionalTask>(node);
    if (conditional && !unused_handles.erase(conditional->word())) return node;
    for (cudaGraph_t subgraph : node->task->subgraphs())
      if (cudaGraphNode_t flaw =
              find_flaw_below(*subgraph, conditional ? conditional : owner, unused_handles))
        return flaw;
  }
  return nullptr;
}

}  // namespace

cudaGraphNode_t find_conditional_flaw(const CUgraph_st& graph) {
  std::set<const void*> unused_handles;
  return find_flaw_below(graph, nullptr, unused_handles);
}

}  // namespace gpu2cpu
