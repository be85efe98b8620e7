// The Lennard-Jones force and energy of each atom in a periodic box, from neighbour lists, as in molecular
// dynamics. One thread per atom. Bound by gathering the neighbours' positions.
#include "bench.h"
#define BLOCK 128
#define CUTOFF2 6.25f

#if defined(BENCH_CUDA)
__global__ void lennard_jones(int n, float box, const float4* __restrict__ atoms, const int* __restrict__ counts,
                              const int* __restrict__ neighbours, float4* __restrict__ forces) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 p = atoms[i], f = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  float inv_box = 1.0f / box;
  int count = counts[i];
  for (int k = 0; k < count; k++) {
    float4 q = atoms[neighbours[k * n + i]];
    float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
    dx -= box * rintf(dx * inv_box), dy -= box * rintf(dy * inv_box), dz -= box * rintf(dz * inv_box);
    float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < CUTOFF2) {
      float inv2 = 1.0f / r2, inv6 = inv2 * inv2 * inv2, push = 48.0f * inv6 * (inv6 - 0.5f) * inv2;
      f.x += push * dx, f.y += push * dy, f.z += push * dz, f.w += 2.0f * inv6 * (inv6 - 1.0f);
    }
  }
  forces[i] = f;
}

void run(int n, float box, const float* atoms, const int* counts, const int* neighbours, float* forces) {
  lennard_jones<<<ceil_div(n, BLOCK), BLOCK>>>(n, box, (const float4*)atoms, counts, neighbours, (float4*)forces);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL lennard_jones(int n, float box, global const float4* restrict atoms, global const int* restrict counts,
                     global const int* restrict neighbours, global float4* restrict forces) {
  int i = get_global_id(0);
  if (i >= n) return;
  float4 p = atoms[i], f = 0.0f;
  float inv_box = 1.0f / box;
  int count = counts[i];
  for (int k = 0; k < count; k++) {
    float4 q = atoms[neighbours[k * n + i]];
    float dx = p.x - q.x, dy = p.y - q.y, dz = p.z - q.z;
    dx -= box * rint(dx * inv_box), dy -= box * rint(dy * inv_box), dz -= box * rint(dz * inv_box);
    float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < CUTOFF2) {
      float inv2 = 1.0f / r2, inv6 = inv2 * inv2 * inv2, push = 48.0f * inv6 * (inv6 - 0.5f) * inv2;
      f.x += push * dx, f.y += push * dy, f.z += push * dz, f.w += 2.0f * inv6 * (inv6 - 1.0f);
    }
  }
  forces[i] = f;
});

void run(int n, float box, cl_mem atoms, cl_mem counts, cl_mem neighbours, cl_mem forces) {
  static Kernel lennard_jones(source, "lennard_jones", BLOCK);
  lennard_jones(ceil_div(n, BLOCK), n, box, atoms, counts, neighbours, forces);
}

#else
void run(int n, float box, const float* atoms, const int* counts, const int* neighbours, float* forces) {
  constexpr int chunk = 256;
  const float inv_box = 1.0f / box;
#pragma omp parallel for
  for (int first = 0; first < n; first += chunk) {
    const int size = std::min(chunk, n - first), most = *std::max_element(counts + first, counts + first + size);
    float p[3][chunk], f[4][chunk] = {};
    for (int l = 0; l < size; l++)
      for (int c = 0; c < 3; c++) p[c][l] = atoms[4 * (first + l) + c];
    for (int k = 0; k < most; k++)
#pragma omp simd
      for (int l = 0; l < size; l++) {
        const int j = 4 * neighbours[k * n + first + l];
        float dx = p[0][l] - atoms[j], dy = p[1][l] - atoms[j + 1], dz = p[2][l] - atoms[j + 2];
        dx -= box * rintf(dx * inv_box), dy -= box * rintf(dy * inv_box), dz -= box * rintf(dz * inv_box);
        const float r2 = dx * dx + dy * dy + dz * dz;
        const float inv2 = k < counts[first + l] && r2 < CUTOFF2 ? 1.0f / r2 : 0.0f;
        const float inv6 = inv2 * inv2 * inv2, push = 48.0f * inv6 * (inv6 - 0.5f) * inv2;
        f[0][l] += push * dx, f[1][l] += push * dy, f[2][l] += push * dz, f[3][l] += 2.0f * inv6 * (inv6 - 1.0f);
      }
    for (int l = 0; l < size; l++)
      for (int c = 0; c < 4; c++) forces[4 * (first + l) + c] = f[c][l];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  // A shaken lattice at the density of a liquid. Coordinates are multiples of 1/256, so that squared distances
  // are exact and every variant agrees on which pairs are inside the cutoff.
  const int side = bench.size(32, 9), n = side * side * side, capacity = 128, spacing = 272;
  const float box = side * spacing / 256.0f, listed2 = 2.8f * 2.8f;
  std::vector<float> atoms(4 * n), forces(4 * n);
  for (int i = 0; i < n; i++)
    for (int c = 0, rest = i; c < 3; c++, rest /= side)
      atoms[4 * i + c] = (rest % side * spacing + spacing / 2 + random_int(-28, 28)) / 256.0f;
  auto separation = [&](int i, int j, double* d) {
    for (int c = 0; c < 3; c++) {
      d[c] = atoms[4 * i + c] - atoms[4 * j + c];
      d[c] += d[c] > box / 2 ? -box : d[c] < -box / 2 ? box : 0;
    }
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
  };
  std::vector<int> counts(n), neighbours(capacity * n);  // Neighbour k of atom i is at k * n + i.
  double d[3], listed = 0, close = 0;
  for (int i = 0; i < n; i++)
    for (int z = side - 2; z <= side + 2; z++)
      for (int y = side - 2; y <= side + 2; y++)
        for (int x = side - 2; x <= side + 2; x++) {
          int j = ((i / side / side + z) % side * side + (i / side + y) % side) * side + (i + x) % side;
          if (j != i && separation(i, j, d) < listed2) neighbours[counts[i]++ * n + i] = j, listed++;
        }
  Buffer<float> d_atoms(atoms), d_forces(4 * n);
  Buffer<int> d_counts(counts), d_neighbours(neighbours);
  bench.measure([&] { run(n, box, d_atoms, d_counts, d_neighbours, d_forces); });

  for (int i = 0; i < n; i++) {
    double f[4] = {};
    for (int k = 0; k < counts[i]; k++) {
      double r2 = separation(i, neighbours[k * n + i], d), inv6 = 1 / (r2 * r2 * r2);
      if (r2 >= CUTOFF2) continue;
      for (int c = 0; c < 3; c++) f[c] += 48 * inv6 * (inv6 - 0.5) / r2 * d[c];
      f[3] += 2 * inv6 * (inv6 - 1), close++;
    }
    for (int c = 0; c < 4; c++) forces[4 * i + c] = float(f[c]);
  }
  bench.check(d_forces, forces, 2e-4, 2e-6);
  bench.work(36.0 * n + 4 * listed, 17 * listed + 17 * close);
  return bench.report();
}
