// Prints the sum of 0 to 63, times SCALE, and exits with its first argument.
#ifndef SCALE
#define SCALE 1
#endif

__global__ void sum(int* total) {
  __shared__ int part[64];
  part[threadIdx.x] = threadIdx.x * SCALE;
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
  }
  if (threadIdx.x == 0) *total = part[0];
}

int main(int argc, char** argv) {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  sum<<<1, 64>>>(total);
  cudaDeviceSynchronize();
  printf("sum %d\n", *total);
  return argc > 1 ? atoi(argv[1]) : 0;
}
