// Streams, events and graphs.
#include <pthread.h>

#include <initializer_list>

#include "harness.h"

static void append_nine(void* data) {
  *static_cast<unsigned*>(data) = *static_cast<unsigned*>(data) * 10 + 9;
}

TEST(work_queues_behind_a_waiting_kernel) {
  Kernel gate(GPU2CPU_FIBER, GPU2CPU_KERNEL_POLLS, [](Device d) { d.await(d.data, 1); });
  Kernel append = append_digit();
  unsigned *flag = zeros(1), *data = zeros(1), *aside = zeros(1);
  cudaStream_t first = new_stream(), second = new_stream(cudaStreamNonBlocking), third = new_stream();
  cudaEvent_t start = new_event(), handoff = new_event(), end = new_event();

  OK(cudaEventRecord(start, first));
  OK(gate(1, 1, flag, 0, first));
  OK(append(1, 1, data, 1, first));
  OK(cudaLaunchHostFunc(first, append_nine, data));
  OK(cudaEventRecord(handoff, first));
  OK(cudaStreamWaitEvent(second, handoff));
  OK(append(1, 1, data, 2, second));
  OK(cudaEventRecord(end, second));
  OK(cudaEventDestroy(handoff));
  OK(cudaStreamDestroy(first));

  OK(append(1, 1, aside, 3, third));
  OK(cudaStreamSynchronize(third));
  OK(append(1, 1, aside, 4));
  float ms;
  CHECK(*aside == 3 && *data == 0 && cudaEventQuery(end) == cudaErrorNotReady);
  CHECK(cudaEventElapsedTime(&ms, start, end) == cudaErrorNotReady);
  OK(cudaGetLastError());

  add(flag, 1);
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&ms, start, end));
  unsigned copied;
  OK(cudaMemcpy(&copied, aside, 4, cudaMemcpyDeviceToHost));
  CHECK(*data == 192 && copied == 34 && ms > 10);
  CHECK(cudaStreamQuery(first) == cudaErrorInvalidResourceHandle);
}

TEST(polling_launch_stays_on_the_caller_until_it_stalls) {
  static pthread_t caller = pthread_self();
  Kernel look(GPU2CPU_DISTRIBUTE, GPU2CPU_KERNEL_POLLS,
              [](Device d) { *d.data = pthread_equal(pthread_self(), caller); });
  // Any worker may be the one whose block waits.
  Kernel gate(GPU2CPU_DISTRIBUTE, GPU2CPU_KERNEL_POLLS, [](Device d) {
    if (d.block == d.number) d.await(d.data, 1);
    usleep(100);
    add(d.data + 1, 1);
  });
  for (unsigned waiting : {0, 63, 40}) {
    unsigned* words = zeros(2);
    // On a busy machine a launch can be overdue before it starts, and is then right to move.
    for (int attempt = 0; attempt < 20 && !words[1]; attempt++) {
      OK(look(1, 1, words + 1));
      OK(cudaDeviceSynchronize());
    }
    CHECK(words[1]);
    words[1] = 0;
    OK(gate(64, 1, words, waiting));
    CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
    add(words, 1);
    OK(cudaDeviceSynchronize());
    CHECK(words[1] == 64);
  }
}

TEST(callback_waits_for_the_host) {
  unsigned* words = zeros(2);
  auto callback = [](cudaStream_t, cudaError_t status, void* argument) {
    auto* words = static_cast<unsigned*>(argument);
    while (!add(words, 0)) usleep(100);
    CHECK(cudaDeviceSynchronize() == cudaErrorNotPermitted);
    words[1] = 1 + status;
  };
  OK(cudaStreamAddCallback(nullptr, callback, words, 0));
  add(words, 1);
  OK(cudaDeviceSynchronize());
  CHECK(words[1] == 1);
}

