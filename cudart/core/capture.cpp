#include "core/capture.h"

namespace gpu2cpu {
namespace {

unsigned long long last_capture_id;
Lazy<std::set<Capture*>> open_captures;

bool invalidate_blocking_captures() {
  std::lock_guard lock(table_mutex);
  bool any = false;
  for (Capture* capture : *open_captures)
    if (capture->has_blocking_stream) any = capture->invalidated = true;
  return any;
}

void close_capture(Capture& capture) {
  if (!capture.graph) return;
  capture.graph->references--;
  if (capture.invalidated && capture.owns_graph) delete capture.graph;
  capture.graph = nullptr;
  open_captures->erase(&capture);
  if (open_captures->empty()) interrupt_blocking_captures = nullptr;
}

}  // namespace

GraphPoint::~GraphPoint() {
  if (--capture.points) return;
  capture.invalidated = true;
  close_capture(capture);
  delete &capture;
}

cudaError_t GraphPoint::append(const Task& task) {
  if (!capture.graph->owns(last.data(), last.size())) invalidate();
  if (capture.invalidated) return cudaErrorStreamCaptureInvalidated;
  last.assign(1, capture.graph->add(task, last));
  return cudaSuccess;
}

cudaError_t GraphPoint::pass_to(CUstream_st& stream) const {
  if (stream.order.id == StreamOrder::kLegacy) return fail(cudaErrorStreamCaptureImplicit);
  GraphPoint* follower = capture_point(stream);
  if (follower && &follower->capture != &capture) {
    follower->invalidate();
    return fail(cudaErrorStreamCaptureMerge);
  }
  if (follower)
    follower->depend_on(last.data(), last.size());
  else
    stream.capture.reset(clone());
  capture.has_blocking_stream |= stream.order.blocking;
  return cudaSuccess;
}

void GraphPoint::depend_on(const cudaGraphNode_t* nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!contains(last, nodes[i])) last.push_back(nodes[i]);
}

bool GraphPoint::follows_everything() const {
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

void begin_capture(CUstream_st& stream, cudaGraph_t graph, const Nodes& dependencies,
                   cudaStreamCaptureMode mode) {
  bool owns_graph = !graph;
  if (owns_graph) graph = new CUgraph_st;
  graph->references++;
  auto* capture = new Capture{
      ++last_capture_id,    graph, owns_graph, stream.order, mode, pthread_self(), graph->nodes.size(),
      stream.order.blocking};
  open_captures->insert(capture);
  interrupt_blocking_captures = invalidate_blocking_captures;
  stream.capture.reset(new GraphPoint(*capture, dependencies));
}

cudaError_t end_capture(CUstream_st& stream, cudaGraph_t* graph) {
  const GraphPoint& point = *capture_point(stream);
  Capture& capture = point.capture;
  cudaError_t error = cudaSuccess;
  if (capture.invalidated)
    error = cudaErrorStreamCaptureInvalidated;
  else if (!point.follows_everything())
    error = cudaErrorStreamCaptureUnjoined;
  capture.invalidated = error;
  if (graph && !error) *graph = capture.graph;
  close_capture(capture);
  stream.capture.reset(nullptr);
  return error;
}

}  // namespace gpu2cpu
