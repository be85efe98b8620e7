// A scan and a sort of arrays of any length, each of which takes several launches.

// An exclusive scan within each block, in place. The blocks' totals are what the next level scans.
template <int Threads>
__global__ void scan_blocks(int n, int* values, int* totals) {
  __shared__ int sums[Threads];
  int t = threadIdx.x, i = blockIdx.x * Threads + t, own = i < n ? values[i] : 0, sum = own;
  for (int reach = 1; reach < Threads; reach *= 2) {
    sums[t] = sum;
    __syncthreads();
    if (t >= reach) sum += sums[t - reach];
    __syncthreads();
  }
  if (i < n) values[i] = sum - own;
  if (totals && t == Threads - 1) totals[blockIdx.x] = sum;
}

__global__ void add_totals(int n, int* values, const int* totals) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] += totals[blockIdx.x];
}

#ifndef BITS
#define BITS 4
#endif
constexpr int kDigits = 1 << BITS;

__device__ int digit(unsigned key, int shift) { return key >> shift & (kDigits - 1); }

// The counts are laid out digit by digit, so that their scan says where each block's keys of each digit go.
__global__ void count_digits(int n, int shift, const unsigned* from, int* counts) {
  __shared__ int seen[kDigits];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < kDigits) seen[t] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&seen[digit(from[i], shift)], 1);
  __syncthreads();
  if (t < kDigits) counts[t * gridDim.x + blockIdx.x] = seen[t];
}

// Keys of one digit keep their order, on which the later passes count.
__global__ void place_keys(int n, int shift, const unsigned* from, const int* counts, unsigned* to) {
  extern __shared__ int digits[];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (i < n) digits[t] = digit(from[i], shift);
  __syncthreads();
  if (i >= n) return;
  int place = counts[digits[t] * gridDim.x + blockIdx.x];
  for (int earlier = 0; earlier < t; earlier++) place += digits[earlier] == digits[t];
  to[place] = from[i];
}
