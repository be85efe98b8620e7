#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cassert>
#include <cstdio>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];  // saxpy
}

namespace image {
__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[16][17];
  int x = blockIdx.x * 16, y = blockIdx.y * 16, u = threadIdx.x, v = threadIdx.y;
  if (x + u < columns && y + v < rows) tile[v][u] = in[(y + v) * columns + x + u];
  __syncthreads();
  if (y + u < rows && x + v < columns) out[(x + v) * rows + y + u] = tile[u][v];
}
}  // namespace image

__global__ void histogram(const unsigned char* bytes, unsigned* counts) {
  atomicAdd(&counts[bytes[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}

__global__ void reverse(int* data) {
  extern __shared__ int copy[];
  copy[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x];
}

__global__ void fill(int* p) { *p = 1; }
__global__ void fill(float* p) { *p = 2; }

__constant__ float weights[2][2];
static __constant__ int offset;
__device__ int launches = 10;
__device__ int primes[2] = {2, 3};
static __device__ int hidden;

__global__ void weigh(float* out) { *out = weights[1][0] + offset + hidden + primes[launches++ % 2]; }

template <class T, int kThreads = 32>
__global__ void row_sum(const T* x, float* out) {
  __shared__ float partial[kThreads];
  partial[threadIdx.x] = x[blockIdx.x * kThreads + threadIdx.x];
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = partial[0] * weights[0][0];
  if (threadIdx.x + blockIdx.x == 0) launches += 2, hidden = 100;
}

enum class Mode : short { kFast = -2 };
__global__ void scalars(double* out, bool flag, signed char small, unsigned long long large, Mode mode, half h,
                        __nv_bfloat16 b, double d, float2 z) {
  double values[] = {double(flag), double(small), double(large), double(mode), float(h), float(b), d, z.x, z.y};
  for (int i = 0; i < 9; i++) out[i] = values[i];
}

struct View {
  const float* data;
  int strides[2];
};
struct Job {
  char scale;
  View in;
  float* out;
};
__global__ void gather(Job job) {
  job.out[threadIdx.x] = job.scale * job.in.data[threadIdx.x * job.in.strides[1]];  // gather
}

struct Particle {
  short id;
  float position[2];
};
__global__ void move(Particle* particles, Particle by) { particles[threadIdx.x].position[1] += by.position[1]; }
__global__ void add_lanes(const float4* in, float* out) { *out = in->x + in->y + in->z + in->w; }
__global__ void twice(__nv_bfloat16* x) { x[threadIdx.x] = x[threadIdx.x] + x[threadIdx.x]; }
__global__ void follow(float* const* table, const void* optional) { *table[0] = optional ? 1 : 2; }

__global__ void check(int n) {
  printf("n is %d\n", n);
  assert(n > 0);  // assertion
}

__global__ void shift(const int* in, int* out) { out[threadIdx.x + 1] = in[threadIdx.x]; }  // race
__global__ void mark(int* flag) { *flag = 1; }

__global__ void await(volatile int* flags) {
  flags[0] = 1;
  while (!flags[1]) {
  }
}

__global__ void endless(volatile int* started, int* next) {
  if (blockIdx.x == 0) printf("begun\n"), *started = 1;
  int i = 0;
  while (next[i] >= 0) i = next[i];
  next[i] = 0;
}
