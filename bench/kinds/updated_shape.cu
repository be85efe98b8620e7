// A kernel that changes one extent of the shape that it takes by value, along an axis that the host names.
#include "bench.h"

struct Shape {
  int extent[3];
};

// Copies every other plane or row.
__global__ void halve(Shape from, int axis, const float* in, float* out) {
  Shape to = from, step = {{1, 1, 1}};
  to.extent[axis] /= 2;
  step.extent[axis] = 2;
  int z = blockIdx.y, y = blockIdx.x;
  if (z >= to.extent[0] || y >= to.extent[1]) return;
  const float* row = in + (z * step.extent[0] * from.extent[1] + y * step.extent[1]) * from.extent[2];
  for (int x = threadIdx.x; x < to.extent[2]; x += blockDim.x) out[(z * to.extent[1] + y) * to.extent[2] + x] = row[x];
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int planes = bench.size(32, 2), rows = 128, columns = 512, n = planes * rows * columns;
  auto in = random_floats(n, -1, 1);
  Buffer<float> d_in(in), d_out(n / 2);
  bench.measure([&] { halve<<<dim3(rows / 2, planes), 128>>>({{planes, rows, columns}}, 1, d_in, d_out); });

  std::vector<float> out(n / 2);
  for (int i = 0; i < n / 2; i++) out[i] = in[i / columns * 2 * columns + i % columns];
  bench.check(d_out, out);
  return bench.report();
}
