// Reductions.

template <class T>
__device__ T warp_sum(T value) {
  for (int step = warpSize / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

// One sum for each block, by halving in shared memory.
__global__ void sum_tree(int n, const float* in, float* sums) {
  extern __shared__ float partial[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// One sum for the grid, by shuffles and an atomic for each block.
template <class T>
__global__ void sum_shuffle(int n, const T* in, T* total) {
  __shared__ T of_warp[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  T sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += in[i];
  sum = warp_sum(sum);
  if (lane == 0) of_warp[warp] = sum;
  __syncthreads();
  if (warp != 0) return;
  sum = warp_sum(lane < blockDim.x / warpSize ? of_warp[lane] : T(0));
  if (lane == 0) atomicAdd(total, sum);
}

__global__ void dot(int n, const float* x, const float* y, double* total) {
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    sum += (double)x[i] * y[i];
  sum = warp_sum(sum);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

// The first position of the largest value in each row, with a block of 64 to a row.
__global__ void row_argmax(int cols, const int* in, int* positions) {
  __shared__ int best[64];
  const int* row = in + blockIdx.x * cols;
  auto better = [row](int a, int b) { return row[b] > row[a] || (row[b] == row[a] && b < a) ? b : a; };
  int t = threadIdx.x, mine = 0;
  for (int i = t; i < cols; i += blockDim.x) mine = better(mine, i);
  best[t] = mine;
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) best[t] = better(best[t], best[t + half]);
  }
  if (t == 0) positions[blockIdx.x] = best[0];
}

// Welford's method, with a thread to a column.
__global__ void column_moments(int rows, int cols, const float* in, float* means, float* variances) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  float mean = 0, squares = 0;
  for (int row = 0; row < rows; row++) {
    float x = in[row * cols + col], change = x - mean;
    mean += change / (row + 1);
    squares += change * (x - mean);
  }
  means[col] = mean;
  variances[col] = squares / rows;
}
