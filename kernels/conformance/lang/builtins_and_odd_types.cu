// Clang's builtins, vectors, halves and integers of odd widths give on the device what they give on the host.
#include "../check.h"

typedef short Shorts __attribute__((ext_vector_type(4)));
typedef unsigned char Bytes __attribute__((ext_vector_type(8)));
const int RESULTS = 96;

struct Log {
  u64* next;
  template <class T>
  __host__ __device__ void operator()(T value) {
    u64 bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    *next++ = value == value ? bits : ~0ull;  // NaNs may differ
  }
};

template <class T>
__host__ __device__ void overflows(T a, T b, Log& log) {
  T sum, difference, product;
  log(__builtin_add_overflow(a, b, &sum) + 2 * __builtin_sub_overflow(a, b, &difference) +
      4 * __builtin_mul_overflow(a, b, &product));
  log(u64(sum ^ difference ^ product));
}

__host__ __device__ void integers(u64 a, u64 b, Log& log) {
  overflows<int>(a, b, log);
  overflows<u32>(a, b, log);
  overflows<long long>(a, b, log);
  overflows<u64>(a, b, log);
  overflows<__int128>((unsigned __int128)a << 64, (long long)b, log);
  overflows<unsigned __int128>((unsigned __int128)a << 40, b, log);
  log(__builtin_elementwise_add_sat(int(a), int(b)));
  log(__builtin_elementwise_sub_sat(int(a), int(b)));
  log(__builtin_elementwise_add_sat(a, b));
  log(__builtin_elementwise_sub_sat(u32(a), u32(b)));
  log(__builtin_rotateleft32(a, b));
  log(__builtin_rotateright64(a, b));
  log(__builtin_rotateleft16(a, 3));
  log(__builtin_bswap64(a));
  log((int(a) > int(b)) - (int(a) < int(b)));
  log(u64((((unsigned __int128)0x123456789abcdefull << 64 | 0xfedcba9876543210ull) * a + b) >> 50));
}

__host__ __device__ void vectors(u64 a, u64 b, Log& log) {
  Shorts x = __builtin_bit_cast(Shorts, a), y = __builtin_bit_cast(Shorts, b);
  Bytes bytes = __builtin_bit_cast(Bytes, x ^ y.wzyx);
  bytes[b & 7] = bytes[a & 7] + 1;
  log(__builtin_bit_cast(u64, bytes));
  log(__builtin_bit_cast(u64, x < y ? x : y >> 2));
  log(__builtin_reduce_max(x));
  log(__builtin_reduce_add(bytes));
}

struct __attribute__((packed)) Packed {
  char tag;
  u64 wide : 40;
  int narrow : 16;
};

__host__ __device__ void packed(u64 a, u64 b, Log& log) {
  Packed* p = (Packed*)log.next++;
  *p = {char(b), a & 0xffffffffff, short(b)};
  p[0].wide += p[b & 0].narrow;
}

template <class T>
__host__ __device__ void classes(T x, Log& log) {
  log(__builtin_isfpclass(x, 0x003) | __builtin_isfpclass(x, 0x204) << 1 |
      __builtin_isfpclass(x, 0x090) << 2 | __builtin_isfpclass(x, 0x028) << 3 |
      __builtin_isfpclass(x, 0x1c2) << 4);
}

__host__ __device__ void floats(u64 a, u64 b, Log& log) {
  double d = __builtin_bit_cast(double, a);
  float f = __builtin_bit_cast(float, u32(a));
  classes(d, log);
  classes(f, log);
  log(__builtin_ldexp(d, int(b) % 2200));
  log(__builtin_ldexpf(f, int(b) % 300));
  int exponent;
  log(__builtin_frexp(d, &exponent));
  log(d - d == 0 ? exponent : 0);
  log(__builtin_frexpf(f, &exponent));
  log(f - f == 0 ? exponent : 0);
  log(__builtin_lroundf(short(a) / 4.f));
  log(__builtin_llrint(int(a) / 4.));

  _Float16 g = __builtin_bit_cast(_Float16, short(a)), h = __builtin_bit_cast(_Float16, short(b));
  log(_Float16(g * h));
  log(g < h);
  log(double(g));
  log(_Float16(short(b)));
  log(_Float16(1 + 0x1p-11 + int(a % 3 - 1) * 0x1p-40));  // rounding through float would make all three a tie
}

__host__ __device__ void atomics(u64 a, u64 b, Log& log) {
  u64* cell = log.next++;
  __atomic_store_n(cell, a, __ATOMIC_RELEASE);
  log(__atomic_fetch_sub(cell, b, __ATOMIC_ACQ_REL));
  log(__atomic_fetch_nand(cell, b, __ATOMIC_SEQ_CST));
  log(__atomic_compare_exchange_n(cell, &a, b, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  log(a + __atomic_load_n(cell, __ATOMIC_ACQUIRE));
}

__host__ __device__ void all(u64 a, u64 b, u64* out) {
  Log log{out};
  integers(a, b, log);
  vectors(a, b, log);
  packed(a, b, log);
  floats(a, b, log);
  atomics(a, b, log);
}

__global__ void all_pairs(const u64* in, u64* out) {
  all(in[blockIdx.x], in[threadIdx.x], out + (blockIdx.x * blockDim.x + threadIdx.x) * RESULTS);
}

int main() {
  Vec<u64> in = {0,
                 1,
                 31,
                 64,
                 ~0ull,
                 ~0ull - 1073,
                 1ull << 63,
                 ~0ull >> 1,
                 1u << 31,
                 INT_MAX,
                 0x7ff000007f800000,
                 0xfff00000ff800000,
                 0x7ff8000000007c00,
                 0x000fffff007fffff,
                 0x8000000180000001};
  for (u64 r : randoms(24)) in.push_back(r * 0x9e3779b97f4a7c15ull);
  int n = in.size();
  Vec<u64> want(n * n * RESULTS);
  for (int i = 0; i < n * n; i++) all(in[i / n], in[i % n], &want[i * RESULTS]);
  u64* out = zeros<u64>(want.size());
  all_pairs<<<n, n>>>(upload(in), out);
  expect("results", out, want);
  return pass();
}
