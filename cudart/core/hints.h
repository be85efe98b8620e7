// The attributes of streams and launches that tune a GPU. They are checked, and kept only to be read back.
#pragma once
#include "core/errors.h"

namespace gpu2cpu {

constexpr int kLeastPriority = 0, kGreatestPriority = -5;
constexpr size_t kMaxAccessWindowBytes = 128 * MiB;

struct Hints {
  cudaError_t get(cudaLaunchAttributeID, cudaLaunchAttributeValue&) const;
  cudaError_t set(cudaLaunchAttributeID, const cudaLaunchAttributeValue&);
  void set_priority(int wanted) {
    priority = std::clamp(wanted, kGreatestPriority, kLeastPriority);
    asked_priority = wanted;
  }

  cudaAccessPolicyWindow window = {};
  cudaSynchronizationPolicy policy = cudaSyncPolicyAuto;
  int priority = 0;
  int asked_priority = 0;  // before it was clamped
  cudaLaunchMemSyncDomain domain = cudaLaunchMemSyncDomainDefault;
  cudaLaunchMemSyncDomainMap domain_map = {};
  unsigned carveout = 0;
};

}  // namespace gpu2cpu
