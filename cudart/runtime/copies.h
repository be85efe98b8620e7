// Copies and fills as work for streams and graphs.
#pragma once
#include "queue.h"

namespace gpu2cpu {

// Rows and slices of memory.
struct Box {
  char* start;
  size_t pitch, slice_pitch;
};

class CopyTask final : public TaskOf<CopyTask, cudaGraphNodeTypeMemcpy> {
 public:
  cudaError_t set(const cudaMemcpy3DParms*);
  void get(cudaMemcpy3DParms* params) const { *params = params_; }
  void make_synchronous() { synchronous_ = true; }

  void run() override;
  bool holds_caller() const override;

 private:
  cudaMemcpy3DParms params_;
  Box to_, from_;
  cudaExtent bytes_;
  bool synchronous_ = false;
};

class FillTask final : public TaskOf<FillTask, cudaGraphNodeTypeMemset> {
 public:
  cudaError_t set(const cudaMemsetParams*, size_t depth = 1, size_t slice_pitch = 0);
  void get(cudaMemsetParams* params) const { *params = params_; }
  void run() override;

 private:
  cudaMemsetParams params_;
  Box to_;
  cudaExtent bytes_;
};

cudaMemcpy3DParms rows_copy(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                            size_t height, cudaMemcpyKind);
inline cudaMemcpy3DParms linear_copy(void* dst, const void* src, size_t size, cudaMemcpyKind kind) {
  return rows_copy(dst, size, src, size, size, 1, kind);
}

// Stands for the legacy stream in a call that returns only when its copy is done.
extern const cudaStream_t kSynchronous;

cudaError_t copy(const cudaMemcpy3DParms&, cudaStream_t);

}  // namespace gpu2cpu
