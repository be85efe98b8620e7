// Streams.
#include "api/api.h"

using namespace gpu2cpu;

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  USE_DEVICE();
  REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
  *stream = create_stream(flags == cudaStreamDefault, priority);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(streams.remove(stream), cudaErrorInvalidResourceHandle);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  FIND_STREAM(handle);
  REQUIRE(flags, cudaErrorInvalidValue);
  *flags = stream->order.blocking ? cudaStreamDefault : cudaStreamNonBlocking;
  return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  FIND_STREAM(handle);
  REQUIRE(priority, cudaErrorInvalidValue);
  *priority = stream->hints.priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  FIND_STREAM(handle);
  REQUIRE(id, cudaErrorInvalidValue);
  // Default streams have the same id on every device.
  *id = stream->order.id * kMaxDevices + stream->order.device;
  return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* device) {
  FIND_STREAM(handle);
  return store_result(device, stream->order.device);
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  FIND_STREAM(handle);
  REQUIRE(value && attribute != cudaLaunchAttributePreferredSharedMemoryCarveout, cudaErrorInvalidValue);
  return record_error(stream->hints.get(attribute, *value));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  FIND_STREAM(handle);
  REQUIRE(value && attribute != cudaLaunchAttributePreferredSharedMemoryCarveout, cudaErrorInvalidValue);
  return record_error(stream->hints.set(attribute, *value));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  FIND_STREAM(dst);
  const CUstream_st* from = find_stream(src);
  REQUIRE(from, cudaErrorInvalidResourceHandle);
  REQUIRE(from->order.device == stream->order.device, cudaErrorInvalidValue);
  stream->hints = from->hints;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureUnsupported);
  TRY(check_implicit_capture(*stream));
  return is_idle(stream->order) ? record_error(sticky_error(stream->order.device)) : cudaErrorNotReady;
}

// These two go on after a failure. A kernel fails here sooner than on a GPU, where a callback that follows it
// would be in time to hear of that.
#define FIND_STREAM_EVEN_IF_FAILED(handle)   \
  TRY(check_ordinal(0));                     \
  CUstream_st* stream = find_stream(handle); \
  REQUIRE(stream, cudaErrorInvalidResourceHandle)

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  FIND_STREAM_EVEN_IF_FAILED(handle);
  REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureUnsupported);
  TRY(check_implicit_capture(*stream));
  return record_error(wait_for(stream->order));
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  FIND_STREAM_EVEN_IF_FAILED(handle);
  REQUIRE(callback && !flags, cudaErrorInvalidValue);
  REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureUnsupported);
  CallbackTask task(handle, stream->order.device, callback, data);
  return record_error(submit(*stream, task));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void* data) {
  FIND_STREAM(handle);
  cudaHostNodeParams params{function, data};
  HostTask task;
  TRY(task.set(&params));
  return record_error(submit(*stream, task));
}
