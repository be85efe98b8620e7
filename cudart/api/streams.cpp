// Streams.
#include "api/api.h"
#include "core/streams.h"

using namespace gpu2cpu;

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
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

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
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
  *priority = stream->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  FIND_STREAM(handle);
  REQUIRE(id, cudaErrorInvalidValue);
  *id = stream->order.id;
  return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  FIND_STREAM(handle);
  REQUIRE(value, cudaErrorInvalidValue);
  switch (attribute) {
    case cudaStreamAttributeAccessPolicyWindow:
      value->accessPolicyWindow = stream->window;
      return cudaSuccess;
    case cudaStreamAttributeSynchronizationPolicy:
      value->syncPolicy = stream->policy;
      return cudaSuccess;
    case cudaStreamAttributePriority:
      value->priority = stream->priority;
      return cudaSuccess;
    default:
      return record_error(cudaErrorInvalidValue);
  }
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  FIND_STREAM(handle);
  REQUIRE(value, cudaErrorInvalidValue);
  switch (attribute) {
    case cudaStreamAttributeAccessPolicyWindow:
      stream->window = value->accessPolicyWindow;
      return cudaSuccess;
    case cudaStreamAttributeSynchronizationPolicy:
      stream->policy = value->syncPolicy;
      return cudaSuccess;
    case cudaStreamAttributePriority:
      stream->priority = value->priority;
      return cudaSuccess;
    default:
      return record_error(cudaErrorInvalidValue);
  }
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  CUstream_st *to = find_stream(dst), *from = find_stream(src);
  REQUIRE(to && from, cudaErrorInvalidResourceHandle);
  to->window = from->window;
  to->policy = from->policy;
  to->priority = from->priority;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureUnsupported);
  return is_idle(stream->order) ? record_error(sticky_error) : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  FIND_STREAM(handle);
  REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureUnsupported);
  return record_error(wait_for(stream->order));
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(callback && !flags, cudaErrorInvalidValue);
  REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureUnsupported);
  CallbackTask task(handle, callback, data);
  return record_error(submit(handle, task));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  cudaHostNodeParams params{function, data};
  HostTask task;
  TRY(task.set(&params));
  return record_error(submit(stream, task));
}
