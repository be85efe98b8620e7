// The depth of the nearest triangle along each pixel's ray. A thread walks a bounding-volume hierarchy with
// its own stack, nearer child first. Bound by divergent branches and dependent loads.
#include "bench.h"
#define TILE_X 8
#define TILE_Y 8
#define STACK 32
#define FAR 1000.0f
// The camera is at the origin. A node's children are `first` and `first + 1`, unless it is a leaf with `count`
// triangles from `first`. A triangle is a corner and two edges. Explicit FMAs make every variant round alike,
// so that they agree on the rays that graze an edge.
#define TYPES                                                                 \
  typedef struct { float x, y, z; } Vec;                                      \
  typedef struct __attribute__((aligned(16))) { Vec lo; int first; Vec hi; int count; } Node; \
  typedef struct { Vec corner, e1, e2; } Triangle;
#define DOT(a, b) fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z))
#define CROSS(a, b) {fmaf(a.y, b.z, -a.z * b.y), fmaf(a.z, b.x, -a.x * b.z), fmaf(a.x, b.y, -a.y * b.x)}
#define DIRECTION(x, y, width, height) {(2 * (x) + 1 - width) / (2.0f * width), (height / 2 - 4 * (y) - 1) / (4.0f * width), 1.0f}
// The ray's depth on entering the box, and on the triangle's front (Moller-Trumbore); FAR for a miss.
#define INTERSECTIONS(QUALIFIER, MIN, MAX)                                                              \
  QUALIFIER float hit_box(Node n, Vec inv) {                                                            \
    float x0 = n.lo.x * inv.x, x1 = n.hi.x * inv.x, y0 = n.lo.y * inv.y, y1 = n.hi.y * inv.y;           \
    float enter = MAX(MAX(MIN(x0, x1), MIN(y0, y1)), MAX(n.lo.z, 0.0f));                                \
    float leave = MIN(MIN(MAX(x0, x1), MAX(y0, y1)), n.hi.z);                                           \
    return enter <= leave ? enter : FAR;                                                                \
  }                                                                                                     \
  QUALIFIER float hit_triangle(Triangle t, Vec dir) {                                                   \
    Vec s = {-t.corner.x, -t.corner.y, -t.corner.z}, p = CROSS(dir, t.e2), q = CROSS(s, t.e1);          \
    float det = DOT(t.e1, p), u = DOT(s, p), v = DOT(dir, q), depth = DOT(t.e2, q);                     \
    return det > 0.0f && u >= 0.0f && v >= 0.0f && u + v <= det && depth > 0.0f ? depth / det : FAR;    \
  }
TYPES
namespace host {
INTERSECTIONS(inline, std::min, std::max)
}

#if defined(BENCH_CUDA)
INTERSECTIONS(__device__ __forceinline__, fminf, fmaxf)

__global__ void raytrace(int width, int height, const Node* __restrict__ nodes,
                         const Triangle* __restrict__ triangles, float* __restrict__ depths) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  Vec dir = DIRECTION(x, y, width, height), inv = {1.0f / dir.x, 1.0f / dir.y, 1.0f};
  float best = FAR;
  int stack[STACK], size = 0, at = 0;
  while (true) {
    int first = nodes[at].first, count = nodes[at].count;
    if (count == 0) {
      float a = hit_box(nodes[first], inv), b = hit_box(nodes[first + 1], inv);
      if (fminf(a, b) < best) {
        at = first + (b < a);
        if (fmaxf(a, b) < best) stack[size++] = first + (b >= a);
        continue;
      }
    }
    for (int k = 0; k < count; k++) best = fminf(best, hit_triangle(triangles[first + k], dir));
    if (size == 0) break;
    at = stack[--size];
  }
  depths[y * width + x] = best;
}

void run(int width, int height, const Node* nodes, const Triangle* triangles, float* depths) {
  dim3 grid(ceil_div(width, TILE_X), ceil_div(height, TILE_Y));
  raytrace<<<grid, dim3(TILE_X, TILE_Y)>>>(width, height, nodes, triangles, depths);
}

#elif defined(BENCH_OPENCL)
const char* source = "#define fmaf fma\n" OPENCL_SOURCE(
TYPES
INTERSECTIONS(static inline __attribute__((always_inline)), fmin, fmax)

KERNEL raytrace(int width, int height, global const Node* restrict nodes, global const Triangle* restrict triangles,
                global float* restrict depths) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  Vec dir = DIRECTION(x, y, width, height), inv = {1.0f / dir.x, 1.0f / dir.y, 1.0f};
  float best = FAR;
  int stack[STACK], size = 0, at = 0;
  while (true) {
    int first = nodes[at].first, count = nodes[at].count;
    if (count == 0) {
      float a = hit_box(nodes[first], inv), b = hit_box(nodes[first + 1], inv);
      if (fmin(a, b) < best) {
        at = first + (b < a);
        if (fmax(a, b) < best) stack[size++] = first + (b >= a);
        continue;
      }
    }
    for (int k = 0; k < count; k++) best = fmin(best, hit_triangle(triangles[first + k], dir));
    if (size == 0) break;
    at = stack[--size];
  }
  depths[y * width + x] = best;
});

void run(int width, int height, cl_mem nodes, cl_mem triangles, cl_mem depths) {
  static Kernel raytrace(source, "raytrace", Dim(TILE_X, TILE_Y));
  raytrace(Dim(ceil_div(width, TILE_X), ceil_div(height, TILE_Y)), width, height, nodes, triangles, depths);
}

