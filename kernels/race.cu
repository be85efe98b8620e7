// A __syncthreads is missing, for `gpu2cpu run --sanitize` to find.
__global__ void shift(float* data) {
  __shared__ float tile[16];
  int x = threadIdx.x;
  tile[x] = data[x];
  if (x > 0) data[x] = tile[x - 1];
}

int main() {
  float* data;
  cudaMalloc(&data, 16 * sizeof(float));
  cudaMemset(data, 0, 16 * sizeof(float));
  shift<<<1, 16>>>(data);
  return cudaDeviceSynchronize();
}
