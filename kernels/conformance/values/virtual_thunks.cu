// A virtual call through a second or virtual base gets the right `this` on either side, though an earlier
// virtual function belongs to the other side only.
#include "../check.h"

#define BOTH __host__ __device__

struct Named {
  u32 id = 100;
  BOTH virtual u32 tag() const { return id; }
};
struct Shape {
  u32 side = 0;
  __host__ virtual void on_host() const {}
  __device__ virtual void on_device() const {}
  BOTH virtual u32 area() const { return side; }
  BOTH virtual u32 edge() const { return 4 * side; }
  BOTH virtual const Shape* self() const { return this; }
};
#define OVERRIDES(Class)                                       \
  u32 count = 3;                                               \
  __host__ void on_host() const override {}                    \
  __device__ void on_device() const override {}                \
  BOTH u32 area() const override { return side * count + id; } \
  BOTH const Class* self() const override { return count == 3 ? this : nullptr; }
struct Tile : Named, Shape {
  OVERRIDES(Tile)
};
struct Mosaic : Named, virtual Shape {
  OVERRIDES(Mosaic)
};
struct Floor {
  u32 level = 9;
  BOTH virtual u32 height() const { return level; }
};
struct Room : Floor, Tile {
  BOTH u32 edge() const override { return level; }
};

BOTH __attribute__((noinline)) u32 measure(Shape* s, u32 side) {
  s->side = side;
  return s->area() + 1000 * s->edge() + (s->self() != s);
}

BOTH u32 measure_one(u32 t) {
  Shape plain;
  Tile tile;
  Mosaic mosaic;
  Room room;
  Shape* shapes[] = {&plain, &tile, &mosaic, static_cast<Tile*>(&room)};
  return measure(shapes[t % 4], t);
}

__global__ void kernel(u32* out) { out[threadIdx.x] = measure_one(threadIdx.x); }

int main() {
  u32* out = fresh(40);
  kernel<<<1, 40>>>(out);
  Vec<u32> want, on_host;
  for (u32 t = 0; t < 40; t++) {
    want.push_back((t % 4 ? 3 * t + 100 : t) + 1000 * (t % 4 == 3 ? 9 : 4 * t));
    on_host.push_back(measure_one(t));
  }
  expect("device", out, want);
  expect("host", on_host, want);
  return pass();
}
