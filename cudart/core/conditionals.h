// Graph nodes that run their bodies as a kernel decides.
#pragma once
#include "core/graph_memory.h"
#include "core/graphs.h"

namespace gpu2cpu {

// A handle is the address of a word, which cudaGraphSetConditional writes.
inline void* word_of(cudaGraphConditionalHandle handle) { return reinterpret_cast<void*>(handle); }

// Starts each run of the graph that made the handle.
class DefaultTask final : public TaskOf<DefaultTask, cudaGraphNodeTypeEmpty> {
 public:
  DefaultTask(void* word, unsigned value, bool assigns) : word_(word), value_(value), assigns_(assigns) {}
  void* word() const { return word_.base(); }
  void run() override {
    if (assigns_) *static_cast<unsigned*>(word()) = value_;
  }

 private:
  PinnedAddress word_;
  unsigned value_;
  bool assigns_;
};

class ConditionalTask final : public TaskOf<ConditionalTask, cudaGraphNodeTypeConditional> {
 public:
  ConditionalTask(const cudaConditionalNodeParams&, int device);
  ConditionalTask(const ConditionalTask&);
  ~ConditionalTask() override;

  void* word() const { return word_.base(); }
  int kernel_device() const override { return device_; }
  cudaGraph_t* bodies() { return bodies_.data(); }
  std::vector<cudaGraph_t> subgraphs() const override { return bodies_; }
  bool can_replace(const Task& old) const override;
  bool may_block() const override;
  void run() override;

 private:
  void adopt(cudaGraph_t body);
  bool bodies_may_block() const;

  PinnedAddress word_;
  cudaGraphConditionalNodeType kind_;
  int device_;
  std::vector<cudaGraph_t> bodies_;
};

// Each handle in a graph may serve one node at most, below the graph that made it, and a body may hold only
// some types of node. Returns a node that breaks those rules, or null.
cudaGraphNode_t find_conditional_flaw(const CUgraph_st&);

}  // namespace gpu2cpu
