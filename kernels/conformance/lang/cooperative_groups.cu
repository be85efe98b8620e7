// Cooperative groups of each kind have the right ranks, and shuffle, vote, reduce, scan, copy and sync.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <functional>

#include "../check.h"

namespace cg = cooperative_groups;
const int N = 256, RESULTS = 7;

template <class Group> __device__ void exercise(const Group& group, const u32* in, u32* out) {
  u32 id = cg::this_thread_block().thread_rank(), value = in[id];
  out += RESULTS * id;
  out[0] = group.thread_rank() + 1000 * group.size();
  out[1] = cg::reduce(group, value, cg::plus<u32>());
  out[2] = cg::reduce(group, value, [](u32, u32 later) { return later; });
  out[3] = cg::inclusive_scan(group, value, cg::greater<u32>());
  out[4] = cg::exclusive_scan(group, (u64)value << 32) >> 32;
  out[5] = group.shfl(value, 1);
  out[6] = group.any(value % 16 == 0) + 2 * group.all(value % 16 != 1);
  cg::sync(group);
}

__global__ void small_groups(const u32* in, u32* out, u32* ballots) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  u32 id = block.thread_rank();
  exercise(warp, in, out);
  exercise(eight, in, out + N * RESULTS);
  exercise(cg::labeled_partition(warp, id % 3), in, out + 2 * N * RESULTS);
  cg::coalesced_group odd = cg::binary_partition(warp, id % 2);
  exercise(cg::tiled_partition(odd, 4), in, out + 3 * N * RESULTS);
  ballots[id] = odd.ballot(id % 4 < 2) + (eight.ballot(id % 8 == 3) << 16) + (eight.meta_group_rank() << 24);
  if (cg::this_grid().is_valid()) ballots[id] = 0;
}

__global__ void large_tiles(const u32* in, u32* out) {
  auto half = cg::tiled_partition<128>(cg::this_thread_block());
  exercise(half, in, out);
  exercise(cg::tiled_partition<64>(half), in, out + N * RESULTS);
}

// Threads are in one group if they have the same key.
void check(const char* what, const Vec<u32>& in, const u32* out, std::function<int(int)> key) {
  Vec<u32> want;
  for (int id = 0; id < N; id++) {
    Vec<u32> values;
    u32 rank = 0, sum = 0, greatest = 0, before = 0, any = 0, all = 2;
    for (int other = 0; other < N; other++) {
      if (key(other) != key(id)) continue;
      u32 v = in[other];
      values.push_back(v), sum += v, any |= v % 16 == 0, all *= v % 16 != 1;
      if (other < id) rank++, before += v;
      if (other <= id) greatest = max(greatest, v);
    }
    want.insert(want.end(), {rank + 1000 * (u32)values.size(), sum, values.back(), greatest, before, values[1], any + all});
  }
  expect(what, out, want);
}

__device__ void rotate(cg::thread_group group, u32* values) {
  u32 next = values[(group.thread_rank() + 1) % group.size()];
  group.sync();
  values[group.thread_rank()] = next;
  group.sync();
}

__global__ void whole_grid(const u32* in, u32* out) {
  __shared__ u32 staged[64];
  cg::thread_block block = cg::this_thread_block();
  cg::grid_group grid = cg::this_grid();
  cg::memcpy_async(block, staged, in + 64 * grid.block_rank(), sizeof(staged));
  cg::wait(block);
  rotate(block, staged);
  rotate(cg::tiled_partition(block, 16), staged + block.thread_rank() / 16 * 16);
  out[grid.thread_rank()] = staged[block.thread_rank()];
  if (grid.is_valid()) grid.sync();
  rotate(grid, out);
}

int main() {
  Vec<u32> in = randoms(N, 1000), want;
  u32 *device_in = upload(in), *out = fresh(4 * N * RESULTS), *ballots = fresh(N);
  small_groups<<<1, dim3(16, 16)>>>(device_in, out, ballots);
  check("warp", in, out, [](int id) { return id / 32; });
  check("eight", in, out + N * RESULTS, [](int id) { return id / 8; });
  check("labeled", in, out + 2 * N * RESULTS, [](int id) { return id / 32 * 3 + id % 3; });
  check("tiled halves", in, out + 3 * N * RESULTS, [](int id) { return id / 8 * 2 + id % 2; });
  for (int id = 0; id < N; id++) want.push_back(0x5555 + (8 << 16) + (id % 32 / 8 << 24));
  expect("ballots", ballots, want);

  large_tiles<<<1, N>>>(device_in, out);
  check("128", in, out, [](int id) { return id / 128; });
  check("64", in, out + N * RESULTS, [](int id) { return id / 64; });

  void* args[] = {&device_in, &out};
  OK(cudaLaunchCooperativeKernel((void*)whole_grid, 2, 64, args));
  auto next = [](int id, int size) { return id / size * size + (id + 1) % size; };
  want.clear();
  for (int id = 0; id < 128; id++) want.push_back(in[next(next(next(id, 128), 16), 64)]);
  expect("rotated", out, want);
  return pass();
}
