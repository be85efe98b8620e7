// A captured graph keeps its arguments and replays, and conditional nodes loop and branch as kernels decide.
#include "../check.h"

struct Salt {
  char pad;
  u64 value;
};

__global__ void stir(u32* data, Salt salt) { data[threadIdx.x] = mix(data[threadIdx.x], salt.value); }
__global__ void count_to_three(u32* trips, cudaGraphConditionalHandle again,
                               cudaGraphConditionalHandle taken) {
  cudaGraphSetConditional(again, ++*trips % 3 != 0);
  cudaGraphSetConditional(taken, *trips == 3);
}

cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphNode_t& last, cudaGraphConditionalHandle handle,
                             cudaGraphConditionalNodeType type, unsigned size) {
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional = {handle, type, size};
  OK(cudaGraphAddNode(&last, graph, &last, last != nullptr, &params));
  return params.conditional.phGraph_out;
}

int main() {
  Vec<u32> want = randoms(40);
  u32 *data = upload(want), *trips = zeros(1);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphNode_t last = nullptr;
  cudaGraphConditionalHandle again, taken;
  OK(cudaStreamCreate(&stream));
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  OK(cudaGraphConditionalHandleCreate(&taken, graph));
  cudaGraph_t* loop = add_conditional(graph, last, again, cudaGraphCondTypeWhile, 1);
  cudaGraph_t* arms = add_conditional(graph, last, taken, cudaGraphCondTypeIf, 2);

  u64 salt = 0;
  for (cudaGraph_t body : {loop[0], arms[0], arms[1]}) {
    OK(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    stir<<<1, 40, 0, stream>>>(data, {0, ++salt});
    if (body == loop[0]) count_to_three<<<1, 1, 0, stream>>>(trips, again, taken);
    OK(cudaStreamEndCapture(stream, nullptr));
  }
  expect("before the launch", data, want);

  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  OK(cudaGraphDestroy(graph));
  for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(exec, stream));
  OK(cudaGraphExecDestroy(exec));
  for (u32& w : want)
    for (u32 s : {1, 1, 1, 2, 1, 1, 1, 3}) w = mix(w, s);
  expect("data", data, want);
  return pass();
}
