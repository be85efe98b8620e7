// Events.
#include "api/api.h"
#include "core/streams.h"

using namespace gpu2cpu;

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
    std::lock_guard lock(table_mutex);
    CapturePoint* point = flags == cudaEventRecordExternal ? nullptr : stream->capture.active();
    event->capture.reset(point ? point->clone() : nullptr);
    if (point) return cudaSuccess;
  }
  RecordTask task(event);
  return record_error(submit(handle, task));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  FIND_STREAM(handle);
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  REQUIRE(flags <= cudaEventWaitExternal, cudaErrorInvalidValue);
  if (flags != cudaEventWaitExternal) {
    std::lock_guard lock(table_mutex);
    if (CapturePoint* point = event->capture.active()) return record_error(point->pass_to(*stream));
    if (event->last_record) REQUIRE(!stream->capture.invalidate(), cudaErrorStreamCaptureIsolation);
    if (stream->capture.active()) return cudaSuccess;
  }
  WaitTask task(event);
  return record_error(submit(handle, task));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  REQUIRE(!event->capture.invalidate(), cudaErrorCapturedEvent);
  return is_done(event->last_record) ? record_error(sticky_error) : cudaErrorNotReady;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  REQUIRE(events.has(event), cudaErrorInvalidResourceHandle);
  REQUIRE(!event->capture.invalidate(), cudaErrorCapturedEvent);
  return record_error(wait_for(event->last_record));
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
