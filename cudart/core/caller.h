// A host that lends memory to one launch, and hears what it has to say. The Python package is one.
#pragma once
#include <string>

#include "core/support.h"

namespace gpu2cpu {

struct Buffer {
  char* start;
  size_t size;
  const char* name;
};

// Text that would otherwise go to a standard stream.
class Transcript {
 public:
  static constexpr size_t kLimit = 64 * MiB;  // a kernel may print until it is interrupted

  void add(const char* text, size_t size) {
    std::lock_guard lock(mutex_);
    text_.append(text, std::min(size, kLimit - text_.size()));
  }
  std::string take() { return std::move(text_); }

 private:
  std::mutex mutex_;
  std::string text_;
};

struct Caller {
  const Buffer* buffers;  // they may overlap
  size_t buffer_count;
  bool has_other_memory;  // whether the kernel may hold pointers beyond those buffers
  Transcript output;      // of printf
  Transcript findings;    // of the sanitizer, as lines of JSON

  // Returns null unless a buffer starts at the address.
  const Buffer* find(const void* address) const {
    for (const Buffer* buffer = buffers; buffer < buffers + buffer_count; buffer++)
      if (address == buffer->start) return buffer;
    return nullptr;
  }
};

}  // namespace gpu2cpu
