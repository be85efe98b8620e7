#include "core/capture.h"

namespace gpu2cpu {
namespace {

unsigned long long last_capture_id;
Lazy<std::set<Capture*>> open_captures;

template <class Test>
bool invalidate_captures(Test test) {
  if (!interrupt_blocking_captures) return false;
  std::lock_guard lock(table_mutex);
  bool any = false;
  for (Capture* capture : *open_captures)
    if (test(*capture)) any = capture->invalidated = true;
  return any;
}

bool invalidate_blocking_captures(int device) {
  return invalidate_captures([&](const Capture& capture) { return capture.blocking_devices >> device & 1; });
}

void close_capture(Capture& capture) {
  if (!capture.graph) return;
  capture.graph->captures--;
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
  last.assign(1, capture.graph->add(task.clone(), last));
  last[0]->capture = capture.id;
  return cudaSuccess;
}

cudaError_t GraphPoint::pass_to(CUstream_st& stream) const {
  if (stream.order.id == StreamOrder::kLegacy) return fail(cudaErrorStreamCaptureImplicit);
  if (capture.invalidated) return cudaErrorStreamCaptureInvalidated;
  GraphPoint* follower = capture_point(stream);
  if (follower && &follower->capture != &capture) {
    follower->invalidate();
    return fail(cudaErrorStreamCaptureMerge);
  }
  if (follower)
    follower->depend_on(last.data(), last.size());
  else
    stream.capture.reset(clone());
  capture.join(stream.order);
  return cudaSuccess;
}

void GraphPoint::depend_on(const cudaGraphNode_t* nodes, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!contains(last, nodes[i])) last.push_back(nodes[i]);
}

void GraphPoint::forget_dependencies() {
  for (cudaGraphNode_t node : last) node->capture = 0;
  last.clear();
}

bool GraphPoint::follows_everything() const {
  const Nodes& nodes = capture.graph->nodes;
  if (!capture.graph->owns(last.data(), last.size())) return false;
  for (cudaGraphNode_t node : nodes) node->mark = false;
  for (cudaGraphNode_t node : last) node->mark = true;
  for (cudaGraphNode_t node : nodes)
    for (cudaGraphNode_t dependency : node->dependencies) dependency->mark = true;
  return std::none_of(nodes.begin(), nodes.end(),
                      [&](cudaGraphNode_t node) { return node->capture == capture.id && !node->mark; });
}

cudaError_t check_unsafe_call() {
  bool forbidden = invalidate_captures([](const Capture& capture) {
    if (thread_capture_mode == cudaStreamCaptureModeRelaxed) return false;
    if (pthread_equal(capture.thread, pthread_self())) return capture.mode != cudaStreamCaptureModeRelaxed;
    return capture.mode == cudaStreamCaptureModeGlobal && thread_capture_mode == cudaStreamCaptureModeGlobal;
  });
  return forbidden ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaError_t check_device_wait(int device) {
  bool forbidden = invalidate_captures([&](const Capture& capture) { return capture.devices >> device & 1; });
  return forbidden ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

bool has_blocking_capture(int device) {
  if (!interrupt_blocking_captures) return false;
  std::lock_guard lock(table_mutex);
  return std::any_of(open_captures->begin(), open_captures->end(),
                     [&](const Capture* capture) { return capture->blocking_devices >> device & 1; });
}

void begin_capture(CUstream_st& stream, cudaGraph_t graph, const Nodes& dependencies,
                   cudaStreamCaptureMode mode) {
  bool owns_graph = !graph;
  if (owns_graph) graph = new CUgraph_st;
  graph->captures++;
  auto* capture = new Capture{++last_capture_id, graph, owns_graph, stream.order, mode, pthread_self()};
  capture->join(stream.order);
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
