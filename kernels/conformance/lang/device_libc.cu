// Device code allocates with malloc and new, memory outlives its kernel, and a failed assert ends the launch.
#include "../check.h"

const int N = 70;

struct Node {
  int* values;
  int count;
  __device__ explicit Node(int n) : values((int*)malloc(n * sizeof(int))), count(n) { memset(values, 1, n * sizeof(int)); }
  __device__ ~Node() { free(values); }
};

__global__ void build(Node** nodes) {
  int id = threadIdx.x;
  nodes[id] = new Node(id + 1);
  memcpy(nodes[id]->values, &id, sizeof(id));
}

__global__ void consume(Node** nodes, u32* out) {
  long long start = clock64();
  Node* node = nodes[N - 1 - threadIdx.x];
  u32 sum = 0;
  for (int i = 0; i < node->count; i++) sum += node->values[i];
  delete node;
  assert(clock64() >= start && malloc(1ull << 40) == nullptr);
  out[threadIdx.x] = sum;
}

__global__ void fail(int limit) { assert((int)threadIdx.x < limit); }

int main() {
  Node** nodes = fresh<Node*>(N);
  u32* out = fresh(N);
  build<<<1, N>>>(nodes);
  consume<<<1, N>>>(nodes, out);
  Vec<u32> want;
  for (u32 id = N; id-- > 0;) want.push_back(id + id * 0x01010101u);
  expect("sums", out, want);
  for (char* g : guards) expect("guard bytes", g, Vec<char>(GUARD, (char)0xee));
  guards.clear();  // the error below sticks

  REQUIRE(freopen("/dev/null", "w", stderr));
  fail<<<1, N>>>(N - 1);
  REQUIRE(cudaDeviceSynchronize() == cudaErrorAssert);
  return pass();
}
