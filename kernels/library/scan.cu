// Prefix sums within each block, and what is built on them.

// Hillis and Steele's inclusive scan, between two buffers.
__global__ void scan_doubling(const int* in, int* out) {
  extern __shared__ int buffers[];
  int t = threadIdx.x, *from = buffers, *to = buffers + blockDim.x;
  from[t] = in[blockIdx.x * blockDim.x + t];
  for (int reach = 1; reach < blockDim.x; reach *= 2) {
    __syncthreads();
    to[t] = from[t] + (t >= reach ? from[t - reach] : 0);
    int* filled = to;
    to = from;
    from = filled;
  }
  out[blockIdx.x * blockDim.x + t] = from[t];
}

// Blelloch's exclusive scan of Size values by half as many threads.
template <int Size>
__global__ void scan_sweeps(const int* in, int* out) {
  __shared__ int tree[Size];
  int t = threadIdx.x, first = blockIdx.x * Size;
  for (int i = t; i < Size; i += Size / 2) tree[i] = in[first + i];
  for (int gap = 1; gap < Size; gap *= 2) {
    __syncthreads();
    int right = 2 * gap * (t + 1) - 1;
    if (right < Size) tree[right] += tree[right - gap];
  }
  if (t == 0) tree[Size - 1] = 0;
  for (int gap = Size / 2; gap > 0; gap /= 2) {
    __syncthreads();
    int right = 2 * gap * (t + 1) - 1;
    if (right < Size) {
      int left = tree[right - gap];
      tree[right - gap] = tree[right];
      tree[right] += left;
    }
  }
  __syncthreads();
  for (int i = t; i < Size; i += Size / 2) out[first + i] = tree[i];
}

__device__ int warp_scan(int value) {
  for (int reach = 1; reach < warpSize; reach *= 2) {
    int earlier = __shfl_up_sync(~0u, value, reach);
    if (threadIdx.x % warpSize >= reach) value += earlier;
  }
  return value;
}

// An inclusive scan of each warp, and then of the warps' totals.
__global__ void scan_shuffle(const int* in, int* out) {
  __shared__ int totals[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  int sum = warp_scan(in[i]);
  if (lane == warpSize - 1) totals[warp] = sum;
  __syncthreads();
  if (warp == 0) totals[lane] = warp_scan(lane < blockDim.x / warpSize ? totals[lane] : 0);
  __syncthreads();
  out[i] = sum + (warp > 0 ? totals[warp - 1] : 0);
}

// An inclusive scan that starts again wherever a head is set. A block has 128 threads.
__global__ void scan_segments(const int* in, const unsigned char* heads, int* out) {
  __shared__ int sums[128];
  __shared__ bool closed[128];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, sum = in[i];
  bool done = heads[i];
  for (int reach = 1; reach < blockDim.x; reach *= 2) {
    sums[t] = sum;
    closed[t] = done;
    __syncthreads();
    if (t >= reach && !done) {
      sum += sums[t - reach];
      done = closed[t - reach];
    }
    __syncthreads();
  }
  out[i] = sum;
}

// Copies the positive values in order, with one block.
__global__ void compact(int n, const int* in, int* out, int* count) {
  __shared__ int of_warp[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize, kept = 0;
  for (int start = 0; start < n; start += blockDim.x) {
    int i = start + threadIdx.x;
    bool keep = i < n && in[i] > 0;
    unsigned keepers = __ballot_sync(~0u, keep);
    if (lane == 0) of_warp[warp] = __popc(keepers);
    __syncthreads();
    int place = kept + __popc(keepers & ((1u << lane) - 1));
    for (int earlier = 0; earlier < warp; earlier++) place += of_warp[earlier];
    if (keep) out[place] = in[i];
    kept += __syncthreads_count(keep);
  }
  if (threadIdx.x == 0) *count = kept;
}
