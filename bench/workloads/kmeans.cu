// The assignment step of k-means. A thread keeps its point in registers and scans the centres in shared memory.
#include "bench.h"
#define BLOCK 256
#define DIMS 16
#define MAX_CENTRES 64

#if defined(BENCH_CUDA)
__global__ void kmeans(int n, int k, const float* __restrict__ features, const float* __restrict__ centres,
                       int* __restrict__ labels) {
  __shared__ float cached[MAX_CENTRES * DIMS];
  for (int j = threadIdx.x; j < k * DIMS; j += blockDim.x) cached[j] = centres[j];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float point[DIMS];
#pragma unroll
  for (int d = 0; d < DIMS; d++) point[d] = features[d * n + i];
  float least = INFINITY;
  int nearest = 0;
  for (int c = 0; c < k; c++) {
    float distance = 0.0f;
#pragma unroll
    for (int d = 0; d < DIMS; d++) {
      float delta = point[d] - cached[c * DIMS + d];
      distance += delta * delta;
    }
    if (distance < least) {
      least = distance;
      nearest = c;
    }
  }
  labels[i] = nearest;
}

void run(int n, int k, const float* features, const float* centres, int* labels) {
  kmeans<<<ceil_div(n, BLOCK), BLOCK>>>(n, k, features, centres, labels);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL kmeans(int n, int k, global const float* restrict features, global const float* restrict centres,
              global int* restrict labels) {
  local float cached[MAX_CENTRES * DIMS];
  for (int j = get_local_id(0); j < k * DIMS; j += get_local_size(0)) cached[j] = centres[j];
  syncthreads();
  int i = get_global_id(0);
  if (i >= n) return;
  float point[DIMS];
  UNROLL for (int d = 0; d < DIMS; d++) point[d] = features[d * n + i];
  float least = INFINITY;
  int nearest = 0;
  for (int c = 0; c < k; c++) {
    float distance = 0.0f;
    UNROLL for (int d = 0; d < DIMS; d++) {
      float delta = point[d] - cached[c * DIMS + d];
      distance += delta * delta;
    }
    if (distance < least) {
      least = distance;
      nearest = c;
    }
  }
  labels[i] = nearest;
});

void run(int n, int k, cl_mem features, cl_mem centres, cl_mem labels) {
  static Kernel kmeans(source, "kmeans", BLOCK);
  kmeans(ceil_div(n, BLOCK), n, k, features, centres, labels);
}

#else
void run(int n, int k, const float* features, const float* centres, int* labels) {
#pragma omp parallel for
  for (int first = 0; first < n; first += BLOCK) {
    const int count = std::min(BLOCK, n - first);
    float least[BLOCK];
    int nearest[BLOCK] = {};
    std::fill_n(least, BLOCK, INFINITY);
    for (int c = 0; c < k; c++)
#pragma omp simd
      for (int i = 0; i < count; i++) {
        float distance = 0;
#pragma unroll
        for (int d = 0; d < DIMS; d++) {
          float delta = features[d * n + first + i] - centres[c * DIMS + d];
          distance += delta * delta;
        }
        nearest[i] = distance < least[i] ? c : nearest[i];
        least[i] = distance < least[i] ? distance : least[i];
      }
    std::copy_n(nearest, count, labels + first);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(500000, 700), k = 40;
  auto features = random_ints<float>(n * DIMS, 0, 255), centres = random_ints<float>(k * DIMS, 0, 255);
  Buffer<float> d_features(features), d_centres(centres);
  Buffer<int> d_labels(n);
  bench.measure([&] { run(n, k, d_features, d_centres, d_labels); });

  std::vector<int> labels(n);
  for (int i = 0; i < n; i++) {
    float distances[MAX_CENTRES] = {};
    for (int d = 0; d < DIMS; d++)
      for (int c = 0; c < k; c++) {
        float delta = features[d * n + i] - centres[c * DIMS + d];
        distances[c] += delta * delta;
      }
    labels[i] = int(std::min_element(distances, distances + k) - distances);
  }
  bench.check(d_labels, labels);
  bench.work(4.0 * n * (DIMS + 1), 3.0 * n * k * DIMS);
  return bench.report();
}
