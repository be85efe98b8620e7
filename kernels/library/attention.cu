// The layers of a transformer.

// Combines a value over the whole block, and gives every thread the result.
template <class Combine>
__device__ float over_block(float value, Combine combine) {
  __shared__ float of_warp[32];
  for (int step = warpSize / 2; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(~0u, value, step));
  __syncthreads();
  if (threadIdx.x % warpSize == 0) of_warp[threadIdx.x / warpSize] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < blockDim.x / warpSize; warp++) value = combine(value, of_warp[warp]);
  return value;
}

__device__ float block_sum(float value) {
  return over_block(value, [](float a, float b) { return a + b; });
}

// A block to a row.
__global__ void softmax(int cols, const float* in, float* out) {
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;
  float largest = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) largest = fmaxf(largest, in[i]);
  largest = over_block(largest, [](float a, float b) { return fmaxf(a, b); });
  for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += out[i] = expf(in[i] - largest);
  sum = block_sum(sum);
  for (int i = threadIdx.x; i < cols; i += blockDim.x) out[i] /= sum;
}

// A block to a row.
__global__ void layer_norm(int cols, float epsilon, const float* in, const float* gain, float* out) {
  in += blockIdx.x * cols;
  out += blockIdx.x * cols;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += in[i];
  float mean = block_sum(sum) / cols;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
  float scale = rsqrtf(block_sum(squares) / cols + epsilon);
  for (int i = threadIdx.x; i < cols; i += blockDim.x) out[i] = (in[i] - mean) * scale * gain[i];
}

// Rotary position embedding, in place, with a block to a token and a thread to a pair of features.
__global__ void rotate(float base, float2* features) {
  float angle = blockIdx.x * powf(base, -(float)threadIdx.x / blockDim.x), s = sinf(angle), c = cosf(angle);
  float2& pair = features[blockIdx.x * blockDim.x + threadIdx.x];
  pair = make_float2(pair.x * c - pair.y * s, pair.x * s + pair.y * c);
}

// Causal attention with a running softmax. A thread has a query; keys and values pass through shared memory.
template <int Depth, int Tile>
__global__ void attention(int tokens, const float* q, const float* k, const float* v, float* out) {
  __shared__ float keys[Tile][Depth], values[Tile][Depth];
  int token = blockIdx.x * Tile + threadIdx.x;
  float query[Depth], mixed[Depth] = {}, largest = -INFINITY, total = 0;
  for (int d = 0; d < Depth; d++) query[d] = token < tokens ? q[token * Depth + d] * rsqrtf(Depth) : 0;
  for (int first = 0; first <= blockIdx.x * Tile; first += Tile) {
    for (int i = threadIdx.x; i < Tile * Depth && first * Depth + i < tokens * Depth; i += Tile) {
      keys[i / Depth][i % Depth] = k[first * Depth + i];
      values[i / Depth][i % Depth] = v[first * Depth + i];
    }
    __syncthreads();
    for (int j = 0; j < Tile && first + j <= token && token < tokens; j++) {
      float score = 0;
      for (int d = 0; d < Depth; d++) score += query[d] * keys[j][d];
      float raised = fmaxf(largest, score), fade = expf(largest - raised), weight = expf(score - raised);
      for (int d = 0; d < Depth; d++) mixed[d] = mixed[d] * fade + weight * values[j][d];
      total = total * fade + weight;
      largest = raised;
    }
    __syncthreads();
  }
  for (int d = 0; d < Depth && token < tokens; d++) out[token * Depth + d] = mixed[d] / total;
}