TEST(captured_graph) {
  Kernel append = append_digit();
  unsigned* data = zeros(1);
  cudaStream_t origin = new_stream(), side = new_stream();
  cudaEvent_t event = new_event();
  auto capture = [&](unsigned digit, bool join, cudaGraph_t* graph) {
    unsigned* temporary;
    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&temporary, 4, origin));
    OK(cudaMemsetAsync(temporary, 0, 4, origin));
    OK(cudaEventRecord(event, origin));
    OK(cudaStreamWaitEvent(side, event));
    OK(append(1, 1, temporary, digit, side));
    OK(cudaEventRecord(event, side));
    if (join) OK(cudaStreamWaitEvent(origin, event));
    OK(cudaMemcpyAsync(data, temporary, 4, cudaMemcpyDefault, origin));
    OK(cudaFreeAsync(temporary, origin));
    OK(cudaLaunchHostFunc(origin, append_nine, data));
    return cudaStreamEndCapture(origin, graph);
  };
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  CHECK(capture(1, false, &graph) == cudaErrorStreamCaptureUnjoined && !graph);
  OK(capture(1, true, &graph));
  CHECK(*data == 0);
  OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  OK(cudaGraphDestroy(graph));
  CHECK(replay(exec, data) == 19 && replay(exec, data) == 19);

  cudaGraphExecUpdateResultInfo info;
  OK(capture(2, true, &graph));
  OK(cudaGraphExecUpdate(exec, graph, &info));
  CHECK(replay(exec, data) == 29);
  uint64_t used, high;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &high));
  CHECK(used == 0 && high == 4);

  OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  CHECK(append(1, 1, data) == cudaErrorStreamCaptureImplicit);
  CHECK(cudaStreamEndCapture(origin, &graph) == cudaErrorStreamCaptureInvalidated);
  OK(append(1, 1, data, 5, side));
  CHECK(*data == 295);
}

TEST(built_graph) {
  Kernel append = append_digit();
  unsigned *data = zeros(1), digit;
  void* args[] = {&data, &digit};
  cudaKernelNodeParams params = {&append, 1, 1, 0, args, nullptr};
  cudaGraph_t graph, parent;
  cudaGraphNode_t nodes[3], fill, child;
  OK(cudaGraphCreate(&graph, 0));
  for (digit = 1; digit <= 3; digit++)
    OK(cudaGraphAddKernelNode(&nodes[digit - 1], graph, nullptr, 0, &params));
  OK(cudaGraphAddDependencies(graph, nodes + 1, nodes, 2));
  cudaGraphExec_t exec, other;
  OK(cudaGraphInstantiate(&exec, graph));
  CHECK(replay(exec, data) == 321);
  OK(cudaGraphExecKernelNodeSetParams(exec, nodes[1], &params));
  OK(cudaGraphNodeSetEnabled(exec, nodes[0], false));
  CHECK(replay(exec, data) == 34);

  cudaMemsetParams sevens = {data, 0, 7, 4, 1, 1};
  OK(cudaGraphCreate(&parent, 0));
  OK(cudaGraphAddMemsetNode(&fill, parent, nullptr, 0, &sevens));
  OK(cudaGraphAddChildGraphNode(&child, parent, &fill, 1, graph));
  OK(cudaGraphInstantiate(&other, parent));
  CHECK(replay(other, data) == 7321);
  cudaGraphExecUpdateResultInfo info;
  CHECK(cudaGraphExecUpdate(exec, parent, &info) == cudaErrorGraphExecUpdateFailure &&
        info.result == cudaGraphExecUpdateErrorTopologyChanged);

  cudaGraph_t clone;
  cudaGraphNode_t twin;
  size_t edges;
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&twin, nodes[0], clone));
  OK(cudaGraphDestroyNode(twin));
  OK(cudaGraphGetEdges(clone, nullptr, nullptr, &edges));
  CHECK(edges == 1);
  OK(cudaGraphAddDependencies(graph, nodes, nodes + 2, 1));
  CHECK(cudaGraphInstantiate(&other, graph) == cudaErrorInvalidValue);
}
