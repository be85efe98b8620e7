#include "core/backlog.h"

namespace gpu2cpu {

Entry* Backlog::find(Ticket ticket) const {
  if (!ticket) return nullptr;
  for (Entry* last : lasts_)
    for (Entry* entry = last; entry && entry->ticket >= ticket; entry = entry->previous)
      if (entry->ticket == ticket) return entry;
  return nullptr;
}

void Backlog::append(Entry& entry) {
  for (Entry*& last : lasts_) {
    if (!(last->order == entry.order)) continue;
    entry.previous = last;
    last->next = &entry;
    last = &entry;
    return;
  }
  lasts_.push_back(&entry);
}

void Backlog::remove(Entry& entry) {
  if (entry.next) {
    entry.next->previous = nullptr;
    return;
  }
  for (Entry*& last : lasts_)
    if (last == &entry) last = lasts_.back();
  lasts_.pop_back();
}

void Backlog::forget(const Follower& follower) {
  for (Entry* last : lasts_) {
    for (Entry* entry = last; entry; entry = entry->previous) {
      auto& followers = entry->followers;
      followers.erase(std::remove(followers.begin(), followers.end(), &follower), followers.end());
    }
  }
}

}  // namespace gpu2cpu
