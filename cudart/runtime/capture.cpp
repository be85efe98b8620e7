// Stream capture: work that is submitted to a stream becomes the nodes of a graph.
#include "graphs.h"

using namespace gpu2cpu;

namespace {

// It lasts as long as any stream or event has a point in it.
struct Capture {
  unsigned long long id;
  cudaGraph_t graph;  // null once the capture has ended
  bool owns_graph;
  Sequence origin;
  cudaStreamCaptureMode mode;
  pthread_t thread;
  size_t first_node;  // those before it were in the graph already
  bool has_blocking_stream = false, invalidated = false;
  unsigned points = 0;
};

unsigned long long last_capture_id;
AddressMap open_captures;
thread_local cudaStreamCaptureMode thread_mode;

Capture* next_open(const Capture* after) { return static_cast<Capture*>(open_captures.above(after)); }

bool interrupt() {
  Lock lock(tables);
  bool any = false;
  for (Capture* capture = nullptr; (capture = next_open(capture));)
    if (capture->has_blocking_stream) any = capture->invalidated = true;
  return any;
}

void close(Capture& capture) {
  if (!capture.graph) return;
  capture.graph->borrowers--;
  if (capture.invalidated && capture.owns_graph) delete capture.graph;
  capture.graph = nullptr;
  open_captures.erase(&capture);
  if (!next_open(nullptr)) interrupt_blocking_captures = nullptr;
}

class Point final : public CapturePoint {
 public:
  Point(Capture& owner, const Nodes& last_nodes) : capture(owner), last(last_nodes) { capture.points++; }
  ~Point() override {
    if (--capture.points) return;
    capture.invalidated = true;
    close(capture);
    delete &capture;
  }

  bool active() const override { return capture.graph; }
  CapturePoint* clone() const override { return new Point(capture, last); }
  void invalidate() override { capture.invalidated = true; }

  cudaError_t append(const Task& task) override {
    if (!capture.graph->owns(last.data(), last.size())) invalidate();
    if (capture.invalidated) return cudaErrorStreamCaptureInvalidated;
    last.assign(1, capture.graph->add(task, last));
    return cudaSuccess;
  }

  cudaError_t lead(CUstream_st& stream) const override {
    if (stream.sequence.id == Sequence::kLegacy) return fail(cudaErrorStreamCaptureImplicit);
    auto* follower = static_cast<Point*>(stream.capture.active());
    if (follower && &follower->capture != &capture) {
      follower->invalidate();
      return fail(cudaErrorStreamCaptureMerge);
    }
    if (follower)
      follower->depend_on(last.data(), last.size());
    else
      stream.capture.reset(clone());
    capture.has_blocking_stream |= stream.sequence.blocking;
    return cudaSuccess;
  }

  void depend_on(const cudaGraphNode_t* nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
      if (!contains(last, nodes[i])) last.push_back(nodes[i]);
  }

  // Whether every captured node comes before this point.
  bool follows_everything() const {
    const Nodes& nodes = capture.graph->nodes;
    if (!capture.graph->owns(last.data(), last.size())) return false;
    for (cudaGraphNode_t node : nodes) node->mark = false;
    for (cudaGraphNode_t node : last) node->mark = true;
    for (cudaGraphNode_t node : nodes)
      for (cudaGraphNode_t dependency : node->dependencies) dependency->mark = true;
    for (size_t i = capture.first_node; i < nodes.size(); i++)
      if (!nodes[i]->mark && !has_set_dependencies) return false;
    return true;
  }

  Capture& capture;
  Nodes last;
  bool has_set_dependencies = false;  // the program has dropped nodes from `last` on purpose

 private:
  cudaError_t fail(cudaError_t error) const {
    capture.invalidated = true;
    return error;
  }
};

// Declares `stream` and `point`, which is null unless the stream is capturing, or leaves the API function.
#define FIND_POINT(handle)                         \
  CUstream_st* stream = find_stream(handle);       \
  REQUIRE(stream, cudaErrorInvalidResourceHandle); \
  Lock lock(tables);                               \
  auto* point = static_cast<Point*>(stream->capture.active())

// A null graph asks for a new one.
cudaError_t begin(cudaStream_t handle, cudaGraph_t graph, const Nodes& dependencies,
                  cudaStreamCaptureMode mode) {
  FIND_POINT(handle);
  REQUIRE(unsigned(mode) <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  REQUIRE(stream->sequence.id != Sequence::kLegacy, cudaErrorStreamCaptureUnsupported);
  REQUIRE(!point, cudaErrorIllegalState);
  bool owns_graph = !graph;
  if (owns_graph) graph = new CUgraph_st;
  graph->borrowers++;
  auto* capture = new Capture{++last_capture_id,
                              graph,
                              owns_graph,
                              stream->sequence,
                              mode,
                              pthread_self(),
                              graph->nodes.size(),
                              stream->sequence.blocking};
  open_captures.set(capture, capture);
  interrupt_blocking_captures = interrupt;
  stream->capture.reset(new Point(*capture, dependencies));
  return cudaSuccess;
}

}  // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return begin(stream, nullptr, {}, mode);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* edge_data, size_t count,
                                          cudaStreamCaptureMode mode) {
  REQUIRE(!edge_data, cudaErrorNotSupported);
  REQUIRE(graphs.has(graph) && graph->owns(dependencies, count), cudaErrorInvalidValue);
  return begin(stream, graph, Nodes(dependencies, dependencies + count), mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  FIND_POINT(handle);
  if (graph) *graph = nullptr;
  REQUIRE(point, cudaErrorIllegalState);
  Capture& capture = point->capture;
  REQUIRE(graph || !capture.owns_graph, cudaErrorInvalidValue);
  REQUIRE(capture.origin.id == stream->sequence.id, cudaErrorStreamCaptureUnmatched);
  REQUIRE(capture.mode == cudaStreamCaptureModeRelaxed || pthread_equal(capture.thread, pthread_self()),
          cudaErrorStreamCaptureWrongThread);

  cudaError_t error = cudaSuccess;
  if (capture.invalidated)
    error = cudaErrorStreamCaptureInvalidated;
  else if (!point->follows_everything())
    error = cudaErrorStreamCaptureUnjoined;
  capture.invalidated = error;
  if (graph && !error) *graph = capture.graph;
  close(capture);
  stream->capture.reset(nullptr);
  return note(error);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies, size_t* count) {
  FIND_POINT(handle);
  REQUIRE(status, cudaErrorInvalidValue);
  *status = cudaStreamCaptureStatusNone;
  if (!point) return cudaSuccess;
  *status = point->capture.invalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  if (id) *id = point->capture.id;
  if (graph) *graph = point->capture.graph;
  if (dependencies) *dependencies = point->last.data();
  if (count) *count = point->last.size();
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* dependencies,
                                                size_t count, unsigned flags) {
  FIND_POINT(handle);
  REQUIRE(point, cudaErrorIllegalState);
  REQUIRE(flags <= cudaStreamSetCaptureDependencies && point->capture.graph->owns(dependencies, count),
          cudaErrorInvalidValue);
  Nodes given(dependencies, dependencies + count);  // they may be the point's own
  if (flags == cudaStreamSetCaptureDependencies) {
    point->last.clear();
    point->has_set_dependencies = true;
  }
  point->depend_on(given.data(), count);
  return cudaSuccess;
}

// The mode says which calls are unsafe during a capture. None is here, so it is only kept.
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  REQUIRE(mode && unsigned(*mode) <= cudaStreamCaptureModeRelaxed, cudaErrorInvalidValue);
  std::swap(*mode, thread_mode);
  return cudaSuccess;
}
