// One flat index over the inside of an image with a border, so that many vectors cross the end of a row.
#include "bench.h"

__host__ __device__ inline float smoothed(const float* image, int width, int i) {
  const float* centre = image + (i / width + 1) * (width + 2) + i % width + 1;
  return centre[-1] + centre[0] + centre[1] + centre[-width - 2] + centre[width + 2];
}

__global__ void smooth(int n, int width, const float* image, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = smoothed(image, width, i);
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int width = 28, height = bench.size(40000, 30), n = width * height;
  auto image = random_ints<float>((width + 2) * (height + 2), 0, 255);
  Buffer<float> d_image(image), d_out(n);
  bench.measure([&] { smooth<<<ceil_div(n, 256), 256>>>(n, width, d_image, d_out); });

  std::vector<float> out(n);
  for (int i = 0; i < n; i++) out[i] = smoothed(image.data(), width, i);
  bench.check(d_out, out);
  return bench.report();
}
