// The weighted sum of each bag of rows from an embedding table, as in a recommendation model. A warp takes
// one bag, and each lane four columns. Bound by the latency and bandwidth of reading scattered rows.
#include "bench.h"
#define WARPS 8
#define DIM 128

#if defined(BENCH_CUDA)
__global__ void embedding_bag(int bags, const int* __restrict__ offsets, const int* __restrict__ indices,
                              const float* __restrict__ weights, const float4* __restrict__ table,
                              float4* __restrict__ out) {
  int bag = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
  if (bag >= bags) return;
  float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  int end = offsets[bag + 1];
  for (int k = offsets[bag]; k < end; k++) {
    float w = weights[k];
    float4 v = table[(size_t)indices[k] * (DIM / 4) + lane];
    sum.x += w * v.x, sum.y += w * v.y, sum.z += w * v.z, sum.w += w * v.w;
  }
  out[bag * (DIM / 4) + lane] = sum;
}

void run(int bags, const int* offsets, const int* indices, const float* weights, const float* table, float* out) {
  embedding_bag<<<ceil_div(bags, WARPS), dim3(DIM / 4, WARPS)>>>(bags, offsets, indices, weights,
                                                                 (const float4*)table, (float4*)out);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL embedding_bag(int bags, global const int* restrict offsets, global const int* restrict indices,
                     global const float* restrict weights, global const float4* restrict table,
                     global float4* restrict out) {
  int bag = get_group_id(0) * WARPS + get_local_id(1), lane = get_local_id(0);
  if (bag >= bags) return;
  float4 sum = 0.0f;
  int end = offsets[bag + 1];
  for (int k = offsets[bag]; k < end; k++) sum += weights[k] * table[(size_t)indices[k] * (DIM / 4) + lane];
  out[bag * (DIM / 4) + lane] = sum;
});

void run(int bags, cl_mem offsets, cl_mem indices, cl_mem weights, cl_mem table, cl_mem out) {
  static Kernel embedding_bag(source, "embedding_bag", Dim(DIM / 4, WARPS));
  embedding_bag(ceil_div(bags, WARPS), bags, offsets, indices, weights, table, out);
}

#else
void run(int bags, const int* offsets, const int* indices, const float* weights, const float* table, float* out) {
#pragma omp parallel for schedule(dynamic, 64)
  for (int bag = 0; bag < bags; bag++) {
    float sum[DIM] = {};
    for (int k = offsets[bag]; k < offsets[bag + 1]; k++) {
      const float *row = table + size_t(indices[k]) * DIM, w = weights[k];
#pragma omp simd
      for (int c = 0; c < DIM; c++) sum[c] += w * row[c];
    }
    std::copy_n(sum, DIM, out + bag * DIM);
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int bags = bench.size(8192, 75), rows = bench.size(250000, 500);
  std::vector<int> offsets(bags + 1);
  for (int bag = 0; bag < bags; bag++) offsets[bag + 1] = offsets[bag] + random_int(0, 64);
  const int lookups = offsets[bags];
  std::vector<int> indices;  // Some rows are far more popular than others, and they lie all over the table.
  for (double u : random_floats(lookups, 0, 1)) indices.push_back(int(int64_t(u * u * u * rows) * 7919 % rows));
  auto weights = random_floats(lookups, 0, 1), table = random_floats(size_t(rows) * DIM, -1, 1);
  Buffer<int> d_offsets(offsets), d_indices(indices);
  Buffer<float> d_weights(weights), d_table(table), d_out(bags * DIM);
  bench.measure([&] { run(bags, d_offsets, d_indices, d_weights, d_table, d_out); });

  std::vector<float> out(bags * DIM);
  std::vector<char> used(rows);
  for (int bag = 0; bag < bags; bag++)
    for (int k = offsets[bag]; k < offsets[bag + 1]; k++) {
      used[indices[k]] = 1;
      for (int c = 0; c < DIM; c++) out[bag * DIM + c] += weights[k] * table[size_t(indices[k]) * DIM + c];
    }
  bench.check(d_out, out, 5e-6, 1e-6);
  bench.work(4.0 * DIM * (std::count(used.begin(), used.end(), 1) + bags) + 8.0 * lookups + 4.0 * bags,
             2.0 * DIM * lookups);
  return bench.report();
}
