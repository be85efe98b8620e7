#include "core/machine.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif
#include <stdlib.h>
#include <unistd.h>

#include "core/affinity.h"
#include "core/cgroup.h"
#include "core/ranks.h"
#include "core/support.h"

namespace gpu2cpu {
namespace {

const CgroupLimits& cgroup_limits() {
  static const CgroupLimits limits = read_cgroup_limits();
  return limits;
}

unsigned count_usable_cores() {
  unsigned own = CoreSet::given().count();
  if (!own) own = std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
  LocalRanks ranks = find_local_ranks();
  return std::clamp<size_t>(cgroup_limits().cores / ranks.count, 1, ranks.share_of(own));
}

unsigned choose_worker_count() {
  const char* text = getenv("GPU2CPU_THREADS");
  if (!text || !*text) return std::min(usable_cores(), kMaxWorkers);
  char* end;
  long count = strtol(text, &end, 10);
  if (!*end && count >= 1 && count <= kMaxWorkers) return count;
  print_error("ignoring GPU2CPU_THREADS=%s: it must be a number from 1 to %u", text, kMaxWorkers);
  return std::min(usable_cores(), kMaxWorkers);
}

}  // namespace

unsigned usable_cores() {
  static const unsigned cores = count_usable_cores();
  return cores;
}

void unbind_thread() { CoreSet::given().bind_thread(); }

unsigned worker_count() {
  static const unsigned count = choose_worker_count();
  return count;
}

size_t total_memory() {
  static const size_t bytes = size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return std::min(bytes, cgroup_limits().memory_bytes);
}

const char* x86_name(unsigned level) {
  constexpr const char* names[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "x86-64-v4-vbmi"};
  return level - 1 < sizeof names / sizeof *names ? names[level - 1] : "unknown";
}

unsigned x86_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
#define HAS __builtin_cpu_supports
  // gcc's and clang's runtimes do not all know the rest by name.
  unsigned basic = 0, extended = 0, unused;
  __get_cpuid(1, &unused, &unused, &basic, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &extended, &unused);
  constexpr unsigned v2 = bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B;
  constexpr unsigned v3 = bit_F16C | bit_MOVBE | bit_XSAVE;
  if (~basic & v2 || ~extended & bit_LAHF_LM) return 1;
  if (~basic & v3 || ~extended & bit_LZCNT) return 2;
  if (!HAS("avx") || !HAS("avx2") || !HAS("fma") || !HAS("bmi") || !HAS("bmi2")) return 2;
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
