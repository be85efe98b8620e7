// Part of cooperative_groups.h: tiles, the runs of a block's threads whose size is a constant.
#pragma once
#include "groups.h"

namespace cooperative_groups {
namespace __detail {

// A tile within one warp.
template <unsigned Size, bool = (Size > 32)>
class tile : public thread_group {
 public:
  __GPU2CPU_DEVICE_MEMBER tile() : thread_group(Kind::lanes, thread_rank(), Size, mask()) {}

  __GPU2CPU_DEVICE unsigned thread_rank() { return __gpu2cpu_thread_id() % Size; }
  __GPU2CPU_DEVICE void sync() { __syncwarp(mask()); }

  template <class Value>
  __GPU2CPU_DEVICE Value shfl(Value value, int rank) {
    return __gpu2cpu::shuffle(mask(), value, __gpu2cpu::indexed_source(rank, Size));
  }
  template <class Value>
  __GPU2CPU_DEVICE Value shfl_up(Value value, unsigned delta) {
    return __gpu2cpu::shuffle(mask(), value, __gpu2cpu::up_source(delta, Size));
  }
  template <class Value>
  __GPU2CPU_DEVICE Value shfl_down(Value value, unsigned delta) {
    return __gpu2cpu::shuffle(mask(), value, __gpu2cpu::down_source(delta, Size));
  }
  template <class Value>
  __GPU2CPU_DEVICE Value shfl_xor(Value value, unsigned bits) {
    return __gpu2cpu::shuffle(mask(), value, __gpu2cpu::xor_source(bits, Size));
  }

  __GPU2CPU_DEVICE int any(int predicate) { return __any_sync(mask(), predicate); }
  __GPU2CPU_DEVICE int all(int predicate) { return __all_sync(mask(), predicate); }
  __GPU2CPU_DEVICE unsigned ballot(int predicate) { return __ballot_sync(mask(), predicate) >> first_lane(); }
  template <class Value>
  __GPU2CPU_DEVICE unsigned match_any(Value value) {
    return __match_any_sync(mask(), value) >> first_lane();
  }
  template <class Value>
  __GPU2CPU_DEVICE unsigned match_all(Value value, int& same) {
    return __match_all_sync(mask(), value, &same) >> first_lane();
  }

 private:
  __GPU2CPU_DEVICE unsigned first_lane() { return __gpu2cpu::lane() & -Size; }
  __GPU2CPU_DEVICE unsigned mask() { return ~0u >> (32 - Size) << first_lane(); }
};

// How many warps have ever arrived at the barrier of each tile of several warps. A tile's middle warp numbers
// it, which tells apart tiles of all sizes.
__GPU2CPU_DEVICE unsigned* arrivals() {
  __shared__ unsigned counts[32];
  return counts;
}

__GPU2CPU_DEVICE void clear_arrivals() {
  __syncthreads();
  if (__gpu2cpu_thread_id() < 32) arrivals()[__gpu2cpu_thread_id()] = 0;
  __syncthreads();
}

// A tile of several warps, which meet through shared memory.
template <unsigned Size>
class tile<Size, true> {
 public:
  __GPU2CPU_DEVICE unsigned thread_rank() { return __gpu2cpu_thread_id() % Size; }

  __GPU2CPU_DEVICE void sync() {
    unsigned* count = &arrivals()[first_warp() + warps / 2];
    __syncwarp();
    if (__gpu2cpu::lane() == 0) {
      __threadfence_block();
      unsigned complete = (atomicAdd(count, 1) & -warps) + warps;
      while ((int)(atomicAdd(count, 0) - complete) < 0) {
      }
      __threadfence_block();
    }
    __syncwarp();
  }

  // Every thread must name the same rank.
  template <class Value>
  __GPU2CPU_DEVICE Value shfl(Value value, unsigned rank) {
    return __fold_warps(value, rank % 32, rank % Size / 32, rank % Size / 32 + 1,
                        [](Value first, Value) { return first; });
  }
  __GPU2CPU_DEVICE int any(int predicate) {
    return __fold_warps(__any_sync(~0u, predicate), 0, 0, warps, [](int a, int b) { return a | b; });
  }
  __GPU2CPU_DEVICE int all(int predicate) { return !any(!predicate); }

  // Takes the value of one lane of each warp of the tile, and combines those of the warps in [first, end), or
  // gives that of `first` if there are none.
  template <class Value, class Combine>
  __GPU2CPU_DEVICE Value __fold_warps(Value value, unsigned lane, unsigned first, unsigned end,
                                      Combine combine) {
    __shared__ __align__(alignof(Value)) char storage[32 * sizeof(Value)];
    Value* slots = (Value*)storage + first_warp();
    if (__gpu2cpu::lane() == lane) slots[thread_rank() / 32] = value;
    sync();
    Value result = slots[first];
    for (unsigned warp = first + 1; warp < end; warp++) result = combine(result, slots[warp]);
    sync();
    return result;
  }

 private:
  static constexpr unsigned warps = Size / 32;
  __GPU2CPU_DEVICE unsigned first_warp() { return __gpu2cpu_thread_id() / Size * warps; }
};

}  // namespace __detail

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public __detail::tile<Size> {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size is a power of two up to 1024");

 public:
  __GPU2CPU_DEVICE_MEMBER thread_block_tile(unsigned parent_rank, unsigned parent_size)
      : meta_rank_(parent_rank / Size), meta_size_((parent_size + Size - 1) / Size) {}

  __GPU2CPU_DEVICE constexpr unsigned num_threads() { return Size; }
  __GPU2CPU_DEVICE constexpr unsigned size() { return Size; }
  __GPU2CPU_DEVICE_MEMBER unsigned meta_group_rank() const { return meta_rank_; }
  __GPU2CPU_DEVICE_MEMBER unsigned meta_group_size() const { return meta_size_; }

 private:
  unsigned meta_rank_, meta_size_;
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
 public:
  __GPU2CPU_DEVICE_MEMBER thread_block_tile()
      : thread_block_tile<Size, void>(Parent::thread_rank(), Parent::size()) {}
};

template <unsigned Size>
__GPU2CPU_DEVICE thread_block_tile<Size, thread_block> tiled_partition(const thread_block&) {
  if (Size > 32) __detail::clear_arrivals();
  return {};
}

template <unsigned Size, unsigned ParentSize, class Grandparent>
__GPU2CPU_DEVICE thread_block_tile<Size, thread_block_tile<ParentSize, Grandparent>> tiled_partition(
    const thread_block_tile<ParentSize, Grandparent>&) {
  static_assert(Size <= ParentSize, "a tile cannot be larger than its parent");
  return {};
}

__GPU2CPU_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned Size, class Parent, class Label>
__GPU2CPU_DEVICE coalesced_group labeled_partition(const thread_block_tile<Size, Parent>& parent,
                                                   Label label) {
  return coalesced_group::__labeled(parent, label);
}

template <unsigned Size, class Parent>
__GPU2CPU_DEVICE coalesced_group binary_partition(const thread_block_tile<Size, Parent>& parent,
                                                  bool predicate) {
  return coalesced_group::__half_of(parent, predicate);
}

// Where these lived before CUDA 12.
namespace experimental {
template <unsigned CommunicationBytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
}  // namespace experimental

}  // namespace cooperative_groups
