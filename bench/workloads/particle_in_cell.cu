// One step of a 2D plasma on a periodic grid: each particle gathers the electric field, takes a Boris push
// and deposits its charge on four nodes. Bound by the gathers and the floating-point atomics.
#include "bench.h"
#define BLOCK 256
#define DT 0.25f
#define TURN 0.125f  // The tangent of half the angle that the magnetic field turns a velocity by.
#define SINE (2.0f * TURN / (1.0f + TURN * TURN))

#if defined(BENCH_CUDA)
__global__ void particle_in_cell(int n, int side, const float2* __restrict__ field,
                                 float4* __restrict__ particles, float* rho) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float4 p = particles[i];
  int mask = side - 1, cx = (int)floorf(p.x), cy = (int)floorf(p.y);
  float fx = p.x - cx, fy = p.y - cy;
  int x0 = cx & mask, x1 = (cx + 1) & mask, y0 = (cy & mask) * side, y1 = ((cy + 1) & mask) * side;
  float2 a = field[y0 + x0], b = field[y0 + x1], c = field[y1 + x0], d = field[y1 + x1];
  float wa = (1.0f - fx) * (1.0f - fy), wb = fx * (1.0f - fy), wc = (1.0f - fx) * fy, wd = fx * fy;
  float kx = 0.5f * DT * (wa * a.x + wb * b.x + wc * c.x + wd * d.x);
  float ky = 0.5f * DT * (wa * a.y + wb * b.y + wc * c.y + wd * d.y);

  float ux = p.z + kx, uy = p.w + ky;
  p.z = ux + SINE * (uy - TURN * ux) + kx;
  p.w = uy - SINE * (ux + TURN * uy) + ky;
  p.x += DT * p.z;
  p.y += DT * p.w;
  particles[i] = p;

  cx = (int)floorf(p.x), cy = (int)floorf(p.y);
  fx = p.x - cx, fy = p.y - cy;
  x0 = cx & mask, x1 = (cx + 1) & mask, y0 = (cy & mask) * side, y1 = ((cy + 1) & mask) * side;
  atomicAdd(&rho[y0 + x0], (1.0f - fx) * (1.0f - fy));
  atomicAdd(&rho[y0 + x1], fx * (1.0f - fy));
  atomicAdd(&rho[y1 + x0], (1.0f - fx) * fy);
  atomicAdd(&rho[y1 + x1], fx * fy);
}

void run(int n, int side, const float* field, float* particles, float* rho) {
  particle_in_cell<<<ceil_div(n, BLOCK), BLOCK>>>(n, side, (const float2*)field, (float4*)particles, rho);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
KERNEL particle_in_cell(int n, int side, global const float2* restrict field,
                        global float4* restrict particles, global float* rho) {
  int i = get_global_id(0);
  if (i >= n) return;
  float4 p = particles[i];
  int mask = side - 1, cx = (int)floor(p.x), cy = (int)floor(p.y);
  float fx = p.x - cx, fy = p.y - cy;
  int x0 = cx & mask, x1 = (cx + 1) & mask, y0 = (cy & mask) * side, y1 = ((cy + 1) & mask) * side;
  float2 a = field[y0 + x0], b = field[y0 + x1], c = field[y1 + x0], d = field[y1 + x1];
  float wa = (1.0f - fx) * (1.0f - fy), wb = fx * (1.0f - fy), wc = (1.0f - fx) * fy, wd = fx * fy;
  float kx = 0.5f * DT * (wa * a.x + wb * b.x + wc * c.x + wd * d.x);
  float ky = 0.5f * DT * (wa * a.y + wb * b.y + wc * c.y + wd * d.y);

  float ux = p.z + kx, uy = p.w + ky;
  p.z = ux + SINE * (uy - TURN * ux) + kx;
  p.w = uy - SINE * (ux + TURN * uy) + ky;
  p.x += DT * p.z;
  p.y += DT * p.w;
  particles[i] = p;

  cx = (int)floor(p.x), cy = (int)floor(p.y);
  fx = p.x - cx, fy = p.y - cy;
  x0 = cx & mask, x1 = (cx + 1) & mask, y0 = (cy & mask) * side, y1 = ((cy + 1) & mask) * side;
  atomic_add_float(&rho[y0 + x0], (1.0f - fx) * (1.0f - fy));
  atomic_add_float(&rho[y0 + x1], fx * (1.0f - fy));
  atomic_add_float(&rho[y1 + x0], (1.0f - fx) * fy);
  atomic_add_float(&rho[y1 + x1], fx * fy);
});

