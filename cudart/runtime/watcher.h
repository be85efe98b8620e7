// What the runtime tells the sanitizer. A program that was built without --sanitize links none of it.
#pragma once
#include "support.h"

namespace gpu2cpu {

struct Allocation;
class Grid;
struct Thread;

// Follows the blocks that run, one after another, on one array of threads.
class BlockWatcher {
 public:
  virtual ~BlockWatcher() = default;
  virtual void begin(uint64_t id) = 0;
  virtual void pass_barrier() = 0;
  virtual void pass_grid_barrier() = 0;
  // The members of the warp that starts at `lanes` do their operation. The `live` lanes have not exited.
  virtual void meet(const Thread* lanes, uint32_t members, uint32_t live) = 0;
  virtual void deadlock() = 0;
};

// Follows one launch of a kernel that has checks.
class GridWatcher {
 public:
  // The result belongs to this watcher.
  virtual BlockWatcher* watch(const Thread* threads) = 0;
  virtual void poll() = 0;

 protected:
  ~GridWatcher() = default;
};

class Watcher {
 public:
  // Runs a kernel that has checks.
  virtual void run(Grid&) = 0;
  virtual void ran_unchecked() = 0;

  // The caller holds `tables`.
  virtual void allocated(const Allocation&) = 0;
  virtual void freed(const Allocation&) = 0;

  // The host asks for a copy or fill that touches these bytes.
  virtual void will_transfer(const void* start, size_t size) = 0;
  // `from` is null for a fill.
  virtual void transferred(const void* to, const void* from, size_t size) = 0;

 protected:
  ~Watcher() = default;
};

// Set before any constructor of the program runs, if at all.
inline Watcher* watcher;

}  // namespace gpu2cpu
