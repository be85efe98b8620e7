// Barriers under control flow that looks divergent, or is tangled, yet is reached by all threads or by none.
#include "../check.h"

const int N = 48, BLOCKS = 3;

__device__ u32 from_next(u32 v) {
  __shared__ u32 s[N];
  s[threadIdx.x] = v;
  __syncthreads();
  v = mix(v, s[(threadIdx.x + 1) % N]);
  __syncthreads();
  return v;
}

void from_next_on_host(u32* block) {
  Vec<u32> old(block, block + N);
  for (int t = 0; t < N; t++) block[t] = mix(old[t], old[(t + 1) % N]);
}

// The trip count differs between threads, and the barriers are only in trips that all make.
__global__ void ragged(u32* data, int common) {
  u32& v = data[blockIdx.x * N + threadIdx.x];
  for (int i = 0; i < common + threadIdx.x % 4; i++) v = i < common ? from_next(v) : mix(v, i);
}

__global__ void nested_ifs(u32* data, int rows, int cols, u32 plan) {
  u32 v = data[blockIdx.x * N + threadIdx.x];
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < cols; c++) {
      if (plan >> r & 1) v = from_next(v + 1);
      if (plan >> c & 2) v = from_next(v + 2);
      if (r + c == rows) v = from_next(v + 3);
    }
  }
  data[blockIdx.x * N + threadIdx.x] = v;
}

__global__ void two_back_edges(u32* data, int trips) {
  u32 v = data[blockIdx.x * N + threadIdx.x];
  int i = 0;
again:
  v = from_next(v);
  if (++i % 3 == 0) goto again;
  v = from_next(v + 1);
  if (i < trips) goto again;
  data[blockIdx.x * N + threadIdx.x] = v;
}

// The limit is a multiple of the block size.
__global__ void under_global_index(u32* data, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < limit) data[i] = from_next(data[i]);
}

__global__ void only_later_blocks(u32* data) {
  u32& v = data[blockIdx.x * N + threadIdx.x];
  for (int i = 0; i < blockIdx.x; i++) v = from_next(v);
}

// Merging the two tests would copy the barriers into both arms.
__global__ void between_equal_tests(u32* data) {
  u32 v = data[blockIdx.x * N + threadIdx.x];
  if (threadIdx.x == 0) v = mix(v, 1);
  v = from_next(v);
  if (threadIdx.x == 0) v = mix(v, 2);
  data[blockIdx.x * N + threadIdx.x] = v;
}

// Solves lower * x = b for a unit lower triangle, in integers, with a column of b for each threadIdx.x.
__global__ void triangular(const u32* lower, u32* b) {
  __shared__ u32 x[8][6];
  int col = threadIdx.x, row = threadIdx.y;
  x[row][col] = b[row * 6 + col];
  for (int i = 0; i < blockDim.y; i++) {
    __syncthreads();
    for (int j = 0; j < i; j++) {
      if (row == j) atomicSub(&x[i][col], lower[i * 8 + j] * x[j][col]);
      __syncthreads();
    }
  }
  b[row * 6 + col] = x[row][col];
}

template <class Launch, class Model>
void compare(const char* what, Launch launch, Model model) {
  Vec<u32> want = randoms(BLOCKS * N);
  u32* data = upload(want);
  launch(data);
  for (int b = 0; b < BLOCKS; b++) model(b, &want[b * N]);
  expect(what, data, want);
}

void step(u32* block, u32 added) {
  for (int t = 0; t < N; t++) block[t] += added;
  from_next_on_host(block);
}

int main() {
  compare(
      "ragged", [](u32* data) { ragged<<<BLOCKS, N>>>(data, 2); },
      [](int, u32* v) {
        step(v, 0), step(v, 0);
        for (int t = 0; t < N; t++)
          for (int i = 2; i < 2 + t % 4; i++) v[t] = mix(v[t], i);
      });
  compare(
      "nested ifs", [](u32* data) { nested_ifs<<<BLOCKS, N>>>(data, 3, 4, 0b10101); },
      [](int, u32* v) {
        for (int r = 0; r < 3; r++) {
          for (int c = 0; c < 4; c++) {
            if (r != 1) step(v, 1);
            if (c % 2 == 1) step(v, 2);
            if (r + c == 3) step(v, 3);
          }
        }
      });
  compare(
      "two back edges", [](u32* data) { two_back_edges<<<BLOCKS, N>>>(data, 6); },
      [](int, u32* v) {
        for (int i = 1; i <= 7; i++) {
          step(v, 0);
          if (i % 3 != 0) step(v, 1);
        }
      });
  compare(
      "under the global index", [](u32* data) { under_global_index<<<BLOCKS, N>>>(data, 2 * N); },
      [](int b, u32* v) {
        if (b < 2) step(v, 0);
      });
  compare(
      "only later blocks", [](u32* data) { only_later_blocks<<<BLOCKS, N>>>(data); },
      [](int b, u32* v) {
        while (b-- > 0) step(v, 0);
      });
  compare(
      "between equal tests", [](u32* data) { between_equal_tests<<<BLOCKS, N>>>(data); },
      [](int, u32* v) {
        v[0] = mix(v[0], 1);
        step(v, 0);
        v[0] = mix(v[0], 2);
      });

  Vec<u32> lower = randoms(8 * 8), x = randoms(8 * 6), b = x;
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < i; j++)
      for (int col = 0; col < 6; col++) b[i * 6 + col] += lower[i * 8 + j] * x[j * 6 + col];
  u32* solved = upload(b);
  triangular<<<1, dim3(6, 8)>>>(upload(lower), solved);
  expect("triangular solve", solved, x);
  return pass();
}
