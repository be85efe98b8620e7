// The whole text of some reports: names, offsets, both ends of a race, and repeats that are folded.
__global__ void smooth(float* data) {
  __shared__ float tile[2][8];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = data[blockIdx.x * 16 + y * 8 + x];
  if (x > 0) data[blockIdx.x * 16 + y * 8 + x] = tile[y][x - 1];
}

int main() {
  float* data;
  cudaMalloc(&data, 30 * sizeof(float));
  cudaMemset(data, 0, 30 * sizeof(float));
  smooth<<<2, dim3(8, 2)>>>(data);
  cudaFree(data);
  float host[1];
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  printf("done\n");
}
