// Sorts of the keys that each block holds, and a merge.

__device__ void put_in_order(unsigned& low, unsigned& high) {
  unsigned least = min(low, high);
  high = max(low, high);
  low = least;
}

// A thread for each key; their number is a power of two.
__global__ void bitonic_sort(unsigned* keys) {
  extern __shared__ unsigned mine[];
  unsigned t = threadIdx.x;
  mine[t] = keys[blockIdx.x * blockDim.x + t];
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      __syncthreads();
      unsigned partner = t ^ gap;
      if (partner < t) continue;
      if (t & run)
        put_in_order(mine[partner], mine[t]);
      else
        put_in_order(mine[t], mine[partner]);
    }
  }
  __syncthreads();
  keys[blockIdx.x * blockDim.x + t] = mine[t];
}

// A thread for each pair of keys, in global memory, until no pair is out of order.
__global__ void odd_even_sort(unsigned* keys) {
  int n = 2 * blockDim.x;
  unsigned* mine = keys + blockIdx.x * n;
  bool moved;
  do {
    moved = false;
    for (int phase = 0; phase < 2; phase++) {
      int i = 2 * threadIdx.x + phase;
      if (i + 1 < n && mine[i] > mine[i + 1]) {
        put_in_order(mine[i], mine[i + 1]);
        moved = true;
      }
      __syncthreads();
    }
  } while (__syncthreads_or(moved));
}

// A stable split on each bit in turn, by a block of 128.
__global__ void radix_sort(int bits, unsigned* keys) {
  __shared__ unsigned placed[128], ones_of_warp[4];
  int t = threadIdx.x, lane = t % warpSize, warp = t / warpSize;
  unsigned key = keys[blockIdx.x * blockDim.x + t];
  for (int bit = 0; bit < bits; bit++) {
    bool one = key >> bit & 1;
    unsigned ones = __ballot_sync(~0u, one);
    if (lane == 0) ones_of_warp[warp] = __popc(ones);
    int zeros = __syncthreads_count(!one), ones_before = __popc(ones & ((1u << lane) - 1));
    for (int earlier = 0; earlier < warp; earlier++) ones_before += ones_of_warp[earlier];
    placed[one ? zeros + ones_before : t - ones_before] = key;
    __syncthreads();
    key = placed[t];
  }
  keys[blockIdx.x * blockDim.x + t] = key;
}

// Each thread finds its own element of the result by a binary search along a diagonal.
__global__ void merge(int m, const unsigned* a, int n, const unsigned* b, unsigned* out) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= m + n) return;
  int low = max(0, k - n), high = min(k, m);
  while (low < high) {
    int i = (low + high) / 2;
    if (a[i] <= b[k - i - 1])
      low = i + 1;
    else
      high = i;
  }
  out[k] = low < m && (k - low == n || a[low] <= b[k - low]) ? a[low] : b[k - low];
}
