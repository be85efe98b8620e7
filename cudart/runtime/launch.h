// Kernel launches as work for streams and graphs.
#pragma once
#include "grid.h"
#include "queue.h"

namespace gpu2cpu {

class KernelTask final : public TaskOf<KernelTask, cudaGraphNodeTypeKernel> {
 public:
  KernelTask() = default;
  // A copy owns the values of its arguments.
  KernelTask(const KernelTask&);
  ~KernelTask() override;

  // Checks a launch, and borrows its arguments.
  cudaError_t set(const void* stub, dim3 grid, dim3 block, void** args, size_t shared_bytes,
                  bool cooperative);
  cudaError_t set(const cudaKernelNodeParams*);
  void get(cudaKernelNodeParams*) const;

  void run() override { run_grid(launch_); }
  bool may_block() const override { return launch_.polls(); }
  bool can_move() const override {
    return launch_.version->method != GPU2CPU_OMP && !(launch_.kernel->flags & GPU2CPU_KERNEL_CHECKED);
  }

 private:
  const void* stub_ = nullptr;
  Launch launch_;
  void* owned_arguments_ = nullptr;
};

}  // namespace gpu2cpu
