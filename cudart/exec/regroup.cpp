#include "exec/regroup.h"

#include <string.h>

#include <numeric>

#include "core/machine.h"

namespace gpu2cpu {
namespace {

dim3 turn(dim3 shape, uint32_t axis) {
  if (axis) std::swap(shape.x, axis == 1 ? shape.y : shape.z);
  return shape;
}

void set_shape(uint32_t extents[3], dim3 shape) {
  extents[0] = shape.x;
  extents[1] = shape.y;
  extents[2] = shape.z;
}

// Returns how many blocks of this width make the narrowest wide one, or 0 if the version does not fuse them.
uint32_t fewest_fused(const gpu2cpu_version& version, uint32_t width) {
  if (!version.fuses) return 0;
  uint32_t count = version.x_multiple / std::gcd(version.x_multiple, width);
  return count * width > version.fuses || (count == 1 && !version.block_dim[0]) ? 0 : count;
}

template <class Integer>
int64_t read_as(const char* bytes) {
  Integer value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

bool has_pitch(const Launch& launch, const gpu2cpu_pitch& pitch) {
  if (!launch.args) return false;
  const char* bytes = static_cast<const char*>(launch.args[pitch.parameter]) + pitch.offset;
  const dim3 block = launch.block, grid = launch.grid;
  const uint32_t dims[] = {block.x, block.y, block.z, grid.x, grid.y, grid.z};
  __int128 least = pitch.least;
  for (size_t i = 0; i < std::size(dims); i++)
    if (pitch.per >> i & 1) least *= dims[i];
  return (pitch.bytes == 4 ? read_as<int32_t>(bytes) : read_as<int64_t>(bytes)) >= least;
}

// Returns a bit for each axis along which the blocks of a launch run in order.
uint32_t ordered_axes(const Launch& launch) {
  const uint64_t wave = launch.blocks_in_order(), plane = uint64_t{launch.grid.x} * launch.grid.y;
  return (wave < plane) << 1 | (wave <= plane && launch.grid.z > 1) << 2;
}

// Wide blocks are what the workers share, so each should get a few.
constexpr uint64_t kWideBlocksPerWorker = 4;
// A vector is taken to be as good as so many workers that run one block each.
constexpr uint64_t kWorkersPerVector = 4;

}  // namespace

bool accepts(const gpu2cpu_version& version, const Launch& launch) {
  const uint32_t ordered = version.block_axis ? ordered_axes(launch) : 0;
  if (version.ordered & ordered) return false;
  const dim3 grid = turn(launch.grid, version.block_axis), block = turn(launch.block, version.thread_axis);
  uint64_t threads_x = uint64_t{grid.x} * block.x;
  if (version.max_threads_x && threads_x > version.max_threads_x) return false;
  const uint32_t* only = version.block_dim;
  if (only[0] && (only[0] != block.x || only[1] != block.y || only[2] != block.z)) return false;
  uint32_t fewest = fewest_fused(version, block.x);
  for (uint32_t i = 0; i < version.pitch_count; i++) {
    const gpu2cpu_pitch& pitch = version.pitches[i];
    if ((pitch.for_order ? ordered : fewest || version.thread_axis) && !has_pitch(launch, pitch))
      return false;
  }
  if (!fewest) return version.x_multiple <= 1 || block.x % version.x_multiple == 0;
  if (threads_x > uint64_t{1} << 31) return false;
  uint64_t wide_blocks = uint64_t{grid.x / fewest} * grid.y * grid.z;
  return fewest == 1 || wide_blocks >= divide_up(uint64_t{worker_count()}, kWorkersPerVector);
}

Regrouping::Regrouping(Thread& thread)
    : thread_(thread),
      launch_(*thread.grid),
      version_(*launch_.version),
      grid_(turn(launch_.grid, version_.block_axis)),
      block_(turn(launch_.block, version_.thread_axis)),
      fewest_(fewest_fused(version_, block_.x)),
      most_(fewest_) {
  if (!fewest_) return;
  uint64_t limit = std::min<uint64_t>(version_.fuses / block_.x,
                                      launch_.blocks_in_wave() / (kWideBlocksPerWorker * worker_count()));
  while (2 * most_ <= limit) most_ *= 2;
}

void Regrouping::run(Span blocks) {
  if (!fewest_) {
    if (version_.thread_axis || version_.block_axis) show_turned(1);
    return version_.run(&thread_.context, blocks.first, blocks.end);
  }
  for (uint64_t id = snap(blocks.first), end = snap(blocks.end); id < end;) {
    uint32_t x = id % grid_.x, count = std::min<uint64_t>(end - id, grid_.x - x);
    run_row(id - x, x, x + count);
    id += count;
  }
}

uint64_t Regrouping::snap(uint64_t id) const { return id - id % grid_.x % most_; }

// Takes the widest blocks first, so that each starts at a multiple of its count.
void Regrouping::run_row(uint64_t row, uint32_t first, uint32_t end) {
  for (uint32_t fused = most_; fused >= fewest_ && first < end; fused /= 2) {
    if (end - first < fused) continue;
    show_turned(fused);
    version_.run(&thread_.context, row + first / fused, row + end / fused);
    first = end - end % fused;
  }
  if (first < end) run_leftovers({row + first, row + end});
}

void Regrouping::run_leftovers(Span blocks) {
  gpu2cpu_context& context = thread_.context;
  const dim3 grid = launch_.grid;
  set_shape(context.block_dim, launch_.block);
  set_shape(context.grid_dim, grid);
  thread_.fused_blocks = 0;
  auto run = (&version_)[1].run;
  if (!version_.block_axis) return run(&context, blocks.first, blocks.end);
  for (uint64_t id = blocks.first; id < blocks.end; id++) {
    uint64_t row = id / grid_.x;
    dim3 index = turn(dim3(id % grid_.x, row % grid_.y, row / grid_.y), version_.block_axis);
    uint64_t launched = index.x + uint64_t{grid.x} * (index.y + uint64_t{grid.y} * index.z);
    run(&context, launched, launched + 1);
  }
}

void Regrouping::show_turned(uint32_t fused) {
  set_shape(thread_.context.block_dim, {fused * block_.x, block_.y, block_.z});
  set_shape(thread_.context.grid_dim, grid_);
  thread_.fused_blocks = fused;
}

void find_launched_block(const Thread& thread, uint32_t index[3]) {
  std::copy_n(thread.context.block_idx, 3, index);
  if (!thread.fused_blocks) return;
  index[0] *= thread.fused_blocks;
  std::swap(index[0], index[thread.grid->version->block_axis]);
}

}  // namespace gpu2cpu
