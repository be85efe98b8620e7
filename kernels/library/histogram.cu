// Counting with atomics.

// Each block counts in shared memory, and then adds its counts to the whole.
__global__ void count_bytes(int n, const unsigned char* bytes, unsigned* counts) {
  __shared__ unsigned mine[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) mine[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    atomicAdd(&mine[bytes[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
    if (mine[bin]) atomicAdd(&counts[bin], mine[bin]);
}

// Counts neighbouring bytes by their top three bits. Lanes that hit one bin send one atomic between them.
__global__ void count_pairs(int n, const unsigned char* bytes, unsigned* counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned working = __ballot_sync(~0u, i + 1 < n);
  if (i + 1 >= n) return;
  int bin = bytes[i] / 32 * 8 + bytes[i + 1] / 32;
  unsigned peers = __match_any_sync(working, bin);
  if (threadIdx.x % warpSize == __ffs(peers) - 1) atomicAdd(&counts[bin], __popc(peers));
}

struct Axis {
  int bins;
  float low, high;
};

__global__ void sum_weights(int n, Axis axis, const float* samples, const float* weights, float* sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || samples[i] < axis.low || samples[i] >= axis.high) return;
  int bin = (samples[i] - axis.low) / (axis.high - axis.low) * axis.bins;
  atomicAdd(&sums[min(bin, axis.bins - 1)], weights[i]);
}

// The assignment step of k-means in the plane, for at most 32 centres.
__global__ void assign_clusters(int n, const float2* points, int k, const float2* centres, int* labels,
                                int* sizes) {
  __shared__ float2 near[32];
  if (threadIdx.x < k) near[threadIdx.x] = centres[threadIdx.x];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x, label = 0;
  if (i >= n) return;
  float least = INFINITY;
  for (int c = 0; c < k; c++) {
    float dx = points[i].x - near[c].x, dy = points[i].y - near[c].y, distance = dx * dx + dy * dy;
    if (distance < least) {
      least = distance;
      label = c;
    }
  }
  labels[i] = label;
  atomicAdd(&sizes[label], 1);
}
