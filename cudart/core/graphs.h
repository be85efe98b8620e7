// Graphs of tasks. They are read and changed with `table_mutex` held.
#pragma once
#include <vector>

#include "core/allocations.h"
#include "core/streams.h"

namespace gpu2cpu {

using Nodes = std::vector<cudaGraphNode_t>;
using Positions = std::vector<size_t>;

// A graph's nodes in an order that respects its edges, with each child graph's in its place.
struct Schedule {
  Nodes nodes;
  std::vector<Positions> follows;  // for each, the earlier ones that it depends on
};

}  // namespace gpu2cpu

struct CUgraphNode_st {
  cudaGraph_t graph;
  uint64_t id;  // a clone's nodes have the ids of their originals
  gpu2cpu::Task* task;
  gpu2cpu::Nodes dependencies;
  int mark = 0;  // for searches
};

struct CUgraph_st {
  CUgraph_st();
  CUgraph_st(const CUgraph_st&);
  ~CUgraph_st();

  // Adds a copy of the task.
  cudaGraphNode_t add(const gpu2cpu::Task&, const gpu2cpu::Nodes& dependencies);
  void remove(cudaGraphNode_t);
  bool owns(const cudaGraphNode_t* some, size_t count) const;
  // Adds a hidden node that runs before all others.
  void add_prelude(const gpu2cpu::Task&);
  // Returns false if there is a cycle.
  bool flatten(gpu2cpu::Schedule&) const;

  gpu2cpu::Nodes nodes, preludes;
  unsigned references = 0;  // the captures and parents that keep the program from destroying it
};

namespace gpu2cpu {

extern Handles<CUgraph_st> graphs;
extern Handles<CUgraphNode_st> graph_nodes;
extern CUmemPoolHandle_st graph_pool;

inline bool contains(const Nodes& nodes, cudaGraphNode_t node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}
inline void erase(Nodes& nodes, cudaGraphNode_t node) {
  nodes.erase(std::remove(nodes.begin(), nodes.end(), node), nodes.end());
}

class EmptyTask final : public TaskOf<EmptyTask, cudaGraphNodeTypeEmpty> {
 public:
  void run() override {}
};

// It never runs: instantiation puts the child's nodes in its place.
class ChildGraphTask final : public TaskOf<ChildGraphTask, cudaGraphNodeTypeGraph> {
 public:
  explicit ChildGraphTask(const CUgraph_st& child) : graph_(child) { graph_.references++; }
  ChildGraphTask(const ChildGraphTask& other) : ChildGraphTask(other.graph_) {}
  const CUgraph_st& graph() const { return graph_; }
  void get(cudaGraph_t* graph) { *graph = &graph_; }
  void run() override {}

 private:
  CUgraph_st graph_;
};

// Keeps an allocation's address from being reused.
class PinnedAddress {
 public:
  explicit PinnedAddress(void* base) : base_(base) { pin(base_); }
  PinnedAddress(const PinnedAddress& other) : PinnedAddress(other.base_) {}
  ~PinnedAddress() { unpin(base_); }
  void* base() const { return base_; }

 private:
  void* base_;
};

// Chooses the address of a graph's allocation, for the AllocateTask that is made next.
cudaError_t reserve_graph_memory(cudaMemAllocNodeParams&);

class AllocateTask final : public TaskOf<AllocateTask, cudaGraphNodeTypeMemAlloc> {
 public:
  explicit AllocateTask(const cudaMemAllocNodeParams& params) : params_(params), memory_(params.dptr) {
    params_.accessDescs = nullptr;
    params_.accessDescCount = 0;
    release(params.dptr, Origin::kDevice);
  }
  void get(cudaMemAllocNodeParams* params) const { *params = params_; }
  void run() override { make_live(memory_.base(), &graph_pool); }

 private:
  cudaMemAllocNodeParams params_;
  PinnedAddress memory_;
};

class FreeTask final : public TaskOf<FreeTask, cudaGraphNodeTypeMemFree> {
 public:
  static bool can_free(void* base) {
    Allocation allocation;
    return find_allocation(base, allocation) && allocation.base == base &&
           allocation.origin == Origin::kDevice;
  }
  explicit FreeTask(void* base) : memory_(base) {}
  void get(void** base) const { *base = memory_.base(); }
  void run() override { release(memory_.base(), Origin::kDevice); }

 private:
  PinnedAddress memory_;
};

}  // namespace gpu2cpu
