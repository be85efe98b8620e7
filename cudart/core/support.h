// Locks, clocks and tables that the whole runtime uses.
//
// The runtime is called from the first constructors and from the last destructors, so each of its globals is
// initialised statically and never destroyed.
#pragma once
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "core/abi.h"

namespace gpu2cpu {

constexpr size_t divide_up(size_t n, size_t by) { return n / by + (n % by != 0); }
constexpr size_t round_up(size_t n, size_t to) { return divide_up(n, to) * to; }
constexpr size_t KiB = 1024, MiB = KiB * KiB;
constexpr size_t kCacheLine = 64;
constexpr int kMaxDevices = GPU2CPU_MAX_DEVICES;

// Whether `count` items from `start` end within `limit`.
constexpr bool fits(size_t start, size_t count, size_t limit) {
  return start <= limit && count <= limit - start;
}

// Guards the tables of modules, allocations, handles and graphs. It is never held while work runs or is
// waited for.
extern std::recursive_mutex table_mutex;

// A global that is constructed on first use and never destroyed. Its user holds the lock that guards it.
template <class T>
class Lazy {
 public:
  T& operator*() { return *(value_ ? value_ : value_ = new T); }
  T* operator->() { return &**this; }

 private:
  T* value_ = nullptr;
};

// These return the value with the key, with the greatest key up to it, and with the least key above it, or
// null.
template <class Map>
typename Map::mapped_type* lookup(Map& map, typename Map::key_type key) {
  auto entry = map.find(key);
  return entry == map.end() ? nullptr : &entry->second;
}
template <class Map>
typename Map::mapped_type* lookup_floor(Map& map, typename Map::key_type key) {
  auto entry = map.upper_bound(key);
  return entry == map.begin() ? nullptr : &std::prev(entry)->second;
}
template <class Map>
typename Map::mapped_type* lookup_above(Map& map, typename Map::key_type key) {
  auto entry = map.upper_bound(key);
  return entry == map.end() ? nullptr : &entry->second;
}

// The live objects of one type, so that a stale handle is an error rather than a crash.
template <class T>
class Handles {
 public:
  T* add(T* object) {
    std::lock_guard lock(table_mutex);
    live_->insert(object);
    return object;
  }
  bool has(const T* object) {
    std::lock_guard lock(table_mutex);
    return live_->count(object);
  }
  bool remove(const T* object) {
    std::lock_guard lock(table_mutex);
    return live_->erase(object);
  }
  std::vector<T*> all() {
    std::lock_guard lock(table_mutex);
    std::vector<T*> objects;
    for (const void* object : *live_) objects.push_back(static_cast<T*>(const_cast<void*>(object)));
    return objects;
  }

 private:
  Lazy<std::set<const void*>> live_;
};

// Memory that is kept between launches and only grows. Its contents do not survive growth.
class Arena {
 public:
  static constexpr size_t kAlignment = GPU2CPU_ARENA_ALIGN;
  Arena() = default;
  Arena(const Arena&) = delete;
  ~Arena();
  // Returns null if there is no memory.
  char* reserve(size_t bytes) { return bytes < size_ ? memory_ : grow(bytes); }

 private:
  char* grow(size_t bytes);
  char* allocation_ = nullptr;
  char* memory_ = nullptr;
  size_t size_ = 0;
};

uint64_t nanoseconds();

// A cheaper clock for heuristics. Its rate may be off by a factor of two.
inline uint64_t rough_nanoseconds() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc() / 3;
#else
  return nanoseconds();
#endif
}

inline void relax_cpu() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("isb");
#endif
}

// Sleeps if `word` still holds `value`. It may return for no reason.
void futex_wait(std::atomic<uint32_t>& word, uint32_t value);
void futex_wake(std::atomic<uint32_t>& word, int count);

// Starts a detached thread that takes none of the program's asynchronous signals.
bool start_thread(const char* name, void* (*main)(void*), void* argument);

// Prints "gpu2cpu: " and a line to standard error.
__attribute__((format(printf, 1, 2))) void print_error(const char* format, ...);

}  // namespace gpu2cpu
