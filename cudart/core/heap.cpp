#include "core/heap.h"

#include <stdlib.h>

#include <utility>

#include "core/observer.h"

namespace gpu2cpu {
namespace {

struct alignas(16) HeapBlock {
  HeapBlock *next, **link;  // `link` points to this block
  size_t size;
  int device;
  uint32_t mark = kLive;

  static constexpr uint32_t kLive = 0x68656170;
};

struct alignas(kCacheLine) HeapList {
  std::mutex mutex;
  HeapBlock* first = nullptr;
};

std::atomic<size_t> heap_used[kMaxDevices];
HeapList heap_lists[61];

// The C library gives each thread memory from a region of its own, so workers seldom share a list.
HeapList& list_of(const HeapBlock* block) {
  return heap_lists[reinterpret_cast<uintptr_t>(block) / (64 * MiB) % std::size(heap_lists)];
}

// A kernel may be using the heap while another thread forks.
__attribute__((constructor)) void keep_heap_across_fork() {
  auto lock = [] {
    for (HeapList& list : heap_lists) list.mutex.lock();
  };
  auto unlock = [] {
    for (HeapList& list : heap_lists) list.mutex.unlock();
  };
  pthread_atfork(lock, unlock, unlock);
}

void unlink_and_free(HeapBlock* block) {
  *block->link = block->next;
  if (block->next) block->next->link = block->link;
  *static_cast<volatile uint32_t*>(&block->mark) = 0;  // or the store is dropped as dead
  free(block);
}

}  // namespace

void* heap_allocate(int device, size_t size, size_t limit) {
  size_t used = heap_used[device];
  do {
    if (!fits(used, size, limit)) return nullptr;
  } while (!heap_used[device].compare_exchange_weak(used, used + size));
  auto* block = static_cast<HeapBlock*>(malloc(sizeof(HeapBlock) + size));
  if (!block) {
    heap_used[device] -= size;
    return nullptr;
  }
  HeapList& list = list_of(block);
  std::lock_guard lock(list.mutex);
  *block = {list.first, &list.first, size, device};
  if (list.first) list.first->link = &block->next;
  list.first = block;
  return block + 1;
}

bool heap_free(void* memory) {
  if (!memory) return true;
  HeapBlock* block = static_cast<HeapBlock*>(memory) - 1;
  if (block->mark != HeapBlock::kLive) return false;  // a fault must not leave a list locked
  heap_used[block->device] -= block->size;
  std::lock_guard lock(list_of(block).mutex);
  unlink_and_free(block);
  return true;
}

void clear_heap(int device) {
  for (HeapList& list : heap_lists) {
    std::lock_guard lock(list.mutex);
    for (HeapBlock *block = list.first, *next; block; block = next) {
      next = block->next;
      if (block->device != device) continue;
      heap_used[device] -= std::exchange(block->size, 0);
      if (!observer()) unlink_and_free(block);  // the sanitizer may have it in quarantine, to free later
    }
  }
}

}  // namespace gpu2cpu
