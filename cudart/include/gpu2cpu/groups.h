// Part of cooperative_groups.h: the groups whose size is not part of their type.
#pragma once

namespace cooperative_groups {

// Any group. What kind it is becomes a constant once the code that uses it is inlined.
class thread_group {
 public:
  __GPU2CPU_DEVICE_MEMBER void sync() const {
    if (kind_ == Kind::lanes)
      __syncwarp(mask_);
    else if (kind_ == Kind::block)
      __syncthreads();
    else
      __gpu2cpu_rt_grid_sync();
  }
  __GPU2CPU_DEVICE_MEMBER unsigned long long thread_rank() const { return rank_; }
  __GPU2CPU_DEVICE_MEMBER unsigned long long num_threads() const { return size_; }
  __GPU2CPU_DEVICE_MEMBER unsigned long long size() const { return size_; }

 protected:
  enum class Kind { lanes, block, grid };

  __GPU2CPU_DEVICE_MEMBER thread_group(Kind kind, unsigned long long rank, unsigned long long size,
                                       unsigned mask = 0)
      : kind_(kind), mask_(mask), rank_(rank), size_(size) {}

  Kind kind_;
  unsigned mask_;  // of the lanes, if it is part of a warp
  unsigned long long rank_, size_;

  friend class coalesced_group;
};

// The scratch memory that old GPUs need for large tiles. Here they have their own.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __GPU2CPU_DEVICE_MEMBER thread_block() : thread_group(Kind::block, thread_rank(), size()) {}

  __GPU2CPU_DEVICE void sync() { __syncthreads(); }
  __GPU2CPU_DEVICE arrival_token barrier_arrive() { return {}; }
  __GPU2CPU_DEVICE void barrier_wait(arrival_token = {}) { sync(); }
  __GPU2CPU_DEVICE unsigned thread_rank() { return __gpu2cpu_thread_id(); }
  __GPU2CPU_DEVICE unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  __GPU2CPU_DEVICE unsigned size() { return num_threads(); }
  __GPU2CPU_DEVICE dim3 thread_index() { return threadIdx; }
  __GPU2CPU_DEVICE dim3 group_index() { return blockIdx; }
  __GPU2CPU_DEVICE dim3 dim_threads() { return blockDim; }
  __GPU2CPU_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

  __GPU2CPU_DEVICE_MEMBER grid_group() : thread_group(Kind::grid, thread_rank(), size()) {}

