// Executable graphs: a graph's tasks in an order that respects its edges. A launch submits them to one
// stream, unless one of them may block.
#pragma once
#include "core/graphs.h"

struct CUgraphExec_st {
  struct Step {
    uint64_t node_id;
    size_t dependency_count;
    gpu2cpu::Task* task;
    bool enabled;
  };

  CUgraphExec_st() = default;
  CUgraphExec_st(const CUgraphExec_st&) = delete;
  ~CUgraphExec_st();

  // Copies the graph's tasks, and lists the node that each came from. Returns false if the graph cannot run.
  bool load(const CUgraph_st&, gpu2cpu::Nodes& sources);
  // Whether the tasks of `update`, which came from `sources`, can replace these.
  cudaGraphExecUpdateResultInfo compare(const CUgraphExec_st& update, const gpu2cpu::Nodes& sources) const;
  Step* find(cudaGraphNode_t);
  // The stream must exist.
  cudaError_t launch(cudaStream_t) const;

  std::vector<Step> steps;
  std::vector<gpu2cpu::Positions> follows;

 private:
  cudaError_t launch_branches(cudaStream_t) const;
};
