#include "allocations.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "machine.h"
#include "watcher.h"

namespace gpu2cpu {
namespace {

constexpr size_t kAlignment = 256, kHugePage = 2 * MiB, kLargeBytes = MiB;

// A GPU hands out memory in large pages, and real programs overrun their buffers a little without noticing.
constexpr size_t kSmallSlack = 256, kLargeSlack = 64 * KiB;

struct Mapping {
  char* start;
  size_t size;
};

struct Record : Allocation {
  Mapping mapping;  // of a large allocation
  unsigned holders;
  bool live;
};

AddressMap records;
size_t device_bytes;

// Freed mappings are kept, so that a loop that allocates and frees does not fault its pages in again each
// time.
constexpr size_t kMaxSpareBytes = 256 * MiB;
Mapping spares[8];

bool take_spare(size_t size, Mapping& mapping) {
  for (Mapping& spare : spares) {
    if (spare.size < size || spare.size > size + size / 4) continue;
    mapping = spare;
    spare = {};
    return true;
  }
  return false;
}

void unmap(Mapping mapping) {
  size_t kept = mapping.size;
  for (Mapping& spare : spares) kept += spare.size;
  for (Mapping& spare : spares) {
    if (spare.size || kept > kMaxSpareBytes) continue;
    spare = mapping;
    return;
  }
  munmap(mapping.start, mapping.size);
}

char* map_large(size_t size, Mapping& mapping) {
  // Buffers that start at the same offset in a huge page would share cache sets, and alias in the store
  // buffer.
  constexpr size_t kStaggerStep = 8 * KiB + 3 * kAlignment, kStaggerCount = 16;
  static unsigned count;
  size_t offset = (count++ * 5 % kStaggerCount + 1) * kStaggerStep;

  size_t bytes = round_up(kStaggerCount * kStaggerStep + size + kLargeSlack, kHugePage) + kHugePage;
  if (!take_spare(bytes, mapping)) {
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    madvise(start, bytes, MADV_HUGEPAGE);
    mapping = {static_cast<char*>(start), bytes};
  }
  return reinterpret_cast<char*>(round_up(reinterpret_cast<uintptr_t>(mapping.start), kHugePage) + offset);
}

// Small allocations start as zeros, like large ones and like a GPU's first.
char* allocate_small(size_t size) {
  size_t bytes = round_up(size, kAlignment) + kSmallSlack;
  void* memory = aligned_alloc(kAlignment, bytes);
  return static_cast<char*>(memory ? memset(memory, 0, bytes) : nullptr);
}

bool is_foreign(const Record& record) {
  return record.origin == Origin::kRegistered || record.origin == Origin::kVariable;
}

void set_live(Record& record, bool live) {
  if (record.live == live) return;
  record.live = live;
  if (watcher) live ? watcher->allocated(record) : watcher->freed(record);
  size_t change = live ? record.size : -record.size;
  if (record.type != cudaMemoryTypeHost && !is_foreign(record)) device_bytes += change;
  if (cudaMemPool_t pool = record.pool) {
    pool->used += change;
    pool->used_high = max(pool->used_high, pool->used);
    pool->reserved_high = max(pool->reserved_high, pool->used);
  }
}

void destroy_if_unused(Record* record) {
  if (record->live || record->holders) return;
  records.erase(record->base);
  if (record->mapping.size)
    unmap(record->mapping);
  else if (!is_foreign(*record))
    free(record->base);
  delete record;
}

void add(const Allocation& allocation, Mapping mapping) {
  auto* record = new Record{allocation, mapping, 0, false};
  records.set(record->base, record);
  set_live(*record, true);
}

Record* starting_at(const void* base) { return static_cast<Record*>(records.find(base)); }

Record* holding(const void* address) {
  auto* record = static_cast<Record*>(records.at_or_below(address));
  return record && address < record->base + record->size ? record : nullptr;
}

}  // namespace

void* allocate(size_t size, cudaMemoryType type, Origin origin, unsigned flags, cudaMemPool_t pool) {
  Lock lock(tables);
  if (size > total_memory() - min(total_memory(), device_bytes)) return nullptr;
  if (pool && pool->max_size && pool->used + size > pool->max_size) return nullptr;
  Mapping mapping{};
  char* base = size >= kLargeBytes ? map_large(size, mapping) : allocate_small(size);
  if (base) add({base, size, type, origin, flags, pool}, mapping);
  return base;
}

bool track_foreign(void* base, size_t size, cudaMemoryType type, Origin origin, unsigned flags) {
  Lock lock(tables);
  char* start = static_cast<char*>(base);
  auto* next = static_cast<Record*>(records.above(start));
  if (holding(start) || starting_at(start) || (next && next->base < start + size)) return false;
  add({start, size, type, origin, flags, nullptr}, {});
  return true;
}

bool release(void* base, Origin origin) {
  Lock lock(tables);
  Record* record = starting_at(base);
  if (!record || record->origin != origin || !record->live) return false;
  set_live(*record, false);
  destroy_if_unused(record);
  return true;
}

void release_everything() {
  Lock lock(tables);
  for (void* at = nullptr; auto* record = static_cast<Record*>(records.above(at));) {
    at = record->base;
    if (record->origin != Origin::kVariable && record->origin != Origin::kArray) release(at, record->origin);
  }
}

void hold(void* base) {
  Lock lock(tables);
  starting_at(base)->holders++;
}

void let_go(void* base) {
  Lock lock(tables);
  Record* record = starting_at(base);
  record->holders--;
  destroy_if_unused(record);
}

void revive(void* base, cudaMemPool_t pool) {
  Lock lock(tables);
  Record& record = *starting_at(base);
  record.pool = pool;
  set_live(record, true);
}

bool find_allocation(const void* address, Allocation& allocation) {
  Lock lock(tables);
  Record* record = holding(address);
  if (record) allocation = *record;
  return record;
}

bool is_valid_range(const void* address, size_t size) {
  Allocation allocation;
  // A program may register just a part of a buffer.
  if (!find_allocation(address, allocation) || allocation.origin == Origin::kRegistered) return address;
  return size <= size_t(allocation.base + allocation.size - static_cast<const char*>(address));
}

size_t allocated_bytes() {
  Lock lock(tables);
  return device_bytes;
}

}  // namespace gpu2cpu
