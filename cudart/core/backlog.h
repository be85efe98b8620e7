// The tasks that have not finished, and who waits for each. The queue's mutex guards all of it.
#pragma once
#include <vector>

#include "core/queue.h"

namespace gpu2cpu {

// When a task will be done. It is never sooner than a task that it follows.
enum class Pace {
  kInCall,      // before the call that submits it returns
  kBackground,  // later, but without anybody's help
  kBlocking,    // perhaps only once the host has done something
};

// A task or a thread that goes on when some entries have finished.
struct Follower {
  unsigned awaited = 0;
  pthread_cond_t* sleeper = nullptr;  // null for an entry that is left to the helpers
};

struct Entry : Follower {
  Entry(Task& task, StreamOrder order) : task(&task), order(order) {}

  void add_follower(Follower& follower) {
    followers.push_back(&follower);
    follower.awaited++;
  }

  Task* task;
  StreamOrder order;
  Ticket ticket = 0;
  Pace pace = Pace::kInCall;
  bool limited = false;  // it counts towards its stream's limit
  bool started = false;  // by its caller, and has migrated
  std::vector<Follower*> followers;
  Entry *previous = nullptr, *next = nullptr;  // in its stream
};

class Backlog {
 public:
  // The last entry of each stream that has any. Whoever follows it follows the whole stream.
  const std::vector<Entry*>& lasts() const { return lasts_; }
  // Returns null if the task has finished.
  Entry* find(Ticket) const;

  void append(Entry&);
  // The entry must be the first of its stream.
  void remove(Entry&);
  // Takes a follower that gives up off every entry.
  void forget(const Follower&);

 private:
  std::vector<Entry*> lasts_;
};

}  // namespace gpu2cpu
