// The Needleman-Wunsch scores of two sequences. A launch fills one anti-diagonal of tiles, and a block
// sweeps the anti-diagonals of its tile in shared memory.
#include "bench.h"
#define TILE 32
#define MATCH 2
#define MISMATCH (-1)
#define GAP 2

#if defined(BENCH_CUDA)
__global__ void wavefront(int n, int diagonal, int first, const char* __restrict__ a, const char* __restrict__ b,
                          int* scores) {
  __shared__ int tile[TILE + 1][TILE + 1];
  __shared__ char letters[TILE];
  int tx = threadIdx.x, pitch = n + 1;
  int left = (first + blockIdx.x) * TILE, top = diagonal * TILE - left;
  int* corner = scores + top * pitch + left;
  char mine = b[left + tx];
  letters[tx] = a[top + tx];
  if (tx == 0) tile[0][0] = corner[0];
  tile[0][tx + 1] = corner[tx + 1];
  tile[tx + 1][0] = corner[(tx + 1) * pitch];
  __syncthreads();
  for (int step = 0; step < 2 * TILE - 1; step++) {
    int y = step - tx;
    if (y >= 0 && y < TILE) {
      int paired = tile[y][tx] + (letters[y] == mine ? MATCH : MISMATCH);
      tile[y + 1][tx + 1] = max(paired, max(tile[y][tx + 1], tile[y + 1][tx]) - GAP);
    }
    __syncthreads();
  }
  for (int y = 1; y <= TILE; y++) corner[y * pitch + tx + 1] = tile[y][tx + 1];
}

void run(int n, const char* a, const char* b, int* scores) {
  for (int tiles = n / TILE, diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
    int first = std::max(diagonal - tiles + 1, 0), last = std::min(diagonal, tiles - 1);
    wavefront<<<last - first + 1, TILE>>>(n, diagonal, first, a, b, scores);
  }
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL wavefront(int n, int diagonal, int first, global const char* restrict a, global const char* restrict b,
                 global int* scores) {
  local int tile[TILE + 1][TILE + 1];
  local char letters[TILE];
  int tx = get_local_id(0), pitch = n + 1;
  int left = (first + get_group_id(0)) * TILE, top = diagonal * TILE - left;
  global int* corner = scores + top * pitch + left;
  char mine = b[left + tx];
  letters[tx] = a[top + tx];
  if (tx == 0) tile[0][0] = corner[0];
  tile[0][tx + 1] = corner[tx + 1];
  tile[tx + 1][0] = corner[(tx + 1) * pitch];
  syncthreads();
  for (int step = 0; step < 2 * TILE - 1; step++) {
    int y = step - tx;
    if (y >= 0 && y < TILE) {
      int paired = tile[y][tx] + (letters[y] == mine ? MATCH : MISMATCH);
      tile[y + 1][tx + 1] = max(paired, max(tile[y][tx + 1], tile[y + 1][tx]) - GAP);
    }
    syncthreads();
  }
  for (int y = 1; y <= TILE; y++) corner[y * pitch + tx + 1] = tile[y][tx + 1];
});

void run(int n, cl_mem a, cl_mem b, cl_mem scores) {
  static Kernel wavefront(source, "wavefront", TILE);
  for (int tiles = n / TILE, diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
    int first = std::max(diagonal - tiles + 1, 0), last = std::min(diagonal, tiles - 1);
    wavefront(last - first + 1, n, diagonal, first, a, b, scores);
  }
}

#else
void run(int n, const char* a, const char* b, int* scores) {
  const int side = 256, tiles = ceil_div(n, side), pitch = n + 1;
#pragma omp parallel
  for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++)
#pragma omp for
    for (int column = std::max(diagonal - tiles + 1, 0); column <= std::min(diagonal, tiles - 1); column++) {
      const int left = column * side, right = std::min(left + side, n), top = diagonal * side - left;
      for (int y = top; y < std::min(top + side, n); y++) {
        int *above = scores + y * pitch, *row = above + pitch;
#pragma omp simd
        for (int x = left; x < right; x++)
          row[x + 1] = std::max(above[x] + (a[y] == b[x] ? MATCH : MISMATCH), above[x + 1] - GAP);
        for (int x = left, score = row[left]; x < right; x++) row[x + 1] = score = std::max(row[x + 1], score - GAP);
      }
    }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(2560, 288), pitch = n + 1;  // n is a multiple of TILE.
  auto a = random_ints<char>(n, 0, 3), b = random_ints<char>(n, 0, 3);
  std::vector<int> scores(pitch * pitch);
  for (int i = 0; i <= n; i++) scores[i] = scores[i * pitch] = -GAP * i;
  Buffer<char> d_a(a), d_b(b);
  Buffer<int> d_scores(scores);
  bench.measure([&] { run(n, d_a, d_b, d_scores); }, [&] { d_scores.upload(scores); });

  for (int y = 1; y <= n; y++)
    for (int x = 1; x <= n; x++) {
      int* cell = &scores[y * pitch + x];
      int paired = cell[-pitch - 1] + (a[y - 1] == b[x - 1] ? MATCH : MISMATCH);
      *cell = std::max({paired, cell[-pitch] - GAP, cell[-1] - GAP});
    }
  bench.check(d_scores, scores);
  bench.work(4.0 * n * n, 0);
  return bench.report();
}