  __GPU2CPU_DEVICE bool is_valid() { return __gpu2cpu_rt_is_cooperative(); }
  __GPU2CPU_DEVICE void sync() { __gpu2cpu_rt_grid_sync(); }
  __GPU2CPU_DEVICE arrival_token barrier_arrive() { return {}; }
  __GPU2CPU_DEVICE void barrier_wait(arrival_token) { sync(); }
  __GPU2CPU_DEVICE unsigned long long block_rank() {
    return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __GPU2CPU_DEVICE unsigned long long num_blocks() {
    return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
  }
  __GPU2CPU_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  __GPU2CPU_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  __GPU2CPU_DEVICE unsigned long long size() { return num_threads(); }
  __GPU2CPU_DEVICE dim3 block_index() { return blockIdx; }
  __GPU2CPU_DEVICE dim3 dim_blocks() { return gridDim; }
  __GPU2CPU_DEVICE dim3 group_dim() { return gridDim; }
  __GPU2CPU_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  __GPU2CPU_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

// Any set of lanes of a warp. Its ranks count only those lanes, and so do the masks that it returns.
class coalesced_group : public thread_group {
 public:
  __GPU2CPU_DEVICE_MEMBER explicit coalesced_group(unsigned mask, unsigned meta_rank = 0,
                                                   unsigned meta_size = 1)
      : thread_group(Kind::lanes, __popc(mask & ((1u << __gpu2cpu::lane()) - 1)), __popc(mask), mask),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

  __GPU2CPU_DEVICE_MEMBER unsigned thread_rank() const { return rank_; }
  __GPU2CPU_DEVICE_MEMBER unsigned num_threads() const { return size_; }
  __GPU2CPU_DEVICE_MEMBER unsigned size() const { return size_; }
  __GPU2CPU_DEVICE_MEMBER unsigned meta_group_rank() const { return meta_rank_; }
  __GPU2CPU_DEVICE_MEMBER unsigned meta_group_size() const { return meta_size_; }

  template <class Value>
  __GPU2CPU_DEVICE_MEMBER Value shfl(Value value, unsigned rank) const {
    return __gpu2cpu::shuffle(mask_, value, __gpu2cpu::nth_set_bit(mask_, rank % size()));
  }
  template <class Value>
  __GPU2CPU_DEVICE_MEMBER Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class Value>
  __GPU2CPU_DEVICE_MEMBER Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

  __GPU2CPU_DEVICE_MEMBER int any(int predicate) const { return __any_sync(mask_, predicate); }
  __GPU2CPU_DEVICE_MEMBER int all(int predicate) const { return __all_sync(mask_, predicate); }
  __GPU2CPU_DEVICE_MEMBER unsigned ballot(int predicate) const {
    return __reduce_or_sync(mask_, (predicate ? 1u : 0u) << thread_rank());
  }
  template <class Value>
  __GPU2CPU_DEVICE_MEMBER unsigned match_any(Value value) const {
    return __reduce_or_sync(__match_any_sync(mask_, value), 1u << thread_rank());
  }
  template <class Value>
  __GPU2CPU_DEVICE_MEMBER unsigned match_all(Value value, int& same) const {
    return __match_all_sync(mask_, value, &same) ? ~0u >> (32 - size()) : 0;
  }

  // The caller's part of a group that is cut into runs of `size` threads, a power of two up to 32.
  __GPU2CPU_DEVICE coalesced_group __tile_of(const thread_group& parent, unsigned size) {
    if (size - 1 > 31 || (size & (size - 1))) __trap();
    unsigned rank = parent.rank_, index = rank / size, count = (parent.size_ + size - 1) / size;
    if (parent.kind_ != Kind::lanes)
      return coalesced_group(~0u >> (32 - size) << (__gpu2cpu::lane() & -size), index, count);
    unsigned first = __gpu2cpu::nth_set_bit(parent.mask_, index * size),
             end = __gpu2cpu::nth_set_bit(parent.mask_, (index + 1) * size);
    return coalesced_group(parent.mask_ & ((end < 32 ? 1u << end : 0) - (1u << first)), index, count);
  }

  // The threads of part of a warp that have the caller's label. The parts are ranked by their first lanes.
  template <class Label>
  __GPU2CPU_DEVICE coalesced_group __labeled(const thread_group& parent, Label label) {
    unsigned peers = __gpu2cpu::match(parent.mask_, label), first = peers & -peers;
    unsigned firsts = __ballot_sync(parent.mask_, first == 1u << __gpu2cpu::lane());
    return coalesced_group(peers, __popc(firsts & (first - 1)), __popc(firsts));
  }

  __GPU2CPU_DEVICE coalesced_group __half_of(const thread_group& parent, bool predicate) {
    unsigned yes = __ballot_sync(parent.mask_, predicate), no = __ballot_sync(parent.mask_, !predicate);
    return yes && no ? coalesced_group(predicate ? yes : no, predicate, 2) : coalesced_group(yes | no);
  }

 private:
  unsigned meta_rank_, meta_size_;
};

__GPU2CPU_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize>
__GPU2CPU_DEVICE thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}
__GPU2CPU_DEVICE grid_group this_grid() { return {}; }
__GPU2CPU_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

__GPU2CPU_DEVICE thread_group tiled_partition(const thread_group& parent, unsigned size) {
  return coalesced_group::__tile_of(parent, size);
}
__GPU2CPU_DEVICE coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
  return coalesced_group::__tile_of(parent, size);
}
template <class Label>
__GPU2CPU_DEVICE coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return coalesced_group::__labeled(parent, label);
}
__GPU2CPU_DEVICE coalesced_group binary_partition(const coalesced_group& parent, bool predicate) {
  return coalesced_group::__half_of(parent, predicate);
}

template <class Group>
__GPU2CPU_DEVICE void sync(const Group& group) {
  group.sync();
}
template <class Group>
__GPU2CPU_DEVICE void synchronize(const Group& group) {
  group.sync();
}
template <class Group>
__GPU2CPU_DEVICE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
__GPU2CPU_DEVICE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
__GPU2CPU_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__GPU2CPU_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments)
    -> decltype(group.shfl(function(static_cast<Arguments&&>(arguments)...), 0)) {
  decltype(group.shfl(function(static_cast<Arguments&&>(arguments)...), 0)) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
