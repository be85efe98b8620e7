// What the host offers this process.
#pragma once
#include <stddef.h>

namespace gpu2cpu {

// The cores that the affinity mask and the cgroup's quota allow.
unsigned usable_cores();

// How many threads run a launch, the caller included: GPU2CPU_THREADS, or else the usable cores.
unsigned worker_count();

size_t total_memory();

// The x86-64 micro-architecture level of this CPU, or 0 on other machines.
unsigned x86_level();
// What --cpu calls a level.
const char* x86_name(unsigned level);

// The CPU quota in whole cores, or 0 for none, of a process whose /proc/self/cgroup is the file `membership`,
// with the hierarchies mounted under `root`.
unsigned cgroup_cores(const char* membership, const char* root);

}  // namespace gpu2cpu
