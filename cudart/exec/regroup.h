// Running a launch as the version of its kernel would have it: with its axes turned, and its blocks fused.
#pragma once
#include "exec/block.h"

namespace gpu2cpu {

// Whether a version can run a launch, and is worth taking for it.
bool accepts(const gpu2cpu_version&, const Launch&);

// One thread's way of running the blocks of a launch in distributed code. It numbers them in the turned grid.
class Regrouping {
 public:
  explicit Regrouping(Thread&);

  // Runs about these blocks. It moves both ends back to where a wide block starts, so spans that divide the
  // grid among them still do.
  void run(Span blocks);

 private:
  uint64_t snap(uint64_t id) const;
  void run_row(uint64_t row, uint32_t first, uint32_t end);
  void run_leftovers(Span blocks);
  void show_turned(uint32_t fused);

  Thread& thread_;
  const Grid& launch_;
  const gpu2cpu_version& version_;
  const dim3 grid_, block_;  // turned
  // How many blocks make a wide one, or 0. The counts between are the doublings.
  uint32_t fewest_, most_;
};

// The block of the launch that a thread is in. If blocks are fused, it is the first of them.
void find_launched_block(const Thread&, uint32_t index[3]);

}  // namespace gpu2cpu
