#include "sanitizer/lending.h"

#include "sanitizer/memory.h"

namespace gpu2cpu::sanitize {

// Views of one array become one region, so that a race between them is seen.
Loan::Loan(const Caller* caller) {
  if (!caller) return;
  std::multimap<const void*, Buffer> sorted;
  for (size_t i = 0; i < caller->buffer_count; i++)
    sorted.emplace(caller->buffers[i].start, caller->buffers[i]);
  for (const auto& [start, buffer] : sorted) {
    Buffer* last = buffers_.empty() ? nullptr : &buffers_.back();
    if (last && (buffer.start == last->start || buffer.start < last->start + last->size))
      last->size = std::max<size_t>(last->size, buffer.start + buffer.size - last->start);
    else
      buffers_.push_back(buffer);
  }
  lend();
}

// A buffer may be a view of a variable or of an allocation, which keeps its own region.
void Loan::lend() {
  for (const Buffer& buffer : buffers_)
    if (const Region* known = regions::find(buffer.start); !known || !known->live)
      regions::add({buffer.start, buffer.size, Space::kBuffer, buffer.name});
}

void Loan::withdraw() {
  for (const Buffer& buffer : buffers_) {
    Region* region = regions::find(buffer.start);
    if (!region || region->name != buffer.name) continue;
    regions::end(*region, nullptr);
    regions::drop_if_ended(buffer.start);
  }
}

void Loan::yield() {
  if (!GlobalLock::is_wanted()) return;
  withdraw();
  GlobalLock::yield();
  lend();
}

}  // namespace gpu2cpu::sanitize
