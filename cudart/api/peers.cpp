// Access to the memory of other devices. Any two can be peers.
#include "api/api.h"
#include "core/device.h"

using namespace gpu2cpu;

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  TRY(check_ordinal(device));
  TRY(check_ordinal(peer));
  return store_result(can, device != peer);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  USE_DEVICE();
  REQUIRE(is_device(peer) && peer != current_device(), cudaErrorInvalidDevice);
  REQUIRE(!flags, cudaErrorInvalidValue);
  uint32_t bit = 1u << peer;
  REQUIRE(!(device_settings[current_device()].peers.fetch_or(bit) & bit), cudaErrorPeerAccessAlreadyEnabled);
  return cudaSuccess;
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  USE_DEVICE();
  REQUIRE(is_device(peer), cudaErrorInvalidDevice);
  uint32_t bit = 1u << peer;
  REQUIRE(device_settings[current_device()].peers.fetch_and(~bit) & bit, cudaErrorPeerAccessNotEnabled);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int source, int destination) {
  TRY(check_ordinal(source));
  REQUIRE(is_device(destination) && source != destination, cudaErrorInvalidDevice);
  REQUIRE(attribute >= cudaDevP2PAttrPerformanceRank && attribute <= cudaDevP2PAttrCudaArrayAccessSupported,
          cudaErrorInvalidValue);
  return store_result(value, attribute != cudaDevP2PAttrPerformanceRank);
}
