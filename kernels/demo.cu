// Multiplies two matrices in tiles of shared memory, with two barriers a tile, and checks the product.
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int N = 512, TILE = 32;

__global__ void multiply(const float* a, const float* b, float* c) {
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < N; start += TILE) {
    tileA[y][x] = a[row * N + start + x];
    tileB[y][x] = b[(start + y) * N + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  c[row * N + column] = sum;
}

int main() {
  float *a, *b, *c;
  for (float** matrix : {&a, &b, &c}) cudaMallocManaged(matrix, N * N * sizeof(float));
  for (int i = 0; i < N * N; i++) {  // small whole numbers, so that every sum is exact
    a[i] = i % 7 - 3;
    b[i] = i % 11 - 5;
  }

  auto start = std::chrono::steady_clock::now();
  multiply<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(a, b, c);
  cudaError_t status = cudaDeviceSynchronize();
  std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  bool right = status == cudaSuccess;
  for (int row = 0; row < N; row++) {
    std::vector<float> want(N);
    for (int k = 0; k < N; k++)
      for (int column = 0; column < N; column++) want[column] += a[row * N + k] * b[k * N + column];
    for (int column = 0; column < N; column++) right &= c[row * N + column] == want[column];
  }
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%d x %d matrix product on %s: %.1f ms, %.0f GFLOP/s\n", N, N, device.name, time.count() * 1e3,
         2e-9 * N * N * N / time.count());
  puts(right ? "PASS" : "FAIL");
  return !right;
}
