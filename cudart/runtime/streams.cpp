#include "streams.h"

namespace gpu2cpu {

Handles<CUevent_st> events;
std::atomic<bool (*)()> interrupt_blocking_captures;

void CaptureSlot::reset(CapturePoint* point) {
  Lock lock(tables);
  delete point_.exchange(point);
}

CapturePoint* CaptureSlot::active() {
  CapturePoint* point = point_;
  if (point && !point->active()) reset(nullptr);
  return point_;
}

namespace {

Handles<CUstream_st> streams;
std::atomic<uint64_t> last_stream_id{Sequence::kLegacy};

CUstream_st* legacy_stream() {
  static auto* const stream = new CUstream_st{{Sequence::kLegacy, true}};
  return stream;
}

CUstream_st* per_thread_stream() {
  static const pthread_key_t key = [] {
    pthread_key_t created;
    stay_loaded();
    pthread_key_create(&created, [](void* stream) { delete static_cast<CUstream_st*>(stream); });
    return created;
  }();
  if (!pthread_getspecific(key)) pthread_setspecific(key, new CUstream_st{{++last_stream_id, true}});
  return static_cast<CUstream_st*>(pthread_getspecific(key));
}

// Fails a call that a capture cannot record, and the capture with it.
cudaError_t forbid_capture(CaptureSlot& slot, cudaError_t error) {
  if (!slot.maybe_active()) return cudaSuccess;
  Lock lock(tables);
  CapturePoint* point = slot.active();
  if (!point) return cudaSuccess;
  point->invalidate();
  return error;
}

class CallbackTask final : public TaskOf<CallbackTask, cudaGraphNodeTypeHost> {
 public:
  CallbackTask(cudaStream_t stream, cudaStreamCallback_t callback, void* data)
      : stream_(stream), callback_(callback), data_(data) {}
  void run() override { callback_(stream_, sticky_error, data_); }
  bool may_block() const override { return true; }
  bool survives_failure() const override { return true; }

 private:
  cudaStream_t stream_;
  cudaStreamCallback_t callback_;
  void* data_;
};

}  // namespace

CUstream_st* find_stream(cudaStream_t handle) {
  if (!handle || handle == cudaStreamLegacy) return legacy_stream();
  if (handle == cudaStreamPerThread) return per_thread_stream();
  return streams.has(handle) ? handle : nullptr;
}

cudaError_t submit(cudaStream_t handle, Task& task) {
  CUstream_st* stream = find_stream(handle);
  REQUIRE(stream, cudaErrorInvalidResourceHandle);
  if (stream->capture.maybe_active()) {
    Lock lock(tables);
    if (CapturePoint* point = stream->capture.active()) return note(point->append(task));
  }
  if (auto interrupt = interrupt_blocking_captures.load();
      interrupt && stream->sequence.id == Sequence::kLegacy)
    REQUIRE(!interrupt(), cudaErrorStreamCaptureImplicit);
  return note(enqueue(stream->sequence, task));
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
  priority = min(max(priority, kGreatestPriority), kLeastPriority);
  *stream = streams.add(new CUstream_st{{++last_stream_id, flags == cudaStreamDefault}, priority});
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

// Declares `stream`, or leaves the API function.
#define FIND_STREAM(handle)                  \
  CUstream_st* stream = find_stream(handle); \
  REQUIRE(stream, cudaErrorInvalidResourceHandle)

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  FIND_STREAM(handle);
  REQUIRE(flags, cudaErrorInvalidValue);
  *flags = stream->sequence.blocking ? cudaStreamDefault : cudaStreamNonBlocking;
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
  *id = stream->sequence.id;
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
      return note(cudaErrorInvalidValue);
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
      return note(cudaErrorInvalidValue);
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
  TRY(forbid_capture(stream->capture, cudaErrorStreamCaptureUnsupported));
  return is_idle(stream->sequence) ? note(sticky_error) : cudaErrorNotReady;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  FIND_STREAM(handle);
  TRY(forbid_capture(stream->capture, cudaErrorStreamCaptureUnsupported));
  return note(wait_for(stream->sequence));
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(callback && !flags, cudaErrorInvalidValue);
  TRY(forbid_capture(stream->capture, cudaErrorStreamCaptureUnsupported));
  CallbackTask task(handle, callback, data);
  return submit(handle, task);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  cudaHostNodeParams params{function, data};
  HostTask task;
  TRY(task.set(&params));
  return submit(stream, task);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  REQUIRE(event && flags < 2 * cudaEventInterprocess, cudaErrorInvalidValue);
  *event = events.add(new CUevent_st{flags});
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  REQUIRE(events.remove(event), cudaErrorInvalidResourceHandle);
  if (--event->references == 0) delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  REQUIRE(flags <= cudaEventRecordExternal, cudaErrorInvalidValue);
  {
    Lock lock(tables);
    CapturePoint* point = flags == cudaEventRecordExternal ? nullptr : stream->capture.active();
    event->capture.reset(point ? point->clone() : nullptr);
    if (point) return cudaSuccess;
  }
  RecordTask task(event);
  return submit(handle, task);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  REQUIRE(flags <= cudaEventWaitExternal, cudaErrorInvalidValue);
  if (flags != cudaEventWaitExternal) {
    Lock lock(tables);
    if (CapturePoint* point = event->capture.active()) return note(point->lead(*stream));
    if (event->last_record) TRY(forbid_capture(stream->capture, cudaErrorStreamCaptureIsolation));
    if (stream->capture.active()) return cudaSuccess;
  }
  WaitTask task(event);
  return submit(handle, task);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  TRY(forbid_capture(event->capture, cudaErrorCapturedEvent));
  return is_done(event->last_record) ? note(sticky_error) : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  TRY(forbid_capture(event->capture, cudaErrorCapturedEvent));
  return note(wait_for(event->last_record));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  REQUIRE(milliseconds, cudaErrorInvalidValue);
  TRY(sticky_error);
  auto is_timed = [](cudaEvent_t event) {
    return events.has(event) && event->last_record && !(event->flags & cudaEventDisableTiming);
  };
  REQUIRE(is_timed(start) && is_timed(end), cudaErrorInvalidResourceHandle);
  if (!is_done(start->last_record) || !is_done(end->last_record)) return cudaErrorNotReady;
  *milliseconds = int64_t(end->time - start->time) * 1e-6;
  return cudaSuccess;
}
