// Narrow 2-D blocks that run side by side cover each thread once, whatever the grid's width.
#include "../check.h"

__global__ void by_global_index(int w, int h, const u32* in, u32* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = (blockIdx.z * gridDim.y + blockIdx.y) * 4 + threadIdx.y;
  if (x < w && y < h) out[y * w + x] += mix(in[y * w + (x + 1) % w], x + gridDim.x * blockDim.x);
}

__global__ void by_wide_index(size_t w, u32* out) {
  size_t x = (size_t)blockIdx.x * 16 + threadIdx.x;
  out[(blockIdx.y * 2 + threadIdx.y) * w + x] += x;
}

// These two would go wrong if they were fused.
__global__ void by_thread(int w, u32* out) {
  out[threadIdx.y * w + blockIdx.x * 16 + threadIdx.x] += threadIdx.x;
}
__global__ void by_block(int w, u32* out) {
  out[threadIdx.y * w + blockIdx.x * 16 + threadIdx.x] += blockIdx.x;
}

int main() {
  for (int columns : {1, 15, 16, 17, 70}) {
    int w = 8 * columns - 3, h = 70;
    Vec<u32> in = randoms(w * h), want(w * h);
    for (int i = 0; i < w * h; i++) want[i] = mix(in[i / w * w + (i + 1) % w], i % w + 8 * columns);
    u32* out = zeros(w * h);
    by_global_index<<<dim3(columns, 9, 2), dim3(8, 4)>>>(w, h, upload(in), out);
    expect("global index", out, want);

    w = 16 * columns;
    want.resize(2 * w);
    for (int i = 0; i < 2 * w; i++) want[i] = i % w + i % 16 + i % w / 16;
    out = zeros(2 * w);
    by_wide_index<<<columns, dim3(16, 2)>>>(w, out);
    by_thread<<<columns, dim3(16, 2)>>>(w, out);
    by_block<<<columns, dim3(16, 2)>>>(w, out);
    expect("other indices", out, want);
  }
  return pass();
}
