// Locks, clocks and tables that the whole runtime uses.
//
// The runtime is called from the first constructors and from the last destructors, so each of its globals is
// initialised statically and never destroyed. Its sources are compiled on users' machines, so they include
// few standard headers.
#pragma once
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#include <atomic>

namespace gpu2cpu {

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}
constexpr size_t divide_up(size_t n, size_t by) { return n / by + (n % by != 0); }
constexpr size_t round_up(size_t n, size_t to) { return divide_up(n, to) * to; }
constexpr size_t KiB = 1024, MiB = KiB * KiB;
constexpr size_t kCacheLine = 64;

class Lock {
 public:
  explicit Lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  ~Lock() { pthread_mutex_unlock(&mutex_); }
  Lock(const Lock&) = delete;

 private:
  pthread_mutex_t& mutex_;
};

// Guards the tables of modules, allocations, handles and graphs. It is recursive, and is never held while
// work runs or is waited for.
extern pthread_mutex_t tables;

// An ordered map between pointers. Its user holds `tables`.
class AddressMap {
 public:
  void set(const void* key, void* value);
  void erase(const void* key);
  void* find(const void* key) const;
  void* at_or_below(const void* key) const;
  void* above(const void* key) const;

 private:
  struct Entries;
  Entries* entries_ = nullptr;
};

// The live objects of one type, so that a stale handle is an error rather than a crash.
template <class T>
class Handles {
 public:
  T* add(T* object) {
    Lock lock(tables);
    live_.set(object, object);
    return object;
  }
  bool has(const T* object) const {
    Lock lock(tables);
    return live_.find(object);
  }
  bool remove(const T* object) {
    Lock lock(tables);
    if (!live_.find(object)) return false;
    live_.erase(object);
    return true;
  }

 private:
  AddressMap live_;
};

// Memory that is kept between launches and only grows. Its contents do not survive growth.
class Arena {
 public:
  static constexpr size_t kAlignment = 1024;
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

// Keeps dlclose from unmapping the runtime once threads or handlers point into it.
void stay_loaded();

// Prints "gpu2cpu: " and a line to standard error.
__attribute__((format(printf, 1, 2))) void complain(const char* format, ...);

}  // namespace gpu2cpu
