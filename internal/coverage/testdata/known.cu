// A comment of numbers gives the count of its line, worked out from the launches, and then that of each branch on it.
// No other line may have a count.
#include "known.cuh"

__device__ int depth(int n) {  // 300
  if (n == 0)                  // 300: 100 200
    return 0;                  // 100
  return depth(n - 1) * 2 + n; // 200
}

// 120 threads, in blocks of 40; n is 100.
__global__ void paths(int* out, int n) {          // 120
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // 120
  if (i >= n)                                     // 120: 20 100
    return;                                       // 20

  if (i % 2 == 0 && i % 5 == 0) {  // 100: 50 50 10 40
    out[i] = 1;                    // 10
  } else if (i < 7 ||              // 90: 6 84
             i == 99) {            // 84: 1 83
    out[i] = 2;                    // 7
  } else {                         // 83
    out[i] = clamp_to(i, 89);      // 83
  }
  switch (i % 4) {  // 100
    case 0:         // 25: 25
      out[i]++;     // 25
    case 1:         // 50: 25
      out[i] *= 3;  // 50
      break;        // 50
    case 7:         // 0: 0
      return;       // 0
    default:        // 50: 50
      out[i]--;     // 50
  }
  switch (i % 10) {  // 100: 90
    case 3:          // 10: 10
      out[i] += 5;   // 10
  }
  for (int k = 0; k < i % 4; k++) {  // 225: 150 75
    if (k == 2)                      // 150: 25 125
      break;                         // 25
    out[i] += k;                     // 125
  }
#pragma unroll
  for (int k = 0; k < 3; k++)  // 400: 300 100
    out[i] += k == 1 ? i : 1;  // 300: 100 200
  auto twice = [](int x) {     // 100
    return 2 * x;              // 30
  };
  auto unused = [](int x) {    // 100
    return x + 1'000 + '"';    // 0
  };
  int a = i < 30 ? twice(i) : 0, b = depth(n / 50);  // 100: 30 70
  SWAP(a, b);                                        // 100
  out[i] += i < 45 ? 2 : 7;                          // 100: 45 55
  out[i] += a - b;                                   // 100
}

// Blocks of 64: two for int, and one for float.
template <class T>
__global__ void reduce(int* out) {                // 192
  __shared__ T part[64];                          // 192
  int t = threadIdx.x;                            // 192
  part[t] = t;                                    // 192
  __syncthreads();                                // 192
  for (int s = blockDim.x / 2; s > 0; s /= 2) {   // 1344: 1152 192
    if (t < s)                                    // 1152: 189 963
      part[t] += part[t + s];                     // 189
    __syncthreads();                              // 1152
  }
  if constexpr (sizeof(T(1) / 2) == 4 && T(1) / 2 == 0)
    part[t] ^= 1;                                 // 128
  if (t == 0)                                     // 192: 3 189
    out[100 + blockIdx.x] += part[0];             // 3
}

// Two blocks of 8 x 6. Threads leave while the others go on to more barriers.
__global__ void leave(int* out) {              // 96
  __shared__ int last;                         // 96
  int rounds = threadIdx.y;                    // 96
  while (rounds > 0) {                         // 336: 240 96
    if (threadIdx.x == 0 && threadIdx.y == 5)  // 240: 30 210 10 20
      last = rounds;                           // 10
    __syncthreads();                           // 240
    rounds--;                                  // 240
  }
  if (threadIdx.x == 0 && threadIdx.y == 5)    // 96: 12 84 2 10
    out[102 + blockIdx.x] = last;              // 2
}

// 64 blocks of 32, long enough for workers to overlap.
__global__ void busy(int* out, int trips) {     // 2048
  unsigned x = threadIdx.x;                     // 2048
  for (int i = 0; i < trips; i++)               // 1026048: 1024000 2048
    x = x * 3 + 1;                              // 1024000
  for (int step = 16; step > 0; step /= 2)      // 12288: 10240 2048
    x += __shfl_down_sync(~0u, x, step);        // 10240
  if (threadIdx.x == 0)                         // 2048: 64 1984
    atomicAdd(&out[104], x & 0xff);             // 64
}

__global__ void never_launched(int* out) {  // 0
  if (threadIdx.x == 0)                     // 0: 0 0
    *out = 1;                               // 0
}

int main() {
  int* out;
  cudaMallocManaged(&out, 105 * sizeof *out);
  cudaMemset(out, 0, 105 * sizeof *out);
  paths<<<3, 40>>>(out, 100);
  reduce<int><<<2, 64>>>(out);
  reduce<float><<<1, 64>>>(out);
  leave<<<2, dim3(8, 6)>>>(out);
  busy<<<64, 32>>>(out, 500);
  cudaDeviceSynchronize();
  auto on_the_host = [](auto x) { return -x; };
  for (int i = 0; i < 105; i++) printf("%d\n", on_the_host(out[i]));
}