#else
// Packets of 4x4 rays walk the hierarchy together.
void run(int width, int height, const Node* nodes, const Triangle* triangles, float* depths) {
#pragma omp parallel for schedule(dynamic)
  for (int top = 0; top < height; top += 4)
    for (int left = 0; left < width; left += 4) {
      float dx[16], dy[16], ix[16], iy[16], best[16];
      for (int l = 0; l < 16; l++) {
        const Vec dir = DIRECTION(left + l % 4, top + l / 4, width, height);
        dx[l] = dir.x, dy[l] = dir.y, ix[l] = 1.0f / dir.x, iy[l] = 1.0f / dir.y, best[l] = FAR;
      }
      int stack[STACK] = {0}, size = 1;
      while (size > 0) {
        const Node node = nodes[stack[--size]];
        int hits = 0;
#pragma clang loop vectorize(enable) unroll(disable)
        for (int l = 0; l < 16; l++) hits += host::hit_box(node, {ix[l], iy[l], 1.0f}) < best[l];
        if (hits == 0) continue;
        if (node.count == 0) {
          const int nearer = nodes[node.first + 1].lo.z < nodes[node.first].lo.z;
          stack[size++] = node.first + 1 - nearer;
          stack[size++] = node.first + nearer;
        }
        for (int k = 0; k < node.count; k++) {
          const Triangle triangle = triangles[node.first + k];
#pragma clang loop vectorize(enable) unroll(disable)
          for (int l = 0; l < 16; l++) best[l] = std::min(+best[l], host::hit_triangle(triangle, {dx[l], dy[l], 1.0f}));
        }
      }
      for (int y = 0; y < 4; y++) std::copy_n(best + 4 * y, 4, depths + (top + y) * width + left);
    }
}
#endif

// Fills nodes[at] with triangles [first, first + count), split at the median of the longest axis.
void build(std::vector<Node>& nodes, std::vector<Triangle>& triangles, int at, int first, int count) {
  float Vec::*const axes[] = {&Vec::x, &Vec::y, &Vec::z};
  Node node = {{FAR, FAR, FAR}, first, {-FAR, -FAR, -FAR}, count};
  auto longest = axes[0];
  for (auto c : axes) {
    for (int i = first; i < first + count; i++)
      for (float offset : {0.0f, triangles[i].e1.*c, triangles[i].e2.*c}) {  // A margin absorbs rounding.
        node.lo.*c = std::min(node.lo.*c, triangles[i].corner.*c + offset - 1e-3f);
        node.hi.*c = std::max(node.hi.*c, triangles[i].corner.*c + offset + 1e-3f);
      }
    if (node.hi.*c - node.lo.*c > node.hi.*longest - node.lo.*longest) longest = c;
  }
  if (count > 4) {
    auto key = [&](const Triangle& t) { return 3 * t.corner.*longest + t.e1.*longest + t.e2.*longest; };
    std::sort(&triangles[first], &triangles[first] + count,
              [&](const Triangle& a, const Triangle& b) { return key(a) < key(b); });
    node.first = int(nodes.size()), node.count = 0;
    nodes.resize(nodes.size() + 2);
    build(nodes, triangles, node.first, first, count / 2);
    build(nodes, triangles, node.first + 1, first + count / 2, count - count / 2);
  }
  nodes[at] = node;
}

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int width = bench.size(480, 60), height = bench.size(272, 36);  // Both are multiples of 4.
  const int side = bench.size(128, 16);  // The scene is a hilly terrain of side^2 squares.
  auto bumps = random_floats((side + 1) * (side + 1), -0.04f, 0.04f);
  auto vertex = [&](int i, int j) {
    float x = 32.0f * i / side - 16, z = 32.0f * j / side + 2;
    float hills = 1.3f * std::sin(0.6f * x + 1) * std::cos(0.45f * z) + 0.4f * std::sin(1.7f * x + 1.3f * z);
    return Vec{x, hills + bumps[j * (side + 1) + i] + 0.1f * z - 4, z};
  };
  std::vector<Triangle> triangles;
  auto add = [&](Vec a, Vec b, Vec c) {
    triangles.push_back({a, {b.x - a.x, b.y - a.y, b.z - a.z}, {c.x - a.x, c.y - a.y, c.z - a.z}});
  };
  for (int j = 0; j < side; j++)
    for (int i = 0; i < side; i++) {
      add(vertex(i, j), vertex(i, j + 1), vertex(i + 1, j));
      add(vertex(i + 1, j + 1), vertex(i + 1, j), vertex(i, j + 1));
    }
  std::vector<Node> nodes(1);
  build(nodes, triangles, 0, 0, int(triangles.size()));
  Buffer<Node> d_nodes(nodes);
  Buffer<Triangle> d_triangles(triangles);
  Buffer<float> d_depths(width * height);
  bench.measure([&] { run(width, height, d_nodes, d_triangles, d_depths); });

  std::vector<float> depths(width * height, FAR);
  std::vector<int> pending;
  for (int i = 0; i < width * height; i++) {
    const Vec dir = DIRECTION(i % width, i / width, width, height), inv = {1 / dir.x, 1 / dir.y, 1};
    for (pending = {0}; !pending.empty();) {
      const Node node = nodes[pending.back()];
      pending.pop_back();
      if (host::hit_box(node, inv) == FAR) continue;
      if (node.count == 0) pending.insert(pending.end(), {node.first, node.first + 1});
      for (int k = 0; k < node.count; k++)
        depths[i] = std::min(depths[i], host::hit_triangle(triangles[node.first + k], dir));
    }
  }
  if (std::count(depths.begin(), depths.end(), FAR) > width * height / 2) fail("reference", "most rays miss");
  bench.check(d_depths, depths, 0, 1e-6);
  bench.work(4.0 * width * height, 0);
  return bench.report();
}
