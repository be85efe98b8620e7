// Loads that are made wider than the source says must not touch an unmapped page, nor miss a store.
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"

const int N = 150;
typedef unsigned char u8;

// Copies values to the very start or end of a page that has no neighbours.
template <class T> const T* at_edge(const Vec<T>& values, bool at_end) {
  size_t page = sysconf(_SC_PAGESIZE), bytes = values.size() * sizeof(T);
  char* start = (char*)mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
  REQUIRE(bytes <= page && mprotect(start, page, PROT_READ | PROT_WRITE) == 0);
  OK(cudaHostRegister(start, page, cudaHostRegisterMapped));
  return (T*)memcpy(at_end ? start + page - bytes : start, values.data(), bytes);
}

// Each of these gives what thread t makes of an array of n elements and a random key.
#define READER(Name, value) \
  struct Name { template <class T> __host__ __device__ static u32 read(const T* a, int n, int t, u32 key) { return value; } }
READER(Table, a[key % 11]);
READER(ShortOfItsBound, (key & 15) < n ? a[key & 15] : 0);
READER(Biased, (key & 15) >= 5 ? (a - 5)[key & 15] : 0);
READER(Smooth, a[int(t * .07f + (key & 1) * .4f)]);
READER(Clamped, a[t < 3 ? 0 : t - 3 < n ? t - 3 : n - 1]);
READER(Wrapped, a[(t + 7) % n]);
READER(Record, a[key % n * 3] + 3 * a[key % n * 3 + 1] + 5 * a[key % n * 3 + 2]);

template <class Reader, class T> __global__ void read(const T* a, int n, const u32* keys, u32* out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t < N) out[t] = Reader::read(a, n, t, keys[t]);
}

template <class Reader, class T> void check(const char* what, int n, int fields = 1) {
  Vec<T> values = randoms<T>(n * fields);
  Vec<u32> keys = randoms(N), want;
  for (int t = 0; t < N; t++) want.push_back(Reader::read(values.data(), n, t, keys[t]));
  for (bool at_end : {false, true}) {
    u32* out = fresh(N);
    read<Reader><<<3, 64>>>(at_edge(values, at_end), n, upload(keys), out);
    expect(what, out, want);
  }
}

template <class T> void check_all() {
  check<Table, T>("table", 11);
  check<ShortOfItsBound, T>("short table", 9);
  check<Biased, T>("biased table", 11);
  check<Smooth, T>("smooth", 11);
  check<Clamped, T>("clamped", 100);
  check<Wrapped, T>("wrapped", 41);
  check<Record, T>("record", 13, 3);
}

// No thread takes the branch, so there need be no table.
__global__ void unused_table(const u32* table, u32 turn, const u32* wanted, u32* out) {
  u32 t = threadIdx.x, x = t;
  if (wanted[t]) x = table[(t + turn) & 15];
  out[t] = x;
}

// These tables are shorter than the vector that holds them.
__device__ u32 rewritten[10];
struct Passed { u32 table[5]; };
__global__ void small_objects(Passed passed, const u32* keys, u32 rounds, u32* out) {
  static const unsigned short fixed[] = {3, 1, 4, 1, 5, 9, 2};
  u32 t = threadIdx.x, key = keys[t], sum = passed.table[key % 5] + fixed[key % 7];
  for (u32 round = 1; round <= rounds; round++) {
    if (t == 0)
      for (int i = 0; i < 10; i++) rewritten[i] = round * i;
    __syncthreads();
    sum += rewritten[key % 10];
    __syncthreads();
  }
  out[t] = sum;
}

int main() {
  check_all<u8>();
  check_all<u32>();
  check_all<u64>();

  Vec<u32> keys = randoms(16), ids, sums;
  const u32 fixed[] = {3, 1, 4, 1, 5, 9, 2};
  for (u32 key : keys) ids.push_back(ids.size()), sums.push_back(key % 5 * 100 + fixed[key % 7] + key % 10 * 6);
  u32* out = fresh(16);
  small_objects<<<1, 16>>>({{0, 100, 200, 300, 400}}, upload(keys), 3, out);
  expect("small objects", out, sums);
  unused_table<<<1, 16>>>(nullptr, 5, zeros(16), out);
  expect("unused table", out, ids);
  return pass();
}