void run(int n, int side, cl_mem field, cl_mem particles, cl_mem rho) {
  static Kernel particle_in_cell(source, "particle_in_cell", BLOCK);
  particle_in_cell(ceil_div(n, BLOCK), n, side, field, particles, rho);
}

#else
void run(int n, int side, const float* field, float* particles, float* rho) {
  const int mask = side - 1;
#pragma omp parallel for reduction(+ : rho[:side * side])
  for (int first = 0; first < n; first += BLOCK) {
    const int last = std::min(first + BLOCK, n);
#pragma omp simd
    for (int i = first; i < last; i++) {
      float* p = particles + 4 * size_t(i);
      const int cx = int(floorf(p[0])), cy = int(floorf(p[1]));
      const float fx = p[0] - cx, fy = p[1] - cy;
      const int x0 = cx & mask, x1 = (cx + 1) & mask, y0 = (cy & mask) * side, y1 = ((cy + 1) & mask) * side;
      auto kick = [&](const float* e) {
        return 0.5f * DT * ((1 - fy) * ((1 - fx) * e[2 * (y0 + x0)] + fx * e[2 * (y0 + x1)]) +
                            fy * ((1 - fx) * e[2 * (y1 + x0)] + fx * e[2 * (y1 + x1)]));
      };
      const float kx = kick(field), ky = kick(field + 1), ux = p[2] + kx, uy = p[3] + ky;
      p[2] = ux + SINE * (uy - TURN * ux) + kx;
      p[3] = uy - SINE * (ux + TURN * uy) + ky;
      p[0] += DT * p[2];
      p[1] += DT * p[3];
    }
    for (int i = first; i < last; i++) {
      const float* p = particles + 4 * size_t(i);
      const int cx = int(floorf(p[0])), cy = int(floorf(p[1]));
      const float fx = p[0] - cx, fy = p[1] - cy;
      const int x0 = cx & mask, x1 = (cx + 1) & mask, y0 = (cy & mask) * side, y1 = ((cy + 1) & mask) * side;
      rho[y0 + x0] += (1 - fx) * (1 - fy);
      rho[y0 + x1] += fx * (1 - fy);
      rho[y1 + x0] += (1 - fx) * fy;
      rho[y1 + x1] += fx * fy;
    }
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int side = bench.size(256, 16), n = bench.size(800000, 3000);  // side is a power of two.
  // A particle is (x, y, vx, vy). They were sorted by cell some steps ago, and have drifted since.
  auto field = random_floats(2 * side * side, -1, 1), particles = random_floats(4 * n, -2, 2);
  for (int i = 0; i < n; i++) {
    const int cell = int(int64_t(i) * side * side / n);
    particles[4 * i] += cell % side;
    particles[4 * i + 1] += cell / side;
  }
  std::vector<float> rho(side * side);
  Buffer<float> d_field(field), d_particles(particles), d_rho(rho);
  bench.measure([&] { run(n, side, d_field, d_particles, d_rho); },
                [&] { d_particles.upload(particles), d_rho.upload(rho); });

  auto each_node = [&](const float* p, auto visit) {
    const int cx = int(std::floor(p[0])), cy = int(std::floor(p[1]));
    for (int y = cy; y <= cy + 1; y++)
      for (int x = cx; x <= cx + 1; x++)
        visit((y & (side - 1)) * side + (x & (side - 1)), (1 - std::fabs(p[0] - x)) * (1 - std::fabs(p[1] - y)));
  };
  for (int i = 0; i < n; i++) {
    float *p = &particles[4 * i], kx = 0, ky = 0;
    each_node(p, [&](int node, float w) {
      kx += 0.5f * DT * w * field[2 * node];
      ky += 0.5f * DT * w * field[2 * node + 1];
    });
    const float ux = p[2] + kx, uy = p[3] + ky;
    p[0] += DT * (p[2] = ux + SINE * (uy - TURN * ux) + kx);
    p[1] += DT * (p[3] = uy - SINE * (ux + TURN * uy) + ky);
    each_node(p, [&](int node, float w) { rho[node] += w; });
  }
  bench.check(d_particles, particles, 1e-6, 2.5e-7);
  bench.check(d_rho, rho, 1e-4, 2e-6);  // One ULP of a position moves up to 3e-5 of charge.
  bench.work(32.0 * n + 16.0 * side * side, 54.0 * n);
  return bench.report();
}
