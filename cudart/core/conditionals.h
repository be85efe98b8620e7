// Graph nodes that run their bodies as a kernel decides.
#pragma once
#include "core/graph_branches.h"

namespace gpu2cpu {

// A handle is the address of a word, which cudaGraphSetConditional writes.
inline void* word_of(cudaGraphConditionalHandle handle) { return reinterpret_cast<void*>(handle); }

// Starts each run of the graph that made the handle.
class DefaultTask final : public TaskOf<DefaultTask, cudaGraphNodeTypeEmpty> {
 public:
  DefaultTask(void* word, unsigned value, bool assigns) : word_(word), value_(value), assigns_(assigns) {}
  void run() override {
    if (assigns_) *static_cast<unsigned*>(word_.base()) = value_;
  }

 private:
  PinnedAddress word_;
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
    std::lock_guard lock(table_mutex);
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
    body->references++;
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

  PinnedAddress word_;
  cudaGraphConditionalNodeType kind_;
  std::vector<cudaGraph_t> bodies_;
  std::vector<Schedule> schedules_;
  bool runnable_ = true, bodies_block_ = false;
};

}  // namespace gpu2cpu
