// Executable graphs: a copy of a graph, and its nodes in an order that respects its edges. A launch submits
// them to one stream, unless one of them may block.
#pragma once
#include <memory>

#include "core/graphs.h"

namespace gpu2cpu {
// Returns a node that keeps the graph from running, or null.
cudaGraphNode_t find_flaw(const CUgraph_st&);
}  // namespace gpu2cpu

struct CUgraphExec_st {
  explicit CUgraphExec_st(unsigned long long flags) : flags(flags) {}

  // The graph has no flaw.
  void load(const CUgraph_st&);
  // These return a reason or false, and change nothing, if the graph cannot run or does not match.
  cudaGraphExecUpdateResultInfo update(const CUgraph_st&);
  bool update_child(cudaGraphNode_t own, const CUgraph_st& child);

  // Returns the copy of a node of the graph that was instantiated, or null.
  cudaGraphNode_t find(cudaGraphNode_t original) const;
  // There is nothing to upload, but the stream still follows the last launch.
  cudaError_t upload(CUstream_st&);
  cudaError_t launch(CUstream_st&);

  const unsigned long long flags;
  uint64_t source = 0;  // the id of the graph that it was last made from

 private:
  void prepare();
  bool memory_allows_launch() const;

  std::unique_ptr<CUgraph_st> graph_;
  gpu2cpu::Schedule schedule_;
  std::map<uint64_t, cudaGraphNode_t> by_original_;
  std::set<const void*> allocated_, freed_;
  std::set<int> devices_;                          // of its kernels
  std::unique_ptr<gpu2cpu::UserObjects> objects_;  // with those of its child graphs
  gpu2cpu::Ticket last_launch_ = 0;
};
