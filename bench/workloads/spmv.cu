// y = A * x for a banded CSR matrix with 0 to 32 entries per row, one thread per row.
#include "bench.h"
#define BLOCK 256

#if defined(BENCH_CUDA)
__global__ void spmv(int rows, const int* __restrict__ starts, const int* __restrict__ cols,
                     const float* __restrict__ vals, const float* __restrict__ x, float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) {
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += vals[j] * x[cols[j]];
    y[row] = sum;
  }
}

void run(int rows, const int* starts, const int* cols, const float* vals, const float* x, float* y) {
  spmv<<<ceil_div(rows, BLOCK), BLOCK>>>(rows, starts, cols, vals, x, y);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL spmv(int rows, global const int* restrict starts, global const int* restrict cols,
            global const float* restrict vals, global const float* restrict x, global float* y) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += vals[j] * x[cols[j]];
    y[row] = sum;
  }
});

void run(int rows, cl_mem starts, cl_mem cols, cl_mem vals, cl_mem x, cl_mem y) {
  static Kernel spmv(source, "spmv", BLOCK);
  spmv(ceil_div(rows, BLOCK), rows, starts, cols, vals, x, y);
}

#else
void run(int rows, const int* starts, const int* cols, const float* vals, const float* x, float* y) {
#pragma omp parallel for
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += vals[j] * x[cols[j]];
    y[row] = sum;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(700000, 1000), band = 5000;
  std::vector<int> starts(1), cols;
  for (int row = 0; row < rows; row++) {
    for (int count = random_int(0, 32); count > 0; count--)
      cols.push_back(random_int(std::max(row - band, 0), std::min(row + band, rows - 1)));
    starts.push_back(int(cols.size()));
  }
  auto vals = random_floats(cols.size(), -1, 1), x = random_floats(rows, -1, 1);
  Buffer<int> d_starts(starts), d_cols(cols);
  Buffer<float> d_vals(vals), d_x(x), d_y(rows);
  bench.measure([&] { run(rows, d_starts, d_cols, d_vals, d_x, d_y); });

  std::vector<float> y(rows);
  for (int row = 0; row < rows; row++)
    for (int j = starts[row]; j < starts[row + 1]; j++) y[row] += vals[j] * x[cols[j]];
  bench.check(d_y, y, 1e-5);
  bench.work(8.0 * cols.size() + 12.0 * rows, 2.0 * cols.size());
  return bench.report();
}
