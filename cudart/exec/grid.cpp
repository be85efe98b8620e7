#include "exec/grid.h"

#include <sched.h>
#include <stdio.h>

#include "core/errors.h"
#include "exec/coverage.h"
#include "exec/float_modes.h"
#include "exec/worker.h"

namespace gpu2cpu {

size_t Launch::thread_stack_bytes() const {
  // Room for spills and for the C library, which printf and math call. Untouched pages cost nothing.
  size_t bytes = 96 * KiB + 2 * kernel->stack_bytes;
  if (kernel->flags & GPU2CPU_KERNEL_CALLS)
    bytes += MiB + 8 * device_settings[device].limits[cudaLimitStackSize];
  return bytes;
}

// A GPU starts blocks in order, and holds a few thousand. So it is all but done with a longer row or plane of
// the grid before it starts the next, and some programs count on that.
uint64_t Launch::blocks_in_order() const {
  constexpr uint64_t kResidentBlocks = 4096;
  for (uint64_t blocks : {uint64_t{grid.x}, uint64_t{grid.x} * grid.y})
    if (blocks >= kResidentBlocks && !polls()) return blocks;
  return block_count();
}

// A version that turns the grid does not count on that.
uint64_t Launch::blocks_in_wave() const { return version->block_axis ? block_count() : blocks_in_order(); }

bool Grid::fail(cudaError_t error, const char* message, const uint32_t block_idx[3],
                const gpu2cpu_site* site) {
  cudaError_t none = cudaSuccess;
  if (!error_.compare_exchange_strong(none, error)) return false;
  log_failure(error);
  failure_ = describe_error(error, kernel);
  snprintf(failure_.message, sizeof failure_.message, "%s", message);
  if (block_idx) std::copy_n(block_idx, 3, failure_.block);
  if (site && site->line) {
    failure_.file = site->file;
    failure_.line = site->line;
  }
  return true;
}

void Grid::fail_for_lack_of(const char* what) {
  char message[sizeof failure_.message];
  snprintf(message, sizeof message, "cannot get %s", what);
  if (fail(cudaErrorLaunchOutOfResources, message)) print_error("kernel %s: %s", kernel->name, message);
}

void Grid::describe(gpu2cpu_context& context) const {
  context = {{},
             {},
             {block.x, block.y, block.z},
             {grid.x, grid.y, grid.z},
             args,
             nullptr,
             nullptr,
             uint32_t(device)};
}

// The phase cannot change while this block is awaited, nor the live blocks while none is.
uint32_t Grid::arrive() {
  uint32_t phase = phase_;
  if (--awaited_blocks_ == 0) {
    awaited_blocks_ = live_blocks_.load();
    phase_++;
  }
  return phase;
}

void Grid::leave() {
  live_blocks_--;
  arrive();
}

namespace {

// Work below this is done sooner alone than with help, whose caches do not hold the data.
constexpr uint64_t kSoloNanoseconds = 5'000;
// A chunk should outlast the contended atomic operation that takes it.
constexpr uint64_t kChunkNanoseconds = 1'000;

void run_share(void* argument, WorkShare& share) {
  Grid& grid = *static_cast<Grid*>(argument);
  (grid.version->method == GPU2CPU_DISTRIBUTE ? run_distributed : run_on_fibers)(grid, share);
}

// Another worker's block may be the one that waits for the host, so a caller that has yet to migrate cannot
// sleep.
bool wait_to_migrate() {
  sched_yield();
  MigratableWork::migrate_if_overdue();
  return MigratableWork::may_migrate();
}

bool run_with_help(Grid& grid, Span blocks, Handout handout, uint64_t grain, WorkStats& stats) {
  return run_on_pool({blocks, run_share, &grid, handout, grain, grid.polls() ? wait_to_migrate : nullptr},
                     stats);
}

void run_alone(Grid& grid, Span blocks) {
  WorkShare share(blocks);
  run_share(&grid, share);
}

// A team runs one block at a time, so no block may wait for another.
bool suits_team(const Grid& grid) { return !grid.cooperative && (!grid.polls() || grid.block_count() == 1); }

// Blocks that wait for each other start one by one, on as many threads as there are. Their order matters
// unless all are resident.
void run_dependent_blocks(Grid& grid) {
  Span blocks{0, grid.block_count()};
  WorkStats unused;
  Handout handout = grid.cooperative ? Handout::kSingles : Handout::kInOrder;
  if (!run_with_help(grid, blocks, handout, 1, unused)) run_alone(grid, blocks);
}

bool is_tiny(Span blocks, float block_cost) {
  return block_cost > 0 && block_cost * blocks.size() < kSoloNanoseconds;
}

// The blocks of a launch that is expected to be tiny. Its cost may depend on the arguments, so this gives a
// slice, looks at the clock, and gives the others only if they are tiny too.
class SoloShare final : public WorkShare {
 public:
  SoloShare(uint64_t blocks, uint64_t slice) : WorkShare({}), rest_{0, blocks}, slice_(slice) {}

