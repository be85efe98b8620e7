// Dense and sparse linear algebra. Matrices are row-major.

__global__ void saxpy(int n, float a, const float* x, float* y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] += a * x[i];
}

// c (m by n) = a (m by k) times b (k by n), through tiles in shared memory.
template <int Tile>
__global__ void sgemm(int m, int n, int k, const float* a, const float* b, float* c) {
  __shared__ float a_tile[Tile][Tile], b_tile[Tile][Tile];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * Tile + y, col = blockIdx.x * Tile + x;
  float sum = 0;
  for (int start = 0; start < k; start += Tile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = start + y < k && col < n ? b[(start + y) * n + col] : 0;
    __syncthreads();
    for (int i = 0; i < Tile; i++) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// The same product on quantised values, with two rows and two columns to a thread. m and n are even.
__global__ void gemm_int8(int m, int n, int k, const signed char* a, const signed char* b, int* c) {
  int row = 2 * (blockIdx.y * blockDim.y + threadIdx.y), col = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= m || col >= n) return;
  int sum[2][2] = {};
  for (int i = 0; i < k; i++)
    for (int r = 0; r < 2; r++)
      for (int s = 0; s < 2; s++) sum[r][s] += a[(row + r) * k + i] * b[i * n + col + s];
  for (int r = 0; r < 2; r++)
    for (int s = 0; s < 2; s++) c[(row + r) * n + col + s] = sum[r][s];
}

// y = a times x, with a warp to a row.
__global__ void gemv(int m, int k, const float* a, const float* x, float* y) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= m) return;
  float sum = 0;
  for (int i = threadIdx.x; i < k; i += warpSize) sum += a[row * k + i] * x[i];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) y[row] = sum;
}

__global__ void spmv_csr(int rows, const int* starts, const int* columns, const float* values, const float* x,
                         float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

__global__ void transpose(int rows, int cols, const float* in, float* out) {
  __shared__ float tile[32][33];
  int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y)
    if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

// Overwrites x with the solution of lower times solution = x, in one block with a thread to a row.
__global__ void forward_substitute(int n, const double* lower, double* x) {
  int row = threadIdx.x;
  for (int col = 0; col < n; col++) {
    if (row == col) x[row] /= lower[row * n + col];
    __syncthreads();
    if (row > col && row < n) x[row] -= lower[row * n + col] * x[col];
  }
}
