// Renders 3D Gaussian splats: a block blends its tile's depth-sorted list front to back, staged through
// shared memory, until every pixel is opaque. Bound by arithmetic and expf under divergent branches.
#include "bench.h"
#define TILE 16
#define BATCH (TILE * TILE)
#define OPAQUE 1e-4f
// A splat is three float4: (x, y, opacity, least visible exponent), its inverse covariance and its colour.

#if defined(BENCH_CUDA)
__global__ void splat(const int* __restrict__ starts, const int* __restrict__ lists,
                      const float4* __restrict__ splats, float4* __restrict__ image) {
  __shared__ float4 centres[BATCH], conics[BATCH], colours[BATCH];
  int tid = threadIdx.y * TILE + threadIdx.x, tile = blockIdx.y * gridDim.x + blockIdx.x;
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  int end = starts[tile + 1];
  float r = 0.0f, g = 0.0f, b = 0.0f, clear = 1.0f;
  bool done = false;
  for (int first = starts[tile]; first < end; first += BATCH) {
    if (__syncthreads_count(done) == BATCH) break;
    if (first + tid < end) {
      int id = lists[first + tid];
      centres[tid] = splats[3 * id];
      conics[tid] = splats[3 * id + 1];
      colours[tid] = splats[3 * id + 2];
    }
    __syncthreads();
    int count = min(BATCH, end - first);
    for (int j = 0; !done && j < count; j++) {
      float4 centre = centres[j], conic = conics[j];
      float dx = centre.x - x, dy = centre.y - y;
      float power = -0.5f * (conic.x * dx * dx + conic.z * dy * dy) - conic.y * dx * dy;
      if (power < centre.w) continue;
      float alpha = fminf(0.99f, centre.z * expf(power)), weight = alpha * clear;
      float4 colour = colours[j];
      r += weight * colour.x;
      g += weight * colour.y;
      b += weight * colour.z;
      clear *= 1.0f - alpha;
      done = clear < OPAQUE;
    }
  }
  image[y * gridDim.x * TILE + x] = make_float4(r, g, b, clear);
}

void run(int across, int down, const int* starts, const int* lists, const float* splats, float* image) {
  splat<<<dim3(across, down), dim3(TILE, TILE)>>>(starts, lists, (const float4*)splats, (float4*)image);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL splat(global const int* restrict starts, global const int* restrict lists,
             global const float4* restrict splats, global float4* restrict image) {
  local float4 centres[BATCH], conics[BATCH], colours[BATCH];
  local int finished;
  int tid = get_local_id(1) * TILE + get_local_id(0), tile = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  int x = get_group_id(0) * TILE + get_local_id(0), y = get_group_id(1) * TILE + get_local_id(1);
  int end = starts[tile + 1];
  float r = 0.0f, g = 0.0f, b = 0.0f, clear = 1.0f;
  bool done = false;
  for (int first = starts[tile]; first < end; first += BATCH) {
    if (tid == 0) finished = 0;
    syncthreads();
    if (done) atomic_inc(&finished);
    syncthreads();
    if (finished == BATCH) break;
    if (first + tid < end) {
      int id = lists[first + tid];
      centres[tid] = splats[3 * id];
      conics[tid] = splats[3 * id + 1];
      colours[tid] = splats[3 * id + 2];
    }
    syncthreads();
    int count = min(BATCH, end - first);
    for (int j = 0; !done && j < count; j++) {
      float4 centre = centres[j], conic = conics[j];
      float dx = centre.x - x, dy = centre.y - y;
      float power = -0.5f * (conic.x * dx * dx + conic.z * dy * dy) - conic.y * dx * dy;
      if (power < centre.w) continue;
      float alpha = fmin(0.99f, centre.z * exp(power)), weight = alpha * clear;
      float4 colour = colours[j];
      r += weight * colour.x;
      g += weight * colour.y;
      b += weight * colour.z;
      clear *= 1.0f - alpha;
      done = clear < OPAQUE;
    }
  }
  image[y * get_num_groups(0) * TILE + x] = (float4)(r, g, b, clear);
});

void run(int across, int down, cl_mem starts, cl_mem lists, cl_mem splats, cl_mem image) {
  static Kernel splat(source, "splat", Dim(TILE, TILE));
  splat(Dim(across, down), starts, lists, splats, image);
}