  bool take(Span& chunk) override {
    if (!rest_.size() || (rest_.first && !is_tiny(rest_, stats().cost()))) return false;
    chunk = {rest_.first, rest_.first ? rest_.end : slice_};
    rest_.first = chunk.end;
    return true;
  }
  WorkStats stats() const { return {rest_.first, rough_nanoseconds() - start_}; }

 private:
  Span rest_;
  const uint64_t slice_, start_ = rough_nanoseconds();
};

// The kernel's earlier cost says whether to call for help.
void run_independent_blocks(Grid& grid) {
  DeviceFloatModes modes;  // so that the estimates raise none of the host's flags or traps
  float& thread_cost = Worker::current().history(grid.kernel).thread_nanoseconds;
  float block_cost = thread_cost * grid.block_threads();
  Span rest{0, grid.block_count()};
  const uint64_t wave = grid.blocks_in_wave(), slice = divide_up(wave, 8);
  WorkStats stats;
  if (is_tiny(rest, block_cost)) {
    // A block that polls may be waiting for one beyond the slice.
    SoloShare share(rest.size(), grid.polls() ? rest.size() : slice);
    run_share(&grid, share);
    stats = share.stats();
    rest.first = stats.items;
  }
  while (rest.size() && !grid.error()) {
    Span next{rest.first, (rest.first / wave + 1) * wave};
    if (stats.items) block_cost = stats.cost();
    uint64_t grain = block_cost > 0 ? std::min<float>(kChunkNanoseconds / block_cost, slice / 4) : 0;
    if (!run_with_help(grid, next, Handout::kChunks, grain + 1, stats)) run_alone(grid, next);
    rest.first = next.end;
  }
  if (!stats.items) return;
  // The estimate moves in steps, so that one interrupt does not wake the pool. It rises faster than it falls,
  // because running a large launch alone is the worse mistake.
  float measured = stats.cost() / grid.block_threads();
  thread_cost = thread_cost > 0 ? std::min(std::max(measured, thread_cost / 2), thread_cost * 4) : measured;
}

}  // namespace

cudaError_t run_grid(const Launch& launch, gpu2cpu_error& failure) {
  Grid grid(launch, failure);
  bool checked = grid.kernel->flags & GPU2CPU_KERNEL_CHECKED;
  if (observer() && !checked) observer()->ran_unchecked();
  if (checked)
    observer()->run(grid);
  else if (grid.version->method == GPU2CPU_OMP && suits_team(grid))
    run_on_team(grid);
  else if (grid.block_count() == 1)
    run_alone(grid, {0, 1});
  else if (grid.cooperative || Worker::current().history(grid.kernel).stalls)
    run_dependent_blocks(grid);
  else
    run_independent_blocks(grid);
  if (grid.stalled) Worker::current().history(grid.kernel).stalls = true;
  if (grid.error()) write_coverage();  // the program may well abort
  return grid.error();
}

}  // namespace gpu2cpu
