// Finds barriers and warp operations that not all of their threads reach.
#include "sanitizer/launch.h"

namespace gpu2cpu::sanitize {

void BlockState::check_barrier() {
  const Thread *first = nullptr, *stray = nullptr;
  for (const Thread* thread = threads_; thread < threads_ + states.size(); thread++) {
    if (thread->wait == Wait::kExit) continue;
    if (!first) first = thread;
    if (!stray && thread->site != first->site) stray = thread;
  }
  for (uint32_t id = 0; id < states.size(); id++)
    if (threads_[id].wait == Wait::kExit) note_skipped(id, first->site, 0);
  if (!stray) return;
  const Place* other = launch.place_of(stray->site);
  if (Report report{kDivergentBarrier, launch.place_of(first->site), other}) {
    report.say(first, Text("other threads wait at a different barrier"));
    report.note(other, Text("%s waits here", name_index("thread", stray->id, launch.grid.block).chars));
  }
}

// A thread may exit instead of reaching an operation. But if one that did reach it later comes to the last
// site of the one that exited, then that one was still live, and went around the operation.
void BlockState::note_skipped(uint32_t thread, const gpu2cpu_site* operation, uint32_t members) {
  Site* site = states[thread].last_site;
  if (!site) return;
  site->skipped = {operation, serial, members, thread};
  states[thread].last_site = nullptr;
}

void BlockState::visit(const Thread& thread, Site& site) {
  states[thread.id].last_site = &site;
  const Skipped& skipped = site.skipped;
  if (skipped.block != serial) return;
  if (skipped.members &&
      !(same_warp(skipped.thread, thread.id) && skipped.members >> thread.id % kWarpSize & 1))
    return;
  if (Report report{skipped.members ? kBadMask : kDivergentBarrier, launch.place_of(skipped.operation)}) {
    Text absent = name_index("thread", skipped.thread, launch.grid.block);
    report.say(&thread, Text(skipped.members ? "the mask names %s, which does not take part"
                                             : "%s does not reach this barrier",
                             absent.chars));
    report.note(&site.place, Text("%s has not exited: it goes on to here", absent.chars));
  }
}

void BlockState::meet(const Thread* lanes, uint32_t members, uint32_t live) {
  const Thread& leader = lanes[*Lanes{members}];
  if (members & ~leader.mask) {
    if (Report report{kBadMask, launch.place_of(leader.site)})
      report.say(&leader, Text("lane %u is not in its own mask 0x%08x", leader.id % kWarpSize, leader.mask));
  }
  for (unsigned lane : Lanes{leader.mask & ~live})
    if (lanes->id + lane < states.size()) note_skipped(lanes->id + lane, leader.site, members);
  if (leader.op == GPU2CPU_WARP_SHUFFLE) {
    for (unsigned lane : Lanes{members}) {
      ThreadState& state = states[lanes->id + lane];
      unsigned source = lanes[lane].source_lane % kWarpSize;
      state.source_was_missing = members & leader.mask && !(members >> source & 1);
      state.received = members >> source & 1 ? states[lanes->id + source].offered : nullptr;
      if (state.source_was_missing) state.missing_source = source;
      if (state.received) state.missing_source = states[lanes->id + source].missing_source;
    }
  }
  order_lanes(lanes->id, members, live);
}

// The runtime goes on to list where each thread waits.
void BlockState::deadlock() {
  const Thread* stuck = nullptr;
  for (const Thread* thread = threads_ + states.size(); thread-- > threads_;)
    if (thread->wait == Wait::kWarp ||
        (thread->wait == Wait::kBarrier && (!stuck || stuck->wait != Wait::kWarp)))
      stuck = thread;
  if (!stuck) return;
  bool in_warp = stuck->wait == Wait::kWarp;
  if (Report report{in_warp ? kBadMask : kDivergentBarrier, launch.place_of(stuck->site)})
    report.say(stuck, in_warp ? Text("some lanes of mask 0x%08x never come with that mask", stuck->mask)
                              : Text("some threads never come"));
}

}  // namespace gpu2cpu::sanitize
