// Running the blocks of a launch.
#pragma once
#include "abi.h"
#include "errors.h"
#include "pool.h"
#include "watcher.h"

namespace gpu2cpu {

constexpr unsigned kWarpSize = 32, kMaxBlockThreads = 1024;

// cudaLimitStackSize.
extern std::atomic<size_t> stack_limit;

// A launch whose shape has been checked.
struct Launch {
  const gpu2cpu_kernel* kernel;
  const gpu2cpu_version* version;
  dim3 grid, block;
  size_t dynamic_shared_bytes;
  void* const* args;
  bool cooperative;
  bool takes_host_pointers = false;  // it comes from a C entry

  uint64_t block_count() const { return uint64_t{grid.x} * grid.y * grid.z; }
  unsigned block_threads() const { return block.x * block.y * block.z; }
  bool polls() const { return kernel->flags & GPU2CPU_KERNEL_POLLS; }
  size_t shared_bytes() const {
    return max<size_t>(kernel->static_shared_bytes, kernel->dynamic_shared_offset + dynamic_shared_bytes);
  }
  // The stack that one thread of per-thread code gets.
  size_t thread_stack_bytes() const;
};

// A launch in progress.
class Grid : public Launch {
 public:
  explicit Grid(const Launch& launch) : Launch(launch) {}

  cudaError_t error() const { return error_.load(std::memory_order_relaxed); }
  // Returns whether this is the first failure, which is the one to report.
  bool fail(cudaError_t);
  void fail_for_lack_of(const char* what);

  // Fills in all of a context but the indices and the memory.
  void describe(gpu2cpu_context&) const;

  // The grid-wide barrier, which counts blocks. A block that arrives may go on once the phase has changed.
  uint32_t arrive() { return check_in(waiting_); }
  void leave() { check_in(finished_); }
  uint32_t phase() const { return phase_.load(std::memory_order_acquire); }

  GridWatcher* watcher = nullptr;    // under --sanitize
  std::atomic<bool> stalled{false};  // whether all of some worker's blocks have waited for long
  std::atomic<unsigned> sharers{0};  // the threads at work on it, if it polls

 private:
  uint32_t check_in(uint64_t& counter);

  std::atomic<cudaError_t> error_{cudaSuccess};
  std::atomic<uint32_t> phase_{0};
  pthread_mutex_t barrier_lock_ = PTHREAD_MUTEX_INITIALIZER;
  uint64_t waiting_ = 0, finished_ = 0;
};

inline void split_index(uint64_t linear, const uint32_t dim[3], uint32_t index[3]) {
  index[0] = linear % dim[0];
  index[1] = linear / dim[0] % dim[1];
  index[2] = linear / dim[0] / dim[1];
}

// Runs a launch to its end. A failure becomes the sticky error.
cudaError_t run_grid(const Launch&);

// The three methods. The first two run the blocks that one thread takes.
void run_distributed(Grid&, Share&);
void run_on_fibers(Grid&, Share&);
void run_on_team(Grid&);

}  // namespace gpu2cpu
