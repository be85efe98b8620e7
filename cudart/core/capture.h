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
  size_t first_node;  // those before it were in the graph already
  bool has_blocking_stream = false, invalidated = false;
  unsigned points = 0;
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
  // Whether every captured node comes before this point.
  bool follows_everything() const;

  Capture& capture;
  Nodes last;
  bool has_set_dependencies = false;  // the program has dropped nodes from `last` on purpose

 private:
  cudaError_t fail(cudaError_t error) const {
    capture.invalidated = true;
    return error;
  }
};

// The callers of these hold `table_mutex`.

// Returns null unless the stream is capturing.
inline GraphPoint* capture_point(CUstream_st& stream) {
  return static_cast<GraphPoint*>(stream.capture.active());
}
// A null graph asks for a new one.
void begin_capture(CUstream_st&, cudaGraph_t, const Nodes& dependencies, cudaStreamCaptureMode);
// Ends the capture that the stream began, and gives its graph if it is whole.
cudaError_t end_capture(CUstream_st&, cudaGraph_t* graph);

}  // namespace gpu2cpu
