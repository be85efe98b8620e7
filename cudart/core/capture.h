// Stream capture: work that is submitted to a stream becomes the nodes of a graph.
#pragma once
#include "core/graphs.h"

namespace gpu2cpu {

// It lasts as long as any stream or event has a point in it.
struct Capture {
  unsigned long long id;
  cudaGraph_t graph;  // null once the capture has ended
  bool owns_graph;
  StreamOrder origin;
  cudaStreamCaptureMode mode;
  pthread_t thread;
  // A bit for each device that has a stream in it, and for each that has a blocking one.
  uint32_t devices = 0, blocking_devices = 0;
  bool invalidated = false;
  unsigned points = 0;

  void join(StreamOrder stream) {
    devices |= 1u << stream.device;
    blocking_devices |= unsigned{stream.blocking} << stream.device;
  }
};

class GraphPoint final : public CapturePoint {
 public:
  GraphPoint(Capture& owner, const Nodes& last_nodes) : capture(owner), last(last_nodes) { capture.points++; }
  ~GraphPoint() override;

  bool active() const override { return capture.graph; }
  CapturePoint* clone() const override { return new GraphPoint(capture, last); }
  void invalidate() override { capture.invalidated = true; }
  cudaError_t append(const Task&) override;
  cudaError_t pass_to(CUstream_st&) const override;

  void depend_on(const cudaGraphNode_t* nodes, size_t count);
  // Drops the nodes that it follows, which then need not be joined.
  void forget_dependencies();
  // Whether every captured node comes before this point.
  bool follows_everything() const;

  Capture& capture;
  Nodes last;
  std::vector<cudaGraphEdgeData> edges;  // zeros, for a program that asks

 private:
  cudaError_t fail(cudaError_t error) const {
    capture.invalidated = true;
    return error;
  }
};

// What cudaThreadExchangeStreamCaptureMode sets.
inline thread_local cudaStreamCaptureMode thread_capture_mode;

// For a call that no graph can record, such as cudaMalloc. Fails, and invalidates the captures whose modes
// forbid this thread such calls, if there are any.
cudaError_t check_unsafe_call();
// Likewise for a call that waits for a whole device, and the captures on that.
cudaError_t check_device_wait(int device);
bool has_blocking_capture(int device);

// The callers of the rest hold `table_mutex`.

// Returns null unless the stream is capturing.
inline GraphPoint* capture_point(CUstream_st& stream) {
  return static_cast<GraphPoint*>(stream.capture.active());
}
// A null graph asks for a new one.
void begin_capture(CUstream_st&, cudaGraph_t, const Nodes& dependencies, cudaStreamCaptureMode);
// Ends the capture that the stream began, and gives its graph if it is whole.
cudaError_t end_capture(CUstream_st&, cudaGraph_t* graph);

}  // namespace gpu2cpu
