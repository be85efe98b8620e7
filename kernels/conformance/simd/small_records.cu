// Records of bytes, shorts and floats move field by field, at neighbouring and at scattered places, under a mask.
#include "../check.h"

const int N = 203;

template <class T, int FIELDS>
__host__ __device__ void reverse_fields(const T* in, T* out, int from, int to) {
  T fields[FIELDS];
#pragma unroll
  for (int f = 0; f < FIELDS; f++) fields[f] = in[FIELDS * from + f];
#pragma unroll
  for (int f = 0; f < FIELDS; f++) out[FIELDS * to + f] = fields[FIELDS - 1 - f] + f;
}

template <class T, int FIELDS>
__host__ __device__ void move(const T* in, const u32* keys, T* out, int i) {
  if (keys[i] % 5 == 0) return;
  reverse_fields<T, FIELDS>(in, out, keys[i] % N, i);
  reverse_fields<T, FIELDS>(in, out, i, N + i * 37 % N);
}

template <class T, int FIELDS>
__global__ void records(const T* in, const u32* keys, T* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < N) move<T, FIELDS>(in, keys, out, i);
}

template <class T, int FIELDS>
void test(const char* what) {
  Vec<T> in = randoms<T>(FIELDS * N, 100), want(2 * FIELDS * N);
  Vec<u32> keys = randoms(N);
  for (int i = 0; i < N; i++) move<T, FIELDS>(in.data(), keys.data(), want.data(), i);
  T* out = zeros<T>(want.size());
  records<T, FIELDS><<<4, 64>>>(upload(in), upload(keys), out);
  expect(what, out, want);
}

int main() {
  test<unsigned char, 3>("3 bytes");
  test<unsigned char, 4>("4 bytes");
  test<short, 2>("2 shorts");
  test<short, 5>("5 shorts");
  test<float, 3>("3 floats");
  test<float, 8>("8 floats");
  return pass();
}
