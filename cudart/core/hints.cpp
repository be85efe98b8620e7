#include "core/hints.h"

namespace gpu2cpu {
namespace {

bool is_valid_window(const cudaAccessPolicyWindow& window) {
  return window.num_bytes <= kMaxAccessWindowBytes && window.hitRatio >= 0 && window.hitRatio <= 1 &&
         unsigned(window.hitProp) <= cudaAccessPropertyPersisting &&
         unsigned(window.missProp) < cudaAccessPropertyPersisting;
}

template <class T>
cudaError_t assign_if(bool is_valid, T& to, const T& from) {
  if (is_valid) to = from;
  return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

}  // namespace

cudaError_t Hints::get(cudaLaunchAttributeID attribute, cudaLaunchAttributeValue& value) const {
  switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow:
      return value.accessPolicyWindow = window, cudaSuccess;
    case cudaLaunchAttributeSynchronizationPolicy:
      return value.syncPolicy = policy, cudaSuccess;
    case cudaLaunchAttributePriority:
      return value.priority = priority, cudaSuccess;
    case cudaLaunchAttributeMemSyncDomain:
      return value.memSyncDomain = domain, cudaSuccess;
    case cudaLaunchAttributeMemSyncDomainMap:
      return value.memSyncDomainMap = domain_map, cudaSuccess;
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return value.sharedMemCarveout = carveout, cudaSuccess;
    default:
      return cudaErrorInvalidValue;
  }
}

cudaError_t Hints::set(cudaLaunchAttributeID attribute, const cudaLaunchAttributeValue& value) {
  switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow:
      return assign_if(is_valid_window(value.accessPolicyWindow), window, value.accessPolicyWindow);
    case cudaLaunchAttributeSynchronizationPolicy:
      return assign_if(
          value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync, policy,
          value.syncPolicy);
    case cudaLaunchAttributePriority:
      return set_priority(value.priority), cudaSuccess;
    case cudaLaunchAttributeMemSyncDomain:
      return assign_if(unsigned(value.memSyncDomain) <= cudaLaunchMemSyncDomainRemote, domain,
                       value.memSyncDomain);
    case cudaLaunchAttributeMemSyncDomainMap:  // a device has one domain
      return assign_if(!value.memSyncDomainMap.default_ && !value.memSyncDomainMap.remote, domain_map,
                       value.memSyncDomainMap);
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return assign_if(
          value.sharedMemCarveout <= 100 || int(value.sharedMemCarveout) == cudaSharedmemCarveoutDefault,
          carveout, value.sharedMemCarveout);
    default:
      return cudaErrorInvalidValue;
  }
}

}  // namespace gpu2cpu
