// Full-search motion estimation, as in a video encoder: for each 16x16 macroblock, the shift of the previous
// frame with the least sum of absolute differences. A block stages one macroblock and its search window in
// shared memory, and its threads share out the shifts. Bound by byte loads and integer arithmetic.
#include "bench.h"
#define BLOCK 256
#define MB 16
#define RANGE 32  // Shifts along each axis, from -16 to 15. The previous frame has a border of 16 pixels.
#define WINDOW (MB + RANGE)
// A result is the cost above the number of the shift, so that the least one wins and ties are settled.
#define PACK(cost, shift) ((cost) * (RANGE * RANGE) + (shift))

#if defined(BENCH_CUDA)
__global__ void motion_search(int width, const uint8_t* __restrict__ current, const uint8_t* __restrict__ previous,
                              int* __restrict__ motion) {
  __shared__ uint8_t block[MB][MB], window[WINDOW][WINDOW];
  __shared__ int partial[BLOCK];
  int tid = threadIdx.x, left = blockIdx.x * MB, top = blockIdx.y * MB;
  block[tid / MB][tid % MB] = current[(top + tid / MB) * width + left + tid % MB];
  for (int i = tid; i < WINDOW * WINDOW; i += BLOCK)
    window[i / WINDOW][i % WINDOW] = previous[(top + i / WINDOW) * (width + RANGE) + left + i % WINDOW];
  __syncthreads();

  int best = INT32_MAX;
  for (int shift = tid; shift < RANGE * RANGE; shift += BLOCK) {
    int dx = shift % RANGE, dy = shift / RANGE, cost = 0;
    for (int y = 0; y < MB; y++)
#pragma unroll
      for (int x = 0; x < MB; x++) cost += abs(block[y][x] - window[dy + y][dx + x]);
    best = min(best, PACK(cost, shift));
  }
  partial[tid] = best;
  __syncthreads();
  for (int s = BLOCK / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] = min(partial[tid], partial[tid + s]);
    __syncthreads();
  }
  if (tid == 0) motion[blockIdx.y * gridDim.x + blockIdx.x] = partial[0];
}

void run(int width, int height, const uint8_t* current, const uint8_t* previous, int* motion) {
  motion_search<<<dim3(width / MB, height / MB), BLOCK>>>(width, current, previous, motion);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL motion_search(int width, global const uchar* restrict current, global const uchar* restrict previous,
                     global int* restrict motion) {
  local uchar block[MB][MB], window[WINDOW][WINDOW];
  local int partial[BLOCK];
  int tid = get_local_id(0), left = get_group_id(0) * MB, top = get_group_id(1) * MB;
  block[tid / MB][tid % MB] = current[(top + tid / MB) * width + left + tid % MB];
  for (int i = tid; i < WINDOW * WINDOW; i += BLOCK)
    window[i / WINDOW][i % WINDOW] = previous[(top + i / WINDOW) * (width + RANGE) + left + i % WINDOW];
  syncthreads();

  int best = INT32_MAX;
  for (int shift = tid; shift < RANGE * RANGE; shift += BLOCK) {
    int dx = shift % RANGE, dy = shift / RANGE, cost = 0;
    for (int y = 0; y < MB; y++)
      UNROLL for (int x = 0; x < MB; x++) cost += abs(block[y][x] - window[dy + y][dx + x]);
    best = min(best, PACK(cost, shift));
  }
  partial[tid] = best;
  syncthreads();
  for (int s = BLOCK / 2; s > 0; s >>= 1) {
    if (tid < s) partial[tid] = min(partial[tid], partial[tid + s]);
    syncthreads();
  }
  if (tid == 0) motion[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = partial[0];
});

void run(int width, int height, cl_mem current, cl_mem previous, cl_mem motion) {
  static Kernel motion_search(source, "motion_search", BLOCK);
  motion_search(Dim(width / MB, height / MB), width, current, previous, motion);
}

#else
void run(int width, int height, const uint8_t* current, const uint8_t* previous, int* motion) {
  const int across = width / MB;
#pragma omp parallel for
  for (int b = 0; b < across * (height / MB); b++) {
    const int left = b % across * MB, top = b / across * MB;
    uint8_t block[MB * MB], strip[WINDOW * MB];  // Packed rows make each cost one contiguous loop.
    for (int y = 0; y < MB; y++) std::memcpy(block + y * MB, current + (top + y) * width + left, MB);
    int best = INT32_MAX;
    for (int dx = 0; dx < RANGE; dx++) {
      for (int y = 0; y < WINDOW; y++)
        std::memcpy(strip + y * MB, previous + (top + y) * (width + RANGE) + left + dx, MB);
      for (int dy = 0; dy < RANGE; dy++) {
        int cost = 0;
        for (int i = 0; i < MB * MB; i++) cost += std::abs(block[i] - strip[dy * MB + i]);
        best = std::min(best, PACK(cost, dy * RANGE + dx));
      }
    }
    motion[b] = best;
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int width = bench.size(960, 80), height = bench.size(544, 48);  // Both are multiples of MB.
  const int pitch = width + RANGE, across = width / MB, blocks = across * (height / MB);
  auto previous = random_ints<uint8_t>(pitch * (height + RANGE), 16, 235);
  std::vector<uint8_t> current(width * height);  // Each macroblock is a shifted copy, with noise.
  for (int b = 0; b < blocks; b++) {
    int left = b % across * MB, top = b / across * MB, dx = random_int(0, RANGE - 1), dy = random_int(0, RANGE - 1);
    for (int y = top; y < top + MB; y++)
      for (int x = left; x < left + MB; x++)
        current[y * width + x] = uint8_t(previous[(y + dy) * pitch + x + dx] + random_int(-12, 12));
  }
  Buffer<uint8_t> d_current(current), d_previous(previous);
  Buffer<int> d_motion(blocks);
  bench.measure([&] { run(width, height, d_current, d_previous, d_motion); });

  std::vector<int> motion(blocks, INT32_MAX);
  for (int b = 0; b < blocks; b++)
    for (int shift = 0; shift < RANGE * RANGE; shift++) {
      int left = b % across * MB, top = b / across * MB, dx = shift % RANGE, dy = shift / RANGE, cost = 0;
      for (int y = top; y < top + MB; y++)
        for (int x = left; x < left + MB; x++)
          cost += std::abs(current[y * width + x] - previous[(y + dy) * pitch + x + dx]);
      motion[b] = std::min(motion[b], PACK(cost, shift));
    }
  bench.check(d_motion, motion);
  bench.work(double(current.size() + previous.size()) + 4.0 * blocks, 0);
  return bench.report();
}
