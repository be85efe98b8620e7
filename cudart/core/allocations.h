// The table of the memory that CUDA knows about.
#pragma once
#include <vector>

#include "core/errors.h"

// A pool only keeps accounts: its memory comes from the same place as cudaMalloc's.
struct CUmemPoolHandle_st {
  uint64_t used = 0, used_high = 0, reserved_high = 0, release_threshold = 0, max_size = 0;
  int reuse[3] = {1, 1, 1};  // the three cudaMemPoolReuse attributes
};

namespace gpu2cpu {

// Which call made an allocation, and so which one may end it.
enum class Origin { kDevice, kHost, kRegistered, kVariable, kArray, kBuffer };

struct Allocation {
  char* base;
  size_t size;
  cudaMemoryType type;
  Origin origin;
  unsigned flags;
  cudaMemPool_t pool;
};

// Returns null if there is no memory.
void* allocate(size_t size, cudaMemoryType, Origin, unsigned flags = 0, cudaMemPool_t = nullptr);
// Notes memory that belongs to the program. Returns false if it overlaps an allocation.
bool track_foreign(void* base, size_t size, cudaMemoryType, Origin, unsigned flags);
// Returns false unless an allocation of that origin starts at `base`.
bool release(void* base, Origin);
// Releases all but variables and arrays.
void release_everything();

// A graph's allocation keeps its address while any node pins it, and comes to life each time the graph runs.
void pin(void* base);
void unpin(void* base);
void make_live(void* base, cudaMemPool_t);

// Finds the allocation that holds an address.
bool find_allocation(const void* address, Allocation&);
// Whether the range is not null and does not run off the end of an allocation.
bool is_valid_range(const void* address, size_t size);

std::vector<Allocation> all_allocations();
size_t allocated_bytes();

}  // namespace gpu2cpu
