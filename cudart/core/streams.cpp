#include "core/streams.h"

namespace gpu2cpu {

Handles<CUstream_st> streams;
Handles<CUevent_st> events;
std::atomic<bool (*)()> interrupt_blocking_captures;

void CaptureSlot::reset(CapturePoint* point) {
  std::lock_guard lock(table_mutex);
  delete point_.exchange(point);
}

CapturePoint* CaptureSlot::active() {
  std::lock_guard lock(table_mutex);
  CapturePoint* point = point_;
  if (point && !point->active()) reset(nullptr);
  return point_;
}

bool CaptureSlot::invalidate() {
  if (!maybe_active()) return false;
  std::lock_guard lock(table_mutex);
  CapturePoint* point = active();
  if (point) point->invalidate();
  return point;
}

namespace {

std::atomic<uint64_t> last_stream_id{StreamOrder::kLegacy};

CUstream_st* legacy_stream() {
  static auto* const stream = new CUstream_st{{StreamOrder::kLegacy, true}};
  return stream;
}

CUstream_st* per_thread_stream() {
  static const pthread_key_t key = [] {
    pthread_key_t created;
    pthread_key_create(&created, [](void* stream) { delete static_cast<CUstream_st*>(stream); });
    return created;
  }();
  if (!pthread_getspecific(key)) pthread_setspecific(key, new CUstream_st{{++last_stream_id, true}});
  return static_cast<CUstream_st*>(pthread_getspecific(key));
}

}  // namespace

CUstream_st* create_stream(bool blocking, int priority) {
  priority = std::clamp(priority, kGreatestPriority, kLeastPriority);
  return streams.add(new CUstream_st{{++last_stream_id, blocking}, priority});
}

CUstream_st* find_stream(cudaStream_t handle) {
  if (!handle || handle == cudaStreamLegacy) return legacy_stream();
  if (handle == cudaStreamPerThread) return per_thread_stream();
  return streams.has(handle) ? handle : nullptr;
}

cudaError_t submit(cudaStream_t handle, Task& task) {
  CUstream_st* stream = find_stream(handle);
  if (!stream) return cudaErrorInvalidResourceHandle;
  if (stream->capture.maybe_active()) {
    std::lock_guard lock(table_mutex);
    if (CapturePoint* point = stream->capture.active()) return point->append(task);
  }
  auto interrupt = interrupt_blocking_captures.load();
  if (interrupt && stream->order.id == StreamOrder::kLegacy && interrupt())
    return cudaErrorStreamCaptureImplicit;
  return enqueue(stream->order, task);
}

}  // namespace gpu2cpu
