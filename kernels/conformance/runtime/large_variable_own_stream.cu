// A variable may be larger than code can reach, and under this flag a launch goes to the thread's own stream.
// flags: --default-stream per-thread
// never: sanitize
#include "../check.h"

const size_t N = size_t(5) << 27;
__device__ u32 table[N];
__device__ u32* last = table + N - 1;

__global__ void put(size_t i) { table[i] += 7; }
__global__ void get(u32* out) { *out = *last; }

int main() {
  u32 *out = zeros(1), first = 30;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  OK(cudaMemcpyToSymbolAsync(table, &first, sizeof first, (N - 1) * sizeof first));
  put<<<1, 1>>>(N - 1);
  get<<<1, 1>>>(out);
  OK(cudaStreamEndCapture(0, &graph));
  expect("before the launch", out, Vec<u32>{0});
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, 0));
  expect("out", out, Vec<u32>{37});
  return pass();
}
