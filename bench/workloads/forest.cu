// Scores table rows with gradient-boosted decision trees of uneven depth: one thread per row, whose features
// are staged in shared memory. Bound by chains of dependent loads and by divergence.
#include "bench.h"
#define BLOCK 128
#define FEATURES 28
#define DEPTH 10
// A node is a value (its threshold, or a leaf's score) and a link: 0 in a leaf, else left child << 8 | feature.
// The right child follows the left one, and tree t has its root at node t.

#if defined(BENCH_CUDA)
__global__ void forest(int rows, int trees, const int* __restrict__ links, const float* __restrict__ values,
                       const float* __restrict__ table, float* __restrict__ out) {
  __shared__ float features[BLOCK][FEATURES + 1];
  int tid = threadIdx.x, first = blockIdx.x * BLOCK, count = min(BLOCK, rows - first);
  for (int i = tid; i < count * FEATURES; i += BLOCK)
    features[i / FEATURES][i % FEATURES] = table[first * FEATURES + i];
  __syncthreads();
  if (tid >= count) return;
  float margin = 0.0f;
  for (int t = 0; t < trees; t++) {
    int node = t, link = links[node];
    while (link != 0) {
      node = (link >> 8) + (features[tid][link & 255] >= values[node]);
      link = links[node];
    }
    margin += values[node];
  }
  out[first + tid] = 1.0f / (1.0f + expf(-margin));
}

void run(int rows, int trees, const int* links, const float* values, const float* table, float* out) {
  forest<<<ceil_div(rows, BLOCK), BLOCK>>>(rows, trees, links, values, table, out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL forest(int rows, int trees, global const int* restrict links, global const float* restrict values,
              global const float* restrict table, global float* restrict out) {
  local float features[BLOCK][FEATURES + 1];
  int tid = get_local_id(0), first = get_group_id(0) * BLOCK, count = min(BLOCK, rows - first);
  for (int i = tid; i < count * FEATURES; i += BLOCK)
    features[i / FEATURES][i % FEATURES] = table[first * FEATURES + i];
  syncthreads();
  if (tid >= count) return;
  float margin = 0.0f;
  for (int t = 0; t < trees; t++) {
    int node = t, link = links[node];
    while (link != 0) {
      node = (link >> 8) + (features[tid][link & 255] >= values[node]);
      link = links[node];
    }
    margin += values[node];
  }
  out[first + tid] = 1.0f / (1.0f + exp(-margin));
});

void run(int rows, int trees, cl_mem links, cl_mem values, cl_mem table, cl_mem out) {
  static Kernel forest(source, "forest", BLOCK);
  forest(ceil_div(rows, BLOCK), rows, trees, links, values, table, out);
}

#else
void run(int rows, int trees, const int* links, const float* values, const float* table, float* out) {
  const int group = 64;  // Rows that descend a tree together, so that their loads overlap.
#pragma omp parallel for
  for (int first = 0; first < rows; first += group) {
    const int count = std::min(group, rows - first);
    const float* features = table + first * FEATURES;
    float margins[group] = {};
    int nodes[group];
    for (int t = 0; t < trees; t++) {
      std::fill_n(nodes, group, t);
      for (int level = 0; level < DEPTH; level++)
#pragma omp simd
        for (int i = 0; i < count; i++) {
          const int node = nodes[i], link = links[node];
          const int child = (link >> 8) + (features[i * FEATURES + (link & 255)] >= values[node]);
          nodes[i] = child ^ ((child ^ node) & -(link == 0));  // A leaf stays put.
        }
      for (int i = 0; i < count; i++) margins[i] += values[nodes[i]];
    }
    for (int i = 0; i < count; i++) out[first + i] = 1.0f / (1.0f + expf(-margins[i]));
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(12000, 300), trees = bench.size(100, 10);
  std::vector<int> links(trees);
  std::vector<float> values(trees);
  auto grow = [&](auto& self, int node, int depth) -> void {
    if (depth == DEPTH || (depth >= 3 && random_int(0, 5) == 0)) {
      values[node] = random_int(-256, 256) / 1024.0f;  // These add up exactly in any order.
      return;
    }
    const int left = int(links.size());
    links.resize(left + 2), values.resize(left + 2);
    links[node] = left << 8 | random_int(0, FEATURES - 1);
    values[node] = random_int(100, 900) / 1000.0f;
    self(self, left, depth + 1);
    self(self, left + 1, depth + 1);
  };
  for (int t = 0; t < trees; t++) grow(grow, t, 0);
  auto table = random_floats(rows * FEATURES, 0, 1);
  Buffer<int> d_links(links);
  Buffer<float> d_values(values), d_table(table), d_out(rows);
  bench.measure([&] { run(rows, trees, d_links, d_values, d_table, d_out); });

  std::vector<float> out(rows);
  for (int r = 0; r < rows; r++) {
    double margin = 0;
    for (int t = 0; t < trees; t++) {
      int node = t;
      while (int link = links[node]) node = link / 256 + (table[r * FEATURES + link % 256] < values[node] ? 0 : 1);
      margin += values[node];
    }
    out[r] = float(1 / (1 + std::exp(-margin)));
  }
  bench.check(d_out, out, 0, 2e-6);
  bench.work(4.0 * rows * (FEATURES + 1) + 8.0 * links.size(), 1.0 * rows * trees);
  return bench.report();
}
