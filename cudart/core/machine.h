// What the host offers this process.
#pragma once
#include <stddef.h>

namespace gpu2cpu {

constexpr unsigned kMaxWorkers = 1024;

// The cores that the affinity mask and the cgroup's quota allow, or an MPI rank's share of those.
unsigned usable_cores();

// Lets a new thread run on all the cores of the process. The thread that started it may be bound to one.
void unbind_thread();

// How many threads run a launch, the caller included: GPU2CPU_THREADS, or else the usable cores.
unsigned worker_count();

// The machine's memory, or the cgroup's limit if that is less.
size_t total_memory();

// The x86-64 micro-architecture level of this CPU, or 0 on other machines.
unsigned x86_level();
// What --cpu calls a level.
const char* x86_name(unsigned level);

}  // namespace gpu2cpu
