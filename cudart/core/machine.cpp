#include "core/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/support.h"

namespace gpu2cpu {
namespace {

constexpr long kMaxWorkers = 1024;

// Reads up to two numbers from a control file. What is missing, or is "max", stays as it was.
void read_numbers(const char* folder, const char* name, long* first, long* second) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE* file = fopen(path, "re");
  if (!file) return;
  long a, b;
  int count = fscanf(file, "%ld %ld", &a, &b);
  if (count >= 1) *first = a;
  if (count == 2 && second) *second = b;
  fclose(file);
}

unsigned quota_of(const char* folder) {
  long quota = 0, period = 0;
  read_numbers(folder, "cpu.max", &quota, &period);
  read_numbers(folder, "cpu.cfs_quota_us", &quota, nullptr);
  read_numbers(folder, "cpu.cfs_period_us", &period, nullptr);
  return quota > 0 && period > 0 ? divide_up(quota, period) : 0;
}

unsigned stricter_limit(unsigned a, unsigned b) { return a && b ? std::min(a, b) : a | b; }

unsigned affinity_cores() {
  cpu_set_t sets[8];
  // The main thread's mask, because OpenMP may have bound the calling thread to one core.
  if (sched_getaffinity(getpid(), sizeof sets, sets) != 0) return std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
  return CPU_COUNT_S(sizeof sets, sets);
}

unsigned choose_worker_count() {
  const char* text = getenv("GPU2CPU_THREADS");
  if (!text || !*text) return std::min<long>(usable_cores(), kMaxWorkers);
  char* end;
  long count = strtol(text, &end, 10);
  if (!*end && count >= 1 && count <= kMaxWorkers) return count;
  print_error("ignoring GPU2CPU_THREADS=%s: it must be a number from 1 to %ld", text, kMaxWorkers);
  return std::min<long>(usable_cores(), kMaxWorkers);
}

}  // namespace

unsigned cgroup_cores(const char* membership, const char* root) {
  FILE* file = fopen(membership, "re");
  if (!file) return 0;
  unsigned cores = 0;
  // Lines are "id:controllers:/group". Version 2 has no controllers, and version 1 mounts each list by its
  // name.
  for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);) {
    char* rest = line;
    strsep(&rest, ":");
    const char* controllers = strsep(&rest, ":");
    const char* group = strsep(&rest, "\n");
    if (!group || (*controllers && !strstr(controllers, "cpu"))) continue;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group);
    for (char* slash; (slash = strrchr(folder + strlen(root), '/')); *slash = 0)
      cores = stricter_limit(cores, quota_of(folder));
  }
  fclose(file);
  return cores;
}

unsigned usable_cores() {
  static const unsigned cores =
      stricter_limit(affinity_cores(), cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
  return cores;
}

unsigned worker_count() {
  static const unsigned count = choose_worker_count();
  return count;
}

size_t total_memory() {
  static const size_t bytes = size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return bytes;
}

const char* x86_name(unsigned level) {
  constexpr const char* names[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "x86-64-v4-vbmi"};
  return level - 1 < sizeof names / sizeof *names ? names[level - 1] : "unknown";
}

unsigned x86_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
#define HAS __builtin_cpu_supports
  if (!HAS("sse4.2") || !HAS("ssse3") || !HAS("popcnt")) return 1;
  if (!HAS("avx2") || !HAS("fma") || !HAS("bmi") || !HAS("bmi2")) return 2;
  if (!HAS("avx512f") || !HAS("avx512bw") || !HAS("avx512cd") || !HAS("avx512dq") || !HAS("avx512vl"))
    return 3;
  if (!HAS("avx512vbmi") || !HAS("avx512vbmi2") || !HAS("avx512vpopcntdq") || !HAS("avx512bitalg") ||
      !HAS("avx512vnni"))
    return 4;
#undef HAS
  return 5;
#else
  return 0;
#endif
}

}  // namespace gpu2cpu
