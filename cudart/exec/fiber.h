// Stacks, and switching between them. All device code runs on a fiber, so that its stack does not depend on
// who launched it, and so that a trap can drop it.
#pragma once
#include <vector>

#include "core/support.h"

namespace gpu2cpu {

class Fiber {
 public:
  // What a fiber runs. It returns the fiber that goes on.
  using Entry = Fiber& (*)(void* argument);

  // Stands for the calling thread's own stack.
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  ~Fiber();
  // Returns null if there is no memory.
  static Fiber* create(size_t stack_bytes);

  // Makes the next switch to this fiber call `entry`, whatever it was doing.
  void restart(Entry entry, void* argument);
  // Suspends this fiber, which is the running one.
  void switch_to(Fiber& next);
  [[noreturn]] void exit_to(Fiber& next);

  // The frames of suspended code, kept elsewhere while other code has the stack.
  struct Image {
    std::vector<char> frames;
    void* sanitizer_state = nullptr;
  };
  void save(Image&) const;
  // Makes the next switch to this fiber go on with code that was saved from it.
  void restore(const Image&);

  size_t stack_bytes() const { return size_; }
  char* stack_top() const { return top_; }
  bool overflowed_at(const void* address) const;

  Fiber* next_idle = nullptr;

 private:
  [[noreturn]] static void main(Fiber* previous, Fiber* self);
  void announce_departure(Fiber& next, bool returning);
  void announce_arrival(Fiber& previous);

  void* saved_stack_pointer_ = nullptr;
  char* top_ = nullptr;
  Entry entry_ = nullptr;
  void* argument_ = nullptr;
  const char* bottom_ = nullptr;
  size_t size_ = 0;
  bool guarded_ = false;
  [[maybe_unused]] void* sanitizer_state_ = nullptr;
};

}  // namespace gpu2cpu
