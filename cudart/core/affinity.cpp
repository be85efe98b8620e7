#include "core/affinity.h"

#include <stdlib.h>
#include <unistd.h>

#include <vector>

// Null unless the program has an OpenMP library.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] int omp_get_num_places();
[[gnu::weak, gnu::visibility("default")]] int omp_get_place_num_procs(int place);
[[gnu::weak, gnu::visibility("default")]] void omp_get_place_proc_ids(int place, int* cores);
}

namespace gpu2cpu {

CoreSet CoreSet::of(pid_t process) {
  CoreSet cores;
  sched_getaffinity(process, sizeof cores.words_, cores.words_);
  return cores;
}

// GCC's library binds the main thread as it is loaded, before any code here can look. Its places then tell
// which cores it found.
CoreSet CoreSet::openmp_places() {
  CoreSet cores;
  bool binds = getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") ||
               getenv("KMP_AFFINITY");
  if (!binds || !omp_get_num_places || !omp_get_place_num_procs || !omp_get_place_proc_ids) return cores;
  for (int place = 0; place < omp_get_num_places(); place++) {
    std::vector<int> members(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, members.data());
    for (int core : members) CPU_SET_S(core, sizeof cores.words_, cores.words_);
  }
  return cores;
}

CoreSet CoreSet::given() {
  static const CoreSet places = openmp_places();
  return places.count() ? places : of(getpid());
}

}  // namespace gpu2cpu
