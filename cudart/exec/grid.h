// Running the blocks of a launch.
#pragma once
#include "core/abi.h"
#include "core/caller.h"
#include "core/device.h"
#include "core/observer.h"
#include "exec/pool.h"
#include "exec/summed_arrays.h"

namespace gpu2cpu {

// A launch whose shape has been checked.
struct Launch {
  const gpu2cpu_kernel* kernel;
  const gpu2cpu_version* version;
  dim3 grid, block;
  size_t dynamic_shared_bytes;
  void* const* args;
  bool cooperative;
  bool takes_host_pointers = false;  // it comes from a C entry
  Caller* caller = nullptr;
  int device = 0;

  uint64_t block_count() const { return uint64_t{grid.x} * grid.y * grid.z; }
  unsigned block_threads() const { return block.x * block.y * block.z; }
  bool polls() const { return kernel->flags & GPU2CPU_KERNEL_POLLS; }
  size_t shared_bytes() const {
    return std::max<size_t>(kernel->static_shared_bytes,
                            kernel->dynamic_shared_offset + dynamic_shared_bytes);
  }
  size_t scratch_bytes() const {
    bool leaves_blocks =
        version->fuses && (!version->block_dim[0] || version->block_dim[0] % version->x_multiple);
    return std::max(version->scratch_bytes, version[leaves_blocks].scratch_bytes);
  }
  // How many blocks must end before later ones start.
  uint64_t blocks_in_wave() const;
  uint64_t blocks_in_order() const;  // likewise, whatever the version
  // The stack that one thread of per-thread code gets.
  size_t thread_stack_bytes() const;
};

// A launch in progress.
class Grid : public Launch {
 public:
  Grid(const Launch& launch, gpu2cpu_error& failure) : Launch(launch), failure_(failure) {}

  cudaError_t error() const { return error_.load(std::memory_order_relaxed); }
  // Returns whether this is the first failure, which is the one that is recorded and is to be reported.
  bool fail(cudaError_t, const char* message, const uint32_t block_idx[3] = nullptr,
            const gpu2cpu_site* = nullptr);
  void fail_for_lack_of(const char* what);

  // Fills in all of a context but the indices and the memory.
  void describe(gpu2cpu_context&) const;

  // The grid-wide barrier, which counts blocks. A block that arrives may go on once the phase has changed.
  uint32_t arrive();
  void leave();
  uint32_t phase() const { return phase_.load(std::memory_order_acquire); }

  GridObserver* observer = nullptr;  // under --sanitize
  std::atomic<bool> stalled{false};  // whether all of some worker's blocks have waited for long
  SummedArrays summed_arrays;

 private:
  gpu2cpu_error& failure_;
  std::atomic<cudaError_t> error_{cudaSuccess};
  std::atomic<uint32_t> phase_{0};
  // Each block of a cooperative launch writes these, so they keep off the line that waiting blocks read.
  alignas(kCacheLine) std::atomic<uint64_t> live_blocks_{block_count()};
  std::atomic<uint64_t> awaited_blocks_{block_count()};
};

inline void split_index(uint64_t linear, const uint32_t dim[3], uint32_t index[3]) {
  index[0] = linear % dim[0];
  index[1] = linear / dim[0] % dim[1];
  index[2] = linear / dim[0] / dim[1];
}

// Runs a launch to its end. It writes `failure` only if it fails.
cudaError_t run_grid(const Launch&, gpu2cpu_error& failure);

// The three methods. The first two run the blocks that one thread takes.
void run_distributed(Grid&, WorkShare&);
void run_on_fibers(Grid&, WorkShare&);
void run_on_team(Grid&);

}  // namespace gpu2cpu
