// The limits that control groups put on this process.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace gpu2cpu {

// Each is the strictest of the process's group and those above it, under either version of cgroups.
struct CgroupLimits {
  size_t cores = SIZE_MAX;  // the CPU quota, rounded up
  size_t memory_bytes = SIZE_MAX;
};

// `root` goes in front of every path that is read.
CgroupLimits read_cgroup_limits(const char* root = "");

}  // namespace gpu2cpu
