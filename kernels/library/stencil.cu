// Stencils and image filters.

// Treats what lies beyond the ends as zero. The filter has 2 * radius + 1 taps.
__global__ void convolve(int n, int radius, const float* in, const float* filter, float* out) {
  extern __shared__ float window[];
  int first = blockIdx.x * blockDim.x, t = threadIdx.x;
  for (int i = t; i < blockDim.x + 2 * radius; i += blockDim.x) {
    int from = first + i - radius;
    window[i] = from >= 0 && from < n ? in[from] : 0;
  }
  __syncthreads();
  if (first + t >= n) return;
  float sum = 0;
  for (int tap = 0; tap <= 2 * radius; tap++) sum += filter[tap] * window[t + tap];
  out[first + t] = sum;
}

__device__ int clamped(int i, int size) { return min(max(i, 0), size - 1); }

// One step of diffusion with insulated edges, by blocks of 16 by 8.
__global__ void heat(int width, int height, float rate, const float* in, float* out) {
  __shared__ float tile[10][18];
  int left = blockIdx.x * 16, top = blockIdx.y * 8;
  for (int y = threadIdx.y; y < 10; y += 8)
    for (int x = threadIdx.x; x < 18; x += 16)
      tile[y][x] = in[clamped(top + y - 1, height) * width + clamped(left + x - 1, width)];
  __syncthreads();
  int x = threadIdx.x + 1, y = threadIdx.y + 1;
  if (left + x > width || top + y > height) return;
  float around = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
  out[(top + y - 1) * width + left + x - 1] = tile[y][x] + rate * (around - 4 * tile[y][x]);
}

// The seven-point Laplacian inside a cube. A thread walks along z and keeps its column in registers.
__global__ void laplacian(int n, const float* in, float* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1,
      plane = n * n;
  if (x >= n - 1 || y >= n - 1) return;
  int at = y * n + x;
  float below = in[at], here = in[at + plane];
  for (int z = 1; z < n - 1; z++) {
    at += plane;
    float above = in[at + plane];
    out[at] = below + above + in[at - 1] + in[at + 1] + in[at - n] + in[at + n] - 6 * here;
    below = here;
    here = above;
  }
}

__global__ void sobel(int width, int height, const unsigned char* in, unsigned char* out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  auto at = [=](int dx, int dy) { return in[clamped(y + dy, height) * width + clamped(x + dx, width)]; };
  int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  out[y * width + x] = min((abs(across) + abs(down)) / 2, 255);
}

// Conway's game on a torus of 16 by 16, in one block.
__global__ void life(int generations, unsigned char* cells) {
  __shared__ unsigned char board[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  bool alive = cells[y * 16 + x];
  while (generations-- > 0) {
    board[y][x] = alive;
    __syncthreads();
    int around = -alive;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++) around += board[(y + dy) & 15][(x + dx) & 15];
    alive = around == 3 || (alive && around == 2);
    __syncthreads();
  }
  cells[y * 16 + x] = alive;
}
