// Looks keys up in a half-full hash table with linear probing. About half of the keys are absent.
#include "bench.h"
#define BLOCK 256
#define EMPTY 0xffffffffu

// MurmurHash3's finaliser.
#define MIX(h) (h ^= h >> 16, h *= 0x85ebca6bu, h ^= h >> 13, h *= 0xc2b2ae35u, h ^= h >> 16)

struct Slot {
  unsigned key, value;
};

#if defined(BENCH_CUDA)
__global__ void lookup(int n, unsigned mask, const Slot* __restrict__ table, const unsigned* __restrict__ keys,
                       unsigned* __restrict__ values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned key = keys[i], h = key;
  MIX(h);
  while (true) {
    Slot slot = table[h & mask];
    if (slot.key == key) {
      values[i] = slot.value;
      return;
    }
    if (slot.key == EMPTY) {
      values[i] = EMPTY;
      return;
    }
    h++;
  }
}

void run(int n, unsigned mask, const Slot* table, const unsigned* keys, unsigned* values) {
  lookup<<<ceil_div(n, BLOCK), BLOCK>>>(n, mask, table, keys, values);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
typedef struct { uint key, value; } Slot;

KERNEL lookup(int n, uint mask, global const Slot* restrict table, global const uint* restrict keys,
              global uint* restrict values) {
  int i = get_global_id(0);
  if (i >= n) return;
  uint key = keys[i], h = key;
  MIX(h);
  while (true) {
    Slot slot = table[h & mask];
    if (slot.key == key) {
      values[i] = slot.value;
      return;
    }
    if (slot.key == EMPTY) {
      values[i] = EMPTY;
      return;
    }
    h++;
  }
});

void run(int n, unsigned mask, cl_mem table, cl_mem keys, cl_mem values) {
  static Kernel lookup(source, "lookup", BLOCK);
  lookup(ceil_div(n, BLOCK), n, mask, table, keys, values);
}

#else
void run(int n, unsigned mask, const Slot* table, const unsigned* keys, unsigned* values) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    unsigned key = keys[i], h = key;
    MIX(h);
    while (table[h & mask].key != key && table[h & mask].key != EMPTY) h++;
    values[i] = table[h & mask].value;  // EMPTY in an empty slot
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(2000000, 3000), slots = bench.size(1 << 18, 1 << 10);
  const unsigned mask = slots - 1;
  std::vector<Slot> table(slots, Slot{EMPTY, EMPTY});
  std::vector<unsigned> stored(slots, EMPTY);  // by key
  for (int key = 0; key < slots; key++) {
    if (random_int(0, 1)) continue;
    unsigned h = key;
    MIX(h);
    while (table[h & mask].key != EMPTY) h++;
    stored[key] = random_int(0, 1000000);
    table[h & mask] = {unsigned(key), stored[key]};
  }
  auto keys = random_ints<unsigned>(n, 0, slots - 1);
  Buffer<Slot> d_table(table);
  Buffer<unsigned> d_keys(keys), d_values(n);
  bench.measure([&] { run(n, mask, d_table, d_keys, d_values); });

  std::vector<unsigned> values(n);
  for (int i = 0; i < n; i++) values[i] = stored[keys[i]];
  bench.check(d_values, values);
  bench.work(8.0 * n + 8.0 * slots, 0);
  return bench.report();
}
