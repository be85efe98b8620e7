// Breadth-first search of a random CSR graph: one thread per vertex, one launch per level, and a flag read by the host.
#include <vector>

#include "bench.h"
#define BLOCK 256
#define UNSEEN (-1)

#if defined(BENCH_CUDA)
__global__ void bfs(int n, int level, const int* __restrict__ starts, const int* __restrict__ edges,
                    int* levels, int* deepest) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || levels[v] != level) return;
  for (int e = starts[v]; e < starts[v + 1]; e++) {
    int next = edges[e];
    if (levels[next] == UNSEEN) {
      levels[next] = level + 1;
      *deepest = level + 1;
    }
  }
}

void run(int n, const int* starts, const int* edges, int* levels, int* deepest) {
  for (int level = 0, reached = 0; level == reached; level++) {
    bfs<<<ceil_div(n, BLOCK), BLOCK>>>(n, level, starts, edges, levels, deepest);
    device::download(&reached, deepest, sizeof reached);
  }
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL bfs(int n, int level, global const int* restrict starts, global const int* restrict edges,
           global int* levels, global int* deepest) {
  int v = get_global_id(0);
  if (v >= n || levels[v] != level) return;
  for (int e = starts[v]; e < starts[v + 1]; e++) {
    int next = edges[e];
    if (levels[next] == UNSEEN) {
      levels[next] = level + 1;
      *deepest = level + 1;
    }
  }
});

void run(int n, cl_mem starts, cl_mem edges, cl_mem levels, cl_mem deepest) {
  static Kernel bfs(source, "bfs", BLOCK);
  for (int level = 0, reached = 0; level == reached; level++) {
    bfs(ceil_div(n, BLOCK), n, level, starts, edges, levels, deepest);
    device::download(&reached, deepest, sizeof reached);
  }
}

#else
int load(const int& x) { return __atomic_load_n(&x, __ATOMIC_RELAXED); }

void run(int n, const int* starts, const int* edges, int* levels, int* deepest) {
  for (int level = 0; level == *deepest; level++) {
    bool grew = false;
#pragma omp parallel for reduction(|| : grew)
    for (int v = 0; v < n; v++) {
      if (load(levels[v]) != level) continue;
      for (int e = starts[v], end = starts[v + 1]; e < end; e++)
        if (load(levels[edges[e]]) == UNSEEN) {
          __atomic_store_n(&levels[edges[e]], level + 1, __ATOMIC_RELAXED);
          grew = true;
        }
    }
    *deepest += grew;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(400000, 900);
  std::vector<int> starts(n + 1), levels(n, UNSEEN);
  for (int v = 0; v < n; v++) starts[v + 1] = starts[v] + random_int(2, 10);
  auto edges = random_ints<int>(starts[n], 0, n - 1);
  levels[0] = 0;
  Buffer<int> d_starts(starts), d_edges(edges), d_levels(levels), d_deepest(1);
  bench.measure([&] { run(n, d_starts, d_edges, d_levels, d_deepest); },
                [&] { d_levels.upload(levels), d_deepest.upload({0}); });

  std::vector<int> queue = {0};
  for (size_t i = 0; i < queue.size(); i++)
    for (int v = queue[i], e = starts[v]; e < starts[v + 1]; e++)
      if (levels[edges[e]] == UNSEEN) {
        levels[edges[e]] = levels[v] + 1;
        queue.push_back(edges[e]);
      }
  bench.check(d_levels, levels);
  bench.check(d_deepest, {levels[queue.back()]});
  bench.work(12.0 * n + 4.0 * starts[n], 0);
  return bench.report();
}
