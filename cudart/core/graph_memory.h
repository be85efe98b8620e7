// The nodes that allocate and free memory.
#pragma once
#include "core/allocations.h"
#include "core/queue.h"

namespace gpu2cpu {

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

class AllocateTask final : public TaskOf<AllocateTask, cudaGraphNodeTypeMemAlloc> {
 public:
  // Takes over the pin that `reserve` put on params.dptr.
  explicit AllocateTask(const cudaMemAllocNodeParams& params)
      : params_(params),
        access_(params.accessDescs, params.accessDescs + params.accessDescCount),
        memory_(params.dptr) {
    unpin(params.dptr);
  }
  void* base() const { return memory_.base(); }
  void get(cudaMemAllocNodeParams* params) const {
    *params = params_;
    params->accessDescs = access_.data();
  }
  void run() override { make_live(base()); }

 private:
  cudaMemAllocNodeParams params_;
  std::vector<cudaMemAccessDesc> access_;
  PinnedAddress memory_;
};

// Also what cudaFreeAsync submits to a stream.
class FreeTask final : public TaskOf<FreeTask, cudaGraphNodeTypeMemFree> {
 public:
  explicit FreeTask(void* base) : memory_(base) {}
  void* base() const { return memory_.base(); }
  void get(void** pointer) const { *pointer = base(); }
  void run() override { release(base(), Origin::kDevice); }

 private:
  PinnedAddress memory_;
};

}  // namespace gpu2cpu
