// Searches in an undirected graph. The neighbours of v are targets[starts[v]] up to targets[starts[v + 1]],
// sorted.

// Breadth-first search by one block, with the frontier in a shared queue. Depths start as -1; n is at most
// 256.
__global__ void breadth_first(int source, const int* starts, const int* targets, int* depths) {
  __shared__ int queue[256], queued;
  if (threadIdx.x == 0) {
    queue[0] = source;
    queued = 1;
    depths[source] = 0;
  }
  __syncthreads();
  for (int first = 0, depth = 1; first < queued; depth++) {
    int end = queued;
    __syncthreads();
    for (int i = first + threadIdx.x; i < end; i += blockDim.x)
      for (int e = starts[queue[i]]; e < starts[queue[i] + 1]; e++)
        if (atomicCAS(&depths[targets[e]], -1, depth) == -1) queue[atomicAdd(&queued, 1)] = targets[e];
    first = end;
    __syncthreads();
  }
}

// Bellman and Ford's method by one block, with a thread to a vertex. Distances start larger than any path.
__global__ void shortest_paths(int n, int source, const int* starts, const int* targets, const int* lengths,
                               int* distances) {
  int v = threadIdx.x;
  if (v >= n) return;
  if (v == source) distances[v] = 0;
  bool improved = true;
  while (__syncthreads_or(improved)) {
    int mine = distances[v];
    improved = false;
    __syncthreads();
    for (int e = starts[v]; e < starts[v + 1]; e++)
      improved |= atomicMin(&distances[targets[e]], mine + lengths[e]) > mine + lengths[e];
  }
}

// Labels each vertex with the least in its component, by one block with a thread to a vertex.
__global__ void components(const int* starts, const int* targets, int* labels) {
  int v = threadIdx.x, label = v;
  bool changed;
  do {
    labels[v] = label;
    __syncthreads();
    int least = labels[label];
    for (int e = starts[v]; e < starts[v + 1]; e++) least = min(least, labels[targets[e]]);
    changed = least < label;
    label = least;
  } while (__syncthreads_or(changed));
}

// Floyd and Warshall's method on a matrix of 16 by 16, by one block.
__global__ void all_pairs(int* distances) {
  __shared__ int d[16][16];
  int from = threadIdx.y, to = threadIdx.x;
  d[from][to] = distances[from * 16 + to];
  for (int via = 0; via < 16; via++) {
    __syncthreads();
    int detour = d[from][via] + d[via][to];
    if (detour < d[from][to]) d[from][to] = detour;
  }
  distances[from * 16 + to] = d[from][to];
}

__global__ void page_rank_step(int n, float damping, const int* starts, const int* targets,
                               const float* ranks, float* next) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n) return;
  float received = 0;
  for (int e = starts[v]; e < starts[v + 1]; e++) {
    int u = targets[e];
    received += ranks[u] / (starts[u + 1] - starts[u]);
  }
  next[v] = (1 - damping) / n + damping * received;
}

// Counts the triangles at each vertex, by merging its list of neighbours with each of theirs.
__global__ void triangles(int n, const int* starts, const int* targets, int* counts) {
  int v = blockIdx.x * blockDim.x + threadIdx.x, common = 0;
  if (v >= n) return;
  for (int e = starts[v]; e < starts[v + 1]; e++) {
    int u = targets[e];
    for (int i = starts[v], j = starts[u]; i < starts[v + 1] && j < starts[u + 1];) {
      int a = targets[i], b = targets[j];
      common += a == b;
      i += a <= b;
      j += b <= a;
    }
  }
  counts[v] = common / 2;
}
