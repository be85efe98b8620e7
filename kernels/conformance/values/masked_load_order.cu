// A guarded load stays ahead of a store to its cell, though its value is first needed after that.
// always: clang-22 x86-64-v3-clang-22
#include "../check.h"

const u32 THREADS = 64, HALF = THREADS / 2;

__global__ void take(u32* cells, u32* out, const u32* wanted) {
  u32 t = threadIdx.x, v = t;
  if (wanted[t]) {
    v = cells[t];
    cells[t] = 0;
  }
  out[t] = v;
}

__global__ void order_pairs(u32* keys, u32* values) {
  __shared__ u32 k[THREADS], v[THREADS];
  int t = threadIdx.x;
  k[t] = keys[t], v[t] = values[t];
  __syncthreads();
  if (t < HALF && k[t] > k[t + HALF]) {
    u32 key = k[t];
    k[t] = k[t + HALF], k[t + HALF] = key;
    u32 value = v[t];
    v[t] = v[t + HALF], v[t + HALF] = value;
  }
  __syncthreads();
  keys[t] = k[t], values[t] = v[t];
}

int main() {
  Vec<u32> cells = randoms(THREADS), wanted = randoms(THREADS, 2), want = cells;
  u32* out = fresh(THREADS);
  take<<<1, THREADS>>>(upload(cells), out, upload(wanted));
  for (u32 t = 0; t < THREADS; t++)
    if (!wanted[t]) want[t] = t;
  expect("taken", out, want);

  u32 *keys = upload(cells), *values = upload(cells);
  order_pairs<<<1, THREADS>>>(keys, values);
  for (u32 t = 0; t < HALF; t++)
    if (cells[t] > cells[t + HALF]) std::swap(cells[t], cells[t + HALF]);
  expect("keys", keys, cells);
  expect("values", values, cells);
  return pass();
}
