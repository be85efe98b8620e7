// Stream capture.
#include "core/capture.h"

#include "api/graph_nodes.h"

using namespace gpu2cpu;

// Declares `stream` and `point`, which is null unless the stream is capturing, or leaves the API function.
#define FIND_POINT(handle)           \
  FIND_STREAM(handle);               \
  std::lock_guard lock(table_mutex); \
  GraphPoint* point = capture_point(*stream)

namespace {

cudaError_t try_begin(cudaStream_t handle, cudaGraph_t graph, const Nodes& dependencies,
                      cudaStreamCaptureMode mode) {
  FIND_POINT(handle);
  REQUIRE(unsigned(mode) <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  REQUIRE(stream->order.id != StreamOrder::kLegacy, cudaErrorStreamCaptureUnsupported);
  REQUIRE(!point, cudaErrorIllegalState);
  begin_capture(*stream, graph, dependencies, mode);
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return try_begin(stream, nullptr, {}, mode);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* edge_data, size_t count,
                                          cudaStreamCaptureMode mode) {
  USE(graphs, graph);
  TRY(check_edge_data(edge_data, count));
  REQUIRE(graph->owns(dependencies, count), cudaErrorInvalidValue);
  return try_begin(stream, graph, Nodes(dependencies, dependencies + count), mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  FIND_POINT(handle);
  if (graph) *graph = nullptr;
  REQUIRE(point, cudaErrorIllegalState);
  Capture& capture = point->capture;
  REQUIRE(graph || !capture.owns_graph, cudaErrorInvalidValue);
  REQUIRE(capture.origin.id == stream->order.id, cudaErrorStreamCaptureUnmatched);
  REQUIRE(capture.mode == cudaStreamCaptureModeRelaxed || pthread_equal(capture.thread, pthread_self()),
          cudaErrorStreamCaptureWrongThread);
  return record_error(end_capture(*stream, graph));
}

cudaError_t cudaStreamGetCaptureInfo_v3(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** dependencies, const cudaGraphEdgeData** edges,
                                        size_t* count) {
  FIND_POINT(handle);
  REQUIRE(status && (dependencies || !edges), cudaErrorInvalidValue);
  REQUIRE(stream->order.id != StreamOrder::kLegacy || !has_blocking_capture(stream->order.device),
          cudaErrorStreamCaptureImplicit);
  *status = cudaStreamCaptureStatusNone;
  if (!point) return cudaSuccess;
  *status = point->capture.invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  point->edges.resize(point->last.size());
  if (id) *id = point->capture.id;
  if (graph) *graph = point->capture.graph;
  if (dependencies) *dependencies = point->last.data();
  if (edges) *edges = point->edges.data();
  if (count) *count = point->last.size();
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                        unsigned long long* id, cudaGraph_t* graph,
                                        const cudaGraphNode_t** dependencies, size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, nullptr, count);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies, size_t* count) {
  return cudaStreamGetCaptureInfo_v2(stream, status, id, graph, dependencies, count);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamUpdateCaptureDependencies_v2(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                   const cudaGraphEdgeData* edges, size_t count,
                                                   unsigned flags) {
  TRY(check_edge_data(edges, count));
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, count, flags);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* dependencies,
                                                size_t count, unsigned flags) {
  FIND_POINT(handle);
  REQUIRE(point, cudaErrorIllegalState);
  REQUIRE(flags <= cudaStreamSetCaptureDependencies && point->capture.graph->owns(dependencies, count),
          cudaErrorInvalidValue);
  Nodes given(dependencies, dependencies + count);  // they may be the point's own
  if (flags == cudaStreamSetCaptureDependencies) point->forget_dependencies();
  point->depend_on(given.data(), count);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  REQUIRE(mode && unsigned(*mode) <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  std::swap(*mode, thread_capture_mode);
  return cudaSuccess;
}
