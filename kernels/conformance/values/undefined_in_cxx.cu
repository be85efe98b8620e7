// What C++ leaves undefined and a GPU does not: division by zero, a float too large for a byte, an unsigned
// index that stands for a negative one, the zeros of zero, odd bools and variables that were never set.
// always: clang-22
#include "../check.h"

const int THREADS = 64;

__device__ int quotient(int x, int divisor) { return x / divisor; }

__global__ void divide(const int* divisors, int* results, u32* out) {
  int t = threadIdx.x, divisor = divisors[t];
  u64 wide = divisors[t ^ 1];
  results[t] = 100 / divisor + 100 % wide;
  if (quotient(t, 0) == 12345) results[t] = 0;
  out[t] = (divisor == 0) + 2 * (wide == 0) + 4 * (divisor > 0 ? 100 / divisor : 0);
}

__global__ void narrow(const float* in, u32* out) {
  float x = in[threadIdx.x];
  unsigned char byte = x, constant = in[0] * 0 + 300.f;
  short word = x * 128;
  out[threadIdx.x] = byte | constant << 8 | (u32)word << 16;
}

__constant__ u32 squares[4] = {0, 1, 4, 9};

__global__ void index_backwards(const u32* back, u32* out) {
  __shared__ u32 cells[THREADS];
  u32 t = threadIdx.x, n = back[t], minus_one = -1, own[THREADS];
  for (u32 i = 0; i < blockDim.x; i++) own[i] = i * t;
  cells[t] = 3 * t;
  __syncthreads();
  const u32* end = cells + blockDim.x;
  out[t] = end[~n] + end[minus_one] + (cells + ~n)[blockDim.x] + (own + blockDim.x)[~n] +
           (squares + back[4])[~(n % 4)];
}

__global__ void count_zeros(const u32* in, u32* out) {
  u32 x = in[threadIdx.x] >> 1;
  int leading = __builtin_clz(x), trailing = __builtin_ctz(x);
  out[threadIdx.x] = (leading == 32) + (trailing == 32);
}

__global__ void count_true(const bool* flags, u32* out) {
  out[threadIdx.x] = flags[threadIdx.x] + 2 * !flags[threadIdx.x];
}

__global__ void never_set(u32* out) {
  bool unset;
  if (unset) out[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = 7;
}

template <class T = u32, class F>
Vec<T> each_thread(F value) {
  Vec<T> values;
  for (u32 t = 0; t < THREADS; t++) values.push_back(value(t));
  return values;
}

int main() {
  u32 *out = fresh(THREADS), *counting = upload(each_thread([](u32 t) { return t; }));
  divide<<<1, THREADS>>>(upload(each_thread<int>([](u32 t) { return t % 3; })), fresh<int>(THREADS), out);
  expect("division", out,
         each_thread([](u32 t) { return (t % 3 ? 400 / (t % 3) : 1) + 2 * ((t ^ 1) % 3 == 0); }));

  narrow<<<1, THREADS>>>(upload(each_thread<float>([](u32 t) { return 230.f + t; })), out);
  expect("narrowed", out,
         each_thread([](u32 t) { return (230 + t) % 256 | 44 << 8 | (230 + t) * 128 << 16; }));

  index_backwards<<<1, THREADS>>>(counting, out);
  expect("backwards", out,
         each_thread([](u32 t) { return (6 + t) * (63 - t) + 189 + (3 - t % 4) * (3 - t % 4); }));

  count_zeros<<<1, THREADS>>>(counting, out);
  expect("zeros", out, each_thread([](u32 t) { return t < 2 ? 2 : 0; }));

  count_true<<<1, THREADS>>>((bool*)upload(each_thread<unsigned char>([](u32 t) { return t * 5; })), out);
  expect("bools", out, each_thread([](u32 t) { return t * 5 % 256 ? 1 : 2; }));

  never_set<<<1, THREADS>>>(out);
  expect("after an unset variable", out, Vec<u32>(THREADS, 7));
  return pass();
}
