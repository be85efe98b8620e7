// Events.
#include "api/api.h"
#include "core/capture.h"

using namespace gpu2cpu;

#define FIND_EVENT(event)            \
  bool is_event = events.has(event); \
  USE_DEVICE_OF(is_event, event->device)

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  USE_DEVICE();
  REQUIRE(event && flags < 2 * cudaEventInterprocess, cudaErrorInvalidValue);
  REQUIRE(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming, cudaErrorInvalidValue);
  *event = events.add(new CUevent_st{flags, current_device()});
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  FIND_EVENT(event);
  destroy_event(event);
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(events.has(event) && event->device == stream->order.device, cudaErrorInvalidResourceHandle);
  REQUIRE(flags <= cudaEventRecordExternal, cudaErrorInvalidValue);
  REQUIRE(!flags || stream->capture.active(), cudaErrorIllegalState);
  {
    std::lock_guard lock(table_mutex);
    const GraphPoint* point = flags == cudaEventRecordExternal ? nullptr : capture_point(*stream);
    REQUIRE(!point || !point->capture.invalidated, cudaErrorStreamCaptureInvalidated);
    event->capture.reset(point ? point->clone() : nullptr);
    if (point) {
      event->last_record = 0;  // or its time would outlast the capture
      return cudaSuccess;
    }
  }
  RecordTask task(event);
  return record_error(submit(*stream, task));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  REQUIRE(flags <= cudaEventWaitExternal, cudaErrorInvalidValue);
  REQUIRE(!flags || stream->capture.active(), cudaErrorIllegalState);
  if (flags != cudaEventWaitExternal) {
    std::lock_guard lock(table_mutex);
    if (CapturePoint* point = event->capture.active()) return record_error(point->pass_to(*stream));
    if (event->last_record) REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureIsolation);
    if (stream->capture.active()) return cudaSuccess;
  }
  WaitTask task(event);
  return record_error(submit(*stream, task));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  FIND_EVENT(event);
  REQUIRE(!event->capture.invalidate(), cudaErrorCapturedEvent);
  return is_done(event->last_record) ? record_error(sticky_error(event->device)) : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  FIND_EVENT(event);
  REQUIRE(!event->capture.invalidate(), cudaErrorCapturedEvent);
  TRY(wait_for(event->last_record));
  return record_error(sticky_error(event->device));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  FIND_EVENT(start);
  REQUIRE(milliseconds, cudaErrorInvalidValue);
  REQUIRE(events.has(end) && end->device == start->device, cudaErrorInvalidResourceHandle);
  for (cudaEvent_t event : {start, end}) {
    REQUIRE(!event->capture.invalidate(), cudaErrorCapturedEvent);
    REQUIRE(event->last_record && !(event->flags & cudaEventDisableTiming), cudaErrorInvalidResourceHandle);
  }
  if (!is_done(start->last_record) || !is_done(end->last_record)) return cudaErrorNotReady;
  *milliseconds = int64_t(end->time - start->time) * 1e-6;
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}
