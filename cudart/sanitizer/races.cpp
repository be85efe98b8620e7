// Finds accesses that conflict and are not ordered.
#include <string.h>

#include "sanitizer/launch.h"

namespace gpu2cpu::sanitize {
namespace {

// Beyond this, the threads that write the bytes of one word overwrite each other's records.
constexpr size_t kMaxByteCells = 16 * MiB / sizeof(Cell);

bool is_plain(const Record& record) { return Strength(record.strength) == Strength::kPlain; }

class RaceCheck {
 public:
  RaceCheck(BlockState& block, const Access& access)
      : block_(block),
        access_(access),
        in_shared_(access.region.is_shared()),
        writes_(access.site.action != Action::kRead) {
    Strength strength = access.site.strength;
    if (writes_ && strength != Strength::kPlain) {
      block.release(access.thread.id, strength == Strength::kAtomic);
      if (block.has_fenced()) strength = Strength::kAtomic;  // a volatile write after a fence raises a flag
    }
    own_ = {block.serial,
            block.launch.now,
            block.launch.number(access.site),
            access.thread.id,
            0,
            static_cast<uint32_t>(strength)};
  }

  void check_word(Cell& cell, unsigned bytes) {
    ByteCells& split = in_shared_ ? block_.byte_cells : block_.launch.byte_cells;
    if (!is_current(cell.write) || cell.write.strength != kSplit) {
      if (bytes == kWholeWord || !(writes_ || in_shared_) || split.size() >= kMaxByteCells)
        return check_cell(cell, bytes);
      split.insert(split.end(), kWordBytes, cell);
      cell = {{block_.serial, uint32_t(split.size() - kWordBytes), 0, 0, 0, kSplit}, {}};
    }
    for (unsigned byte : Lanes{bytes}) check_cell(split[cell.write.time + byte], 1 << byte);
  }

 private:
  bool is_current(const Record& record) const {
    return in_shared_ ? record.block == block_.serial : block_.launch.owns(record);
  }
  Order order(const Record& record) const { return block_.order(record, own_.thread); }

  void check_cell(Cell& cell, unsigned bytes) {
    own_.bytes = bytes;
    bool written = is_current(cell.write), has_other = is_current(cell.other), rewrites = false;
    if (written && cell.write.bytes & bytes) {
      if (access_.site.flags & kAcquires && !is_plain(cell.write)) {
        uint32_t& acquired = block_.states[own_.thread].acquired;
        acquired = std::max(acquired, cell.write.time);
      }
      if (Order found = conflict(cell.write); found != Order::kOrdered) {
        rewrites = access_.new_bytes && !memcmp(access_.new_bytes, access_.address, access_.size);
        report(cell.write, found, rewrites);
      }
    }
    if (writes_ && has_other && cell.other.bytes & bytes) {
      if (Order found = conflict(cell.other); found != Order::kOrdered) report(cell.other, found, rewrites);
    }

    if (!writes_) {
      // An older read that is not ordered stays: whatever races with this one most likely races with it too.
      bool outranks = is_plain(own_) && !is_plain(cell.other);
      bool follows =
          has_other && is_plain(own_) == is_plain(cell.other) && order(cell.other) == Order::kOrdered;
      if (!has_other || outranks || follows) cell.other = own_;
      return;
    }
    // Later atomics still have to be compared with the plain write that they started from.
    if (!is_plain(own_) && written && is_plain(cell.write))
      cell.other = cell.write;
    else if (is_plain(own_) && !(cell.other.bytes & ~bytes))
      cell.other = {};
    cell.write = own_;
  }

  // Returns kOrdered if the two do not race.
  Order conflict(const Record& earlier) const {
    bool exempt = !is_plain(earlier) && !is_plain(own_) &&
                  Strength(std::max(earlier.strength, own_.strength)) == Strength::kAtomic;
    return exempt ? Order::kOrdered : order(earlier);
  }

  const Kind& classify(const Record& earlier, Order order, bool rewrites) const {
    bool some_volatile = Strength(std::max(earlier.strength, own_.strength)) == Strength::kVolatile;
    if (some_volatile && earlier.block == own_.block && same_warp(earlier.thread, own_.thread))
      return kLockstep;
    if (rewrites) return kSameValue;
    if (!is_plain(earlier) && !is_plain(own_)) return kVolatileRace;
    return order == Order::kUnfenced ? kNoFence : kRace;
  }

  __attribute__((noinline)) void report(const Record& earlier, Order order, bool rewrites) const {
    const LaunchState& launch = block_.launch;
    const Site* other = launch.site(earlier.site);
    const Place* place = other ? &other->place : nullptr;
    Report report{classify(earlier, order, rewrites), &access_.site.place, place};
    if (!report) return;
    report.say(&access_.thread, Text("%s at %s", name_access(access_.site, access_.size).chars,
                                     access_.region.locate(access_.address).chars));
    report.note(place,
                Text("it races with this %s by %s, %s", other ? name_access(*other, 0).chars : "access",
                     name_index("block", earlier.block - launch.first_serial, launch.grid.grid).chars,
                     name_index("thread", earlier.thread, launch.grid.block).chars));
    access_.region.explain(report);
  }

  BlockState& block_;
  const Access& access_;
  bool in_shared_, writes_;
  Record own_;
};

}  // namespace

void check_races(BlockState& block, const Access& access) {
  Region& region = access.region;
  if (!region.can_race() || block.launch.clock_ran_out()) return;
  if (!region.cells) regions::give_cells(region);
  RaceCheck check(block, access);
  uintptr_t at = reinterpret_cast<uintptr_t>(access.address), end = at + access.size;
  Cell* cell = &region.cell_at(access.address);
  for (size_t count; at < end; at += count) {
    count = std::min(end - at, kWordBytes - at % kWordBytes);
    check.check_word(*cell++, ((1u << count) - 1) << at % kWordBytes);
  }
}

Text name_access(const Site& site, size_t size) {
  constexpr const char* kActions[] = {"read", "write", "atomic update"};
  const char* action = kActions[static_cast<int>(site.action)];
  return size ? Text("%s of %zu byte%s", action, size, size == 1 ? "" : "s") : Text("%s", action);
}

}  // namespace gpu2cpu::sanitize
