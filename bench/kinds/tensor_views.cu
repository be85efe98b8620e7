// A bias added through views, whose pointers and strides come in structs as a tensor library passes them.
#include "bench.h"

struct View {
  float* data;
  int rows, columns;
  long row_stride, column_stride;
  __device__ float& operator()(int row, int column) const { return data[row * row_stride + column * column_stride]; }
};

__global__ void add_bias(View x, View bias, View y) {
  int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column < x.columns) y(row, column) = x(row, column) + bias(0, column);
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int rows = bench.size(1000, 5), columns = 1000;
  auto x = random_floats(rows * columns, -1, 1), bias = random_floats(columns, -1, 1);
  Buffer<float> d_x(x), d_bias(bias), d_y(rows * columns);
  auto view = [&](float* data, int height) { return View{data, height, columns, columns, 1}; };
  dim3 grid(ceil_div(columns, 256), rows);
  bench.measure([&] { add_bias<<<grid, 256>>>(view(d_x, rows), view(d_bias, 1), view(d_y, rows)); });

  for (int i = 0; i < rows * columns; i++) x[i] += bias[i % columns];
  bench.check(d_y, x);
  return bench.report();
}
