// Exits before barriers, loads that must not be repeated after one, and private memory that has to last
// across one.
#include <assert.h>

#include "../check.h"

const int N = 64, WIDE = 1024, KEPT = 4096;

// None of the ways out is taken.
__global__ void unused_exits(const u32* small, u32* out) {
  __shared__ u32 s[N];
  int t = threadIdx.x;
  u32 v = small[t];
  if (v > 100) return;
  assert(v < 50);
  if (v == 40) __trap();
  switch (v) {
    case 0:
      s[t] = 7 * t;
      break;
    case 1:
      s[t] = mix(t, 1);
      break;
    case 2:
      s[t] = 99;
      break;
    default:
      __builtin_unreachable();
  }
  __syncthreads();
  out[t] = s[N - 1 - t];
}

__global__ void halves_return(const u32* in, u32* out) {
  __shared__ u32 s[N];
  int t = threadIdx.x;
  u32 v = in[t];
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t >= half) {
      s[t] = v;
      return;
    }
    __syncthreads();
    v = mix(v, s[t + half]);
  }
  *out = v;
}

__global__ void read_then_overwrite(const u32* from, u32* to, u32* out) {
  __shared__ u32 s[N];
  int t = threadIdx.x;
  s[t] = 3 * t;
  __syncthreads();
  u32 from_shared = s[(t + 1) % N], from_global = from[(t + 1) % N];
  __syncthreads();
  s[t] = to[t] = 0;
  __syncthreads();
  out[t] = mix(from_shared, from_global) + s[(t + 2) % N];
}

__global__ void retry_loops(const u32* in, u32* out) {
  __shared__ u32 word;
  if (threadIdx.x == 0) word = 1;
  for (int round = 0; round < 3; round++) {
    __syncthreads();
    u32 seen = 0, assumed;
    do {
      assumed = seen;
      seen =
          atomicCAS(&word, assumed, round == 1 ? assumed + in[threadIdx.x] : assumed * (in[threadIdx.x] | 1));
    } while (seen != assumed);
    __syncthreads();
    if (threadIdx.x == round) out[round] = word;
  }
}

// 16 MB in all, which is more than a stack holds.
__global__ void large_private(int stride, u32* out) {
  __shared__ u32 s[WIDE];
  u32 kept[KEPT], t = threadIdx.x;
  for (int i = 0; i < KEPT; i++) kept[i * stride % KEPT] = i + t;
  s[t] = 5 * t % KEPT;
  __syncthreads();
  out[t] = kept[s[WIDE - 1 - t] * stride % KEPT];
}

struct alignas(256) Aligned {
  u32 words[3];
};

__global__ void escaping_private(u32* out) {
  __shared__ u32* volatile addresses[N][2];
  int t = threadIdx.x;
  Aligned aligned = {{1u, 2u, 3u * t}};
  u32 plain = t;
  addresses[t][0] = aligned.words;
  addresses[t][1] = &plain;
  __syncthreads();
  *addresses[t][1] += addresses[t][0][2];
  __syncthreads();
  out[t] = plain + 1000 * ((size_t)addresses[t][0] % alignof(Aligned));
}

// The host passes these in registers: one of each class, and two floats to one.
struct Mixed {
  char tag;
  int count;
  double scale;
};
struct Floats {
  float x, y, z;
};

__global__ void small_structs(Mixed m, char c, Floats f, u32* out) {
  out[threadIdx.x] = m.tag + m.count * threadIdx.x + (u32)(m.scale * f.x + f.y * f.z) + c;
}

template <class F>
Vec<u32> each(int n, F f) {
  Vec<u32> v(n);
  for (int t = 0; t < n; t++) v[t] = f(t);
  return v;
}

int main() {
  Vec<u32> small = randoms(N, 3), in = randoms(N);
  u32* out = fresh(WIDE);
  unused_exits<<<1, N>>>(upload(small), out);
  expect("unused exits", out, each(N, [&](int t) {
           int other = N - 1 - t;
           return small[other] == 0 ? 7 * other : small[other] == 1 ? mix(other, 1) : 99;
         }));

  Vec<u32> folded = in;
  for (int half = N / 2; half > 0; half /= 2)
    for (int t = 0; t < half; t++) folded[t] = mix(folded[t], folded[t + half]);
  halves_return<<<1, N>>>(upload(in), out);
  expect("half of the threads return", out, Vec<u32>{folded[0]});

  u32* aliased = upload(in);
  read_then_overwrite<<<1, N>>>(aliased, aliased, out);
  expect("read, then overwrite", out,
         each(N, [&](int t) { return mix(3 * ((t + 1) % N), in[(t + 1) % N]); }));

  u32 product = 1, sum = 0;
  for (u32 x : in) product *= x | 1, sum += x;
  retry_loops<<<1, N>>>(upload(in), out);
  expect("retry loops", out, Vec<u32>{product, product + sum, (product + sum) * product});

  large_private<<<1, WIDE>>>(3, out);
  expect("large private array", out, each(WIDE, [](int t) { return 5 * (WIDE - 1 - t) % KEPT + t; }));

  escaping_private<<<1, N>>>(out);
  expect("escaping private variables", out, each(N, [](int t) { return 4 * t; }));

  small_structs<<<1, N>>>({5, 100, 2.5}, 9, {4, 6, 7}, out);
  expect("small structs", out, each(N, [](int t) { return 5 + 100 * t + 52 + 9; }));
  return pass();
}
