// Graph nodes that run their bodies as a kernel decides, and the call that adds any kind of node.
#include "graph_branches.h"
#include "watcher.h"

using namespace gpu2cpu;

namespace {

// A handle is the address of a word, which cudaGraphSetConditional writes.
void* word_of(cudaGraphConditionalHandle handle) { return reinterpret_cast<void*>(handle); }

// Starts each run of the graph that made the handle.
class DefaultTask final : public TaskOf<DefaultTask, cudaGraphNodeTypeEmpty> {
 public:
  DefaultTask(void* word, unsigned value, bool assigns) : word_(word), value_(value), assigns_(assigns) {}
  void run() override {
    if (assigns_) *static_cast<unsigned*>(word_.base()) = value_;
  }

 private:
  HeldMemory word_;
  unsigned value_;
  bool assigns_;
};

class ConditionalTask final : public TaskOf<ConditionalTask, cudaGraphNodeTypeConditional> {
 public:
  explicit ConditionalTask(const cudaConditionalNodeParams& params)
      : word_(word_of(params.handle)), kind_(params.type) {
    for (unsigned i = 0; i < params.size; i++) adopt(new CUgraph_st);
  }
  ConditionalTask(const ConditionalTask& other) : word_(other.word_), kind_(other.kind_) {
    Lock lock(tables);
    for (cudaGraph_t body : other.bodies_) adopt(new CUgraph_st(*body));
  }
  ~ConditionalTask() override {
    for (cudaGraph_t body : bodies_) delete body;
  }

  cudaGraph_t* bodies() { return bodies_.data(); }
  bool is_runnable() const override { return runnable_; }
  // A loop may go on until the host or another stream stops it.
  bool may_block() const override { return bodies_block_ || kind_ == cudaGraphCondTypeWhile; }

  void run() override {
    const unsigned& value = *static_cast<unsigned*>(word_.base());
    if (kind_ == cudaGraphCondTypeWhile)
      while (value && !sticky_error) run_body(0);
    else
      run_body(kind_ == cudaGraphCondTypeIf ? !value : value);
  }

 private:
  // Only copies run, and nobody can change a copy's bodies, so their order is fixed here.
  void adopt(cudaGraph_t body) {
    body->borrowers++;
    bodies_.push_back(body);
    Schedule& schedule = schedules_.emplace_back();
    runnable_ &= body->flatten(schedule);
    for (cudaGraphNode_t node : schedule.nodes) {
      cudaGraphNodeType type = node->task->type();
      runnable_ &= node->task->is_runnable() && type != cudaGraphNodeTypeEventRecord &&
                   type != cudaGraphNodeTypeWaitEvent;
      bodies_block_ |= node->task->may_block();
    }
  }

  void run_body(size_t index) {
    if (index >= schedules_.size()) return;
    const Schedule& schedule = schedules_[index];
    if (bodies_block_) {
      std::vector<Task*> tasks;
      for (cudaGraphNode_t node : schedule.nodes) tasks.push_back(node->task);
      return wait_for_node(start_branches(tasks, schedule.follows, 0));
    }
    for (cudaGraphNode_t node : schedule.nodes)
      if (!sticky_error) node->task->run();
  }

  HeldMemory word_;
  cudaGraphConditionalNodeType kind_;
  std::vector<cudaGraph_t> bodies_;
  std::vector<Schedule> schedules_;
  bool runnable_ = true, bodies_block_ = false;
};

cudaError_t add_conditional(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                            size_t count, cudaConditionalNodeParams& params) {
  Lock lock(tables);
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
  Lock lock(tables);
  REQUIRE(handle && graphs.has(graph) && flags <= cudaGraphCondAssignDefault, cudaErrorInvalidValue);
  void* word = allocate(sizeof(unsigned), cudaMemoryTypeDevice, Origin::kDevice);
  REQUIRE(word, cudaErrorMemoryAllocation);
  graph->add_prelude(DefaultTask(word, default_value, flags));
  release(word, Origin::kDevice);
  // The graph holds the word now, and its kernels still write it.
  if (watcher)
    watcher->allocated(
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
  return note(cudaErrorInvalidValue);
}
