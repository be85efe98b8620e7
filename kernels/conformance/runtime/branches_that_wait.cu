// Kernels in different streams, and branches of a graph, may wait for each other and for the host.
#include "../check.h"

// Two of these take turns, so neither ends unless both run.
__global__ void volley(volatile u32* ball, u32 side) {
  for (int i = 0; i < 3; i++) {
    while (*ball % 2 != side) {
    }
    *ball = *ball + 1;
  }
}
__global__ void stir(u32* data, const u32* salt) { *data = mix(*data, *salt); }
__global__ void go_on_until(volatile u32* stop, cudaGraphConditionalHandle again) {
  cudaGraphSetConditional(again, !*stop);
}

cudaStream_t stream, other;
u32 *ball, *data, want;

void submit_rally() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  stir<<<1, 1, 0, stream>>>(data, ball);
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(other, event));
  volley<<<1, 1, 0, stream>>>(ball, 1);
  volley<<<1, 1, 0, other>>>(ball, 0);
  OK(cudaEventRecord(event, other));
  OK(cudaStreamWaitEvent(stream, event));
  stir<<<1, 1, 0, stream>>>(data, ball);
}

void expect_rallies(const char* what, int count) {
  static u32 hits;
  for (int i = 0; i < count; i++, hits += 6) want = mix(mix(want, hits), hits + 6);
  u32 got;
  OK(cudaMemcpyAsync(&got, data, sizeof got, cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamSynchronize(stream));
  expect(what, Vec<u32>{got}, {want});
}

template <class Submit>
void capture_to(cudaGraph_t graph, Submit submit) {
  OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  submit();
  OK(cudaStreamEndCapture(stream, nullptr));
}

cudaGraph_t new_graph() {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaGraph_t add_conditional(cudaGraph_t graph, cudaGraphConditionalNodeType type,
                            cudaGraphConditionalHandle& handle) {
  cudaGraphNode_t node;
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
  params.conditional = {handle, type, 1};
  OK(cudaGraphAddNode(&node, graph, nullptr, 0, &params));
  return params.conditional.phGraph_out[0];
}

void launch(cudaGraph_t graph, int times = 1) {
  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  for (int i = 0; i < times; i++) OK(cudaGraphLaunch(exec, stream));
  OK(cudaGraphExecDestroy(exec));
}

int main() {
  ball = zeros(1), data = zeros(1);
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&other));
  submit_rally();
  expect_rallies("streams", 1);

  cudaGraph_t rally = new_graph(), parent = new_graph(), choice = new_graph(), loop = new_graph();
  capture_to(rally, submit_rally);
  launch(rally, 2);
  expect_rallies("branches", 2);

  cudaGraphNode_t first, second;
  OK(cudaGraphAddChildGraphNode(&first, parent, nullptr, 0, rally));
  OK(cudaGraphAddChildGraphNode(&second, parent, &first, 1, rally));
  launch(parent);
  expect_rallies("child graphs", 2);

  cudaGraphConditionalHandle handle;
  capture_to(add_conditional(choice, cudaGraphCondTypeIf, handle), submit_rally);
  launch(choice);
  expect_rallies("conditional body", 1);

  u32* stop;
  OK(cudaHostAlloc(&stop, sizeof *stop, cudaHostAllocMapped));
  *stop = 0;
  capture_to(add_conditional(loop, cudaGraphCondTypeWhile, handle),
             [&] { go_on_until<<<1, 1, 0, stream>>>(stop, handle); });
  launch(loop);
  REQUIRE(cudaStreamQuery(stream) == cudaErrorNotReady);
  __atomic_store_n(stop, 1, __ATOMIC_RELEASE);
  OK(cudaStreamSynchronize(stream));
  return pass();
}
