// Copies and fills as work for streams and graphs.
#pragma once
#include "core/queue.h"

namespace gpu2cpu {

// Rows and slices of memory.
struct PitchedMemory {
  char* start;
  size_t pitch, slice_pitch;
};

class CopyTask final : public TaskOf<CopyTask, cudaGraphNodeTypeMemcpy> {
 public:
  cudaError_t set(const cudaMemcpy3DParms*);
  void get(cudaMemcpy3DParms* params) const { *params = params_; }
  void hold_caller(bool until_done) { synchronous_ = until_done; }
  bool is_linear() const { return bytes_.width && bytes_.height == 1 && bytes_.depth == 1; }
  // Whether both sides are memory of that type. Pageable memory counts as the host's.
  bool is_within(cudaMemoryType) const;
  // The devices that own the destination and the source, or -1 for memory that the host can use.
  std::pair<int, int> devices() const;
  bool can_replace(const Task& old) const override;

  void run() override;
  bool blocks_caller() const override;

 private:
  cudaMemcpy3DParms params_;
  PitchedMemory to_, from_;
  cudaExtent bytes_;
  bool synchronous_ = false;
};

class FillTask final : public TaskOf<FillTask, cudaGraphNodeTypeMemset> {
 public:
  cudaError_t set(const cudaMemsetParams*, size_t depth = 1, size_t slice_pitch = 0);
  void get(cudaMemsetParams* params) const { *params = params_; }
  bool can_replace(const Task& old) const override;
  void run() override;

 private:
  cudaMemsetParams params_;
  PitchedMemory to_;
  cudaExtent bytes_;
};

}  // namespace gpu2cpu