#else
void run(int across, int down, const int* starts, const int* lists, const float* splats, float* image) {
#pragma omp parallel for schedule(dynamic)
  for (int tile = 0; tile < across * down; tile++) {
    const int left = tile % across * TILE, top = tile / across * TILE;
    float r[BATCH] = {}, g[BATCH] = {}, b[BATCH] = {}, clear[BATCH];
    std::fill_n(clear, BATCH, 1.0f);
    for (int j = starts[tile], live = BATCH; live && j < starts[tile + 1]; j++) {
      float s[12];
      std::copy_n(splats + 12 * lists[j], 12, s);
      const float reach = sqrtf(-2 * s[3] * s[4] / (s[4] * s[6] - s[5] * s[5])) + 0.01f;
      const int from = std::max(int(ceilf(s[1] - reach)) - top, 0), to = std::min(int(s[1] + reach) - top, TILE - 1);
      for (int y = from; y <= to; y++)
#pragma omp simd reduction(+ : live)
        for (int x = 0; x < TILE; x++) {
          const int i = y * TILE + x;
          const float dx = s[0] - (left + x), dy = s[1] - (top + y);
          const float power = -0.5f * (s[4] * dx * dx + s[6] * dy * dy) - s[5] * dx * dy;
          const bool hit = (power >= s[3]) & (clear[i] >= OPAQUE);
          const float cover = s[2] * expf(power < s[3] ? s[3] : power);
          const float alpha = hit ? (cover < 0.99f ? cover : 0.99f) : 0.0f, weight = alpha * clear[i];
          r[i] += weight * s[8];
          g[i] += weight * s[9];
          b[i] += weight * s[10];
          clear[i] *= 1.0f - alpha;
          live -= hit & (clear[i] < OPAQUE);
        }
    }
    for (int i = 0; i < BATCH; i++) {
      float* pixel = image + 4 * ((top + i / TILE) * across * TILE + left + i % TILE);
      pixel[0] = r[i], pixel[1] = g[i], pixel[2] = b[i], pixel[3] = clear[i];
    }
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int across = bench.size(20, 3), down = bench.size(15, 2), width = across * TILE, height = down * TILE;
  const int n = across * down * 80;
  auto splats = random_floats(12 * n, 0, 1);
  std::vector<std::vector<int>> tiles(across * down);
  for (int id = 0; id < n; id++) {  // In depth order, and denser on the left.
    float* s = &splats[12 * id];
    // Centres and conics have few bits, so exponents are exact and all variants skip the same splats.
    s[0] = random_int(0, random_int(width, 4 * width)) / 4.0f;
    s[1] = random_int(0, 4 * height) / 4.0f;
    s[2] = 0.05f + 0.95f * s[2];
    s[3] = -std::log(255 * s[2]);
    const int a = random_int(4, 96), c = random_int(4, 96), skew = std::min(a, c) * 3 / 4;
    s[4] = a / 256.0f, s[5] = random_int(-skew, skew) / 256.0f, s[6] = c / 256.0f;
    const float scale = -2 * s[3] / (s[4] * s[6] - s[5] * s[5]);
    const float rx = std::sqrt(scale * s[6]), ry = std::sqrt(scale * s[4]);
    for (int y = std::max(int(s[1] - ry) / TILE, 0); y <= std::min(int(s[1] + ry) / TILE, down - 1); y++)
      for (int x = std::max(int(s[0] - rx) / TILE, 0); x <= std::min(int(s[0] + rx) / TILE, across - 1); x++)
        tiles[y * across + x].push_back(id);
  }
  std::vector<int> starts = {0}, lists;
  for (auto& tile : tiles) {
    lists.insert(lists.end(), tile.begin(), tile.end());
    starts.push_back(int(lists.size()));
  }
  Buffer<int> d_starts(starts), d_lists(lists);
  Buffer<float> d_splats(splats), d_image(4 * width * height);
  bench.measure([&] { run(across, down, d_starts, d_lists, d_splats, d_image); });

  std::vector<float> image(4 * width * height);
  double blends = 0;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      float *pixel = &image[4 * (y * width + x)], clear = 1;
      for (int id : tiles[y / TILE * across + x / TILE]) {
        const float *s = &splats[12 * id], dx = s[0] - x, dy = s[1] - y;
        const float power = -0.5f * (s[4] * dx * dx + s[6] * dy * dy) - s[5] * dx * dy;
        if (power < s[3]) continue;
        const float alpha = std::min(0.99f, s[2] * std::exp(power));
        for (int c = 0; c < 3; c++) pixel[c] += alpha * clear * s[8 + c];
        blends++;
        if ((clear *= 1 - alpha) < OPAQUE) break;
      }
      pixel[3] = clear;
    }
  bench.check(d_image, image, 1.1 * OPAQUE);  // Rounding may stop a pixel one splat sooner or later.
  bench.work(48.0 * n + 4.0 * lists.size() + 16.0 * width * height, 21 * blends);
  return bench.report();
}
