#include "grid.h"

#include <sched.h>

#include "errors.h"
#include "float_modes.h"
#include "worker.h"

namespace gpu2cpu {

std::atomic<size_t> stack_limit{KiB};

size_t Launch::thread_stack_bytes() const {
  // Room for spills and for the C library, which printf and math call. Untouched pages cost nothing.
  size_t bytes = 96 * KiB + 2 * kernel->stack_bytes;
  if (kernel->flags & GPU2CPU_KERNEL_CALLS) bytes += MiB + 8 * stack_limit;
  return bytes;
}

bool Grid::fail(cudaError_t error) {
  cudaError_t none = cudaSuccess;
  if (!error_.compare_exchange_strong(none, error)) return false;
  log_failure(error);
  return true;
}

void Grid::fail_for_lack_of(const char* what) {
  if (fail(cudaErrorLaunchOutOfResources)) complain("kernel %s: cannot get %s", kernel->name, what);
}

void Grid::describe(gpu2cpu_context& context) const {
  context = {{}, {}, {block.x, block.y, block.z}, {grid.x, grid.y, grid.z}, args, nullptr, nullptr};
}

uint32_t Grid::check_in(uint64_t& counter) {
  Lock lock(barrier_lock_);
  uint32_t phase = phase_;
  counter++;
  if (waiting_ + finished_ == block_count()) {
    waiting_ = 0;
    phase_++;
  }
  return phase;
}

namespace {

// Work below this is done sooner alone than with help, whose caches do not hold the data.
constexpr uint64_t kSoloNanoseconds = 5'000;
// A chunk should outlast the contended atomic operation that takes it.
constexpr uint64_t kChunkNanoseconds = 1'000;

void run_share(void* argument, Share& share) {
  Grid& grid = *static_cast<Grid*>(argument);
  auto run = grid.version->method == GPU2CPU_DISTRIBUTE ? run_distributed : run_on_fibers;
  if (!grid.polls()) return run(grid, share);
  grid.sharers++;
  run(grid, share);
  grid.sharers--;
  // Another worker's block may be the one that waits for the host, so the caller cannot just sleep.
  for (; Errand::may_move() && grid.sharers; sched_yield()) Errand::move_if_overdue();
}

void run_alone(Grid& grid, Span blocks) {
  Share share(blocks);
  run_share(&grid, share);
}

// A team runs one block at a time, so no block may wait for another.
bool suits_team(const Grid& grid) { return !grid.cooperative && (!grid.polls() || grid.block_count() == 1); }

// Blocks that wait for each other start one by one, on as many threads as there are.
void run_dependent_blocks(Grid& grid) {
  Span blocks{0, grid.block_count()};
  Effort unused;
  if (!run_on_pool({blocks, Job::kOneByOne, run_share, &grid}, unused)) run_alone(grid, blocks);
}

// The kernel's earlier cost says whether to call for help. A launch that starts alone looks at the clock
// after its first blocks, since the cost may depend on the arguments.
void run_independent_blocks(Grid& grid) {
  float& thread_cost = Worker::current().history(grid.kernel).thread_nanoseconds;
  float block_cost = thread_cost * grid.block_threads();
  Span rest{0, grid.block_count()};
  const uint64_t slice = divide_up(rest.size(), 8);
  Effort effort;
  const uint64_t start = rough_nanoseconds();
  while (rest.size() && !grid.error()) {
    bool tiny = block_cost > 0 && block_cost * rest.size() < kSoloNanoseconds;
    if (!tiny) {
      uint64_t grain = block_cost > 0 ? min<float>(kChunkNanoseconds / block_cost, slice / 4) : 0;
      if (run_on_pool({rest, grain + 1, run_share, &grid}, effort)) break;
    }
    // A block that polls may be waiting for one beyond the slice.
    uint64_t count = grid.polls() || (tiny && effort.items) ? rest.size() : min(slice, rest.size());
    run_alone(grid, {rest.first, rest.first + count});
    rest.first += count;
    effort.items += count;
    effort.nanoseconds = rough_nanoseconds() - start;
    block_cost = float(effort.nanoseconds) / effort.items;
  }
  if (!effort.items) return;
  // The estimate moves in steps, so that one interrupt does not wake the pool. It rises faster than it falls,
  // because running a large launch alone is the worse mistake.
  float measured = float(effort.nanoseconds) / effort.items / grid.block_threads();
  thread_cost = thread_cost > 0 ? min(max(measured, thread_cost / 2), thread_cost * 4) : measured;
}

}  // namespace

cudaError_t run_grid(const Launch& launch) {
  // This covers the merging of partial sums, and the threads that the launch starts, which inherit the modes.
  DeviceFloatModes modes;
  Grid grid(launch);
  bool checked = grid.kernel->flags & GPU2CPU_KERNEL_CHECKED;
  if (watcher && !checked) watcher->ran_unchecked();
  if (checked)
    watcher->run(grid);
  else if (grid.version->method == GPU2CPU_OMP && suits_team(grid))
    run_on_team(grid);
  else if (grid.block_count() == 1)
    run_alone(grid, {0, 1});
  else if (grid.cooperative || Worker::current().history(grid.kernel).stalls)
    run_dependent_blocks(grid);
  else
    run_independent_blocks(grid);
  if (grid.stalled) Worker::current().history(grid.kernel).stalls = true;

  cudaError_t none = cudaSuccess;
  if (grid.error()) sticky_error.compare_exchange_strong(none, grid.error());
  return grid.error();
}

}  // namespace gpu2cpu
