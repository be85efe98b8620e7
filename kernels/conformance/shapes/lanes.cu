// What goes wrong when threads become vector lanes: shuffles across several warps, huge strides and idle
// lanes.
#include "../check.h"

const int N = 96;

__global__ void several_warps(const u32* in, u32* out) {
  u32 v = in[threadIdx.x];
  out[threadIdx.x] = mix(__shfl_sync(FULL, v, 5), __shfl_down_sync(FULL, v, 3));
}

// Peeling the first trip, or splitting the loop on either test, would part the lanes of a shuffle.
__global__ void copied_region(const u32* in, u32* out, int trips) {
  u32 v = in[threadIdx.x];
  bool odd = threadIdx.x % 2;
  for (int i = 0; i < trips; i++) {
    if (odd || i == 0) v = mix(v, i);
    v += __shfl_xor_sync(FULL, v, 1);
    if (odd) v = mix(v, 9);
  }
  out[threadIdx.x] = v;
}

// Cut to 32 bits, the strides would be 0 and 1.
__global__ void huge_strides(const u32* in, u32* out, long long end) {
  const long long far = 1ll << 32;
  u32 v = 0;
  for (long long i = threadIdx.x; i < end; i += far) v = mix(v, i >> 32);
  if (threadIdx.x * far < end / 4) v += in[threadIdx.x * far];
  if (threadIdx.x * (far + 1) < end / 4) v += in[threadIdx.x * (far + 1)];
  out[threadIdx.x] = v + (threadIdx.x * (far + 1) >> 31);
}

// With an unsigned difference, the guard leaves out just one thread.
__global__ void difference_guards(u32* out, int bound) {
  int t = threadIdx.x;
  out[t] = 0;
  __syncthreads();
  if (bound - t > 0) out[t] += 1;
  __syncthreads();
  if (bound - threadIdx.x > 0) out[t] += 2;
}

__global__ void guarded_division(const int* divisors, u32* out) {
  int d = divisors[threadIdx.x];
  out[threadIdx.x] = d > 0 ? INT_MIN / d + 1000 % d : 0;
}

// Every lane breaks before the load from a null pointer.
__global__ void load_after_break(const u32* stops, const u32* null, u32* out) {
  u32 v = 0;
  for (u32 i = 0;; i++) {
    if (i >= stops[threadIdx.x]) break;
    v += i < 3 ? i + 1 : null[i];
  }
  out[threadIdx.x] = v;
  for (u32 i = 0; i < stops[0] + 5; i++) {
    if (stops[threadIdx.x] < 4 + i) break;
    out[threadIdx.x] += *null;
  }
}

template <class F>
Vec<u32> each(F f) {
  Vec<u32> v(N);
  for (int t = 0; t < N; t++) v[t] = f(t);
  return v;
}

int main() {
  Vec<u32> in = randoms(N), stops = randoms(N, 4);
  u32 *device_in = upload(in), *out = fresh(N);
  several_warps<<<1, N>>>(device_in, out);
  expect("several warps", out,
         each([&](int t) { return mix(in[t / 32 * 32 + 5], in[t % 32 < 29 ? t + 3 : t]); }));

  Vec<u32> v = in;
  for (int i = 0; i < 3; i++) {
    v = each([&](int t) { return t % 2 || i == 0 ? mix(v[t], i) : v[t]; });
    v = each([&](int t) { return t % 2 ? mix(v[t] + v[t ^ 1], 9) : v[t] + v[t ^ 1]; });
  }
  copied_region<<<1, N>>>(device_in, out, 3);
  expect("copied region", out, v);

  huge_strides<<<1, N>>>(device_in, out, (2ll << 32) + 10);
  expect("huge strides", out, each([&](int t) {
           u32 looped = mix(mix(0, 0), 1);
           return (t < 10 ? mix(looped, 2) : looped) + (t == 0 ? 2 * in[0] : 0) + 2 * t;
         }));

  for (int bound : {-5, 0, 37, 200}) {
    difference_guards<<<1, N>>>(out, bound);
    expect("difference guards", out, each([&](int t) { return (t < bound) + 2 * (t != bound); }));
  }

  Vec<int> divisors(N);
  for (int t = 0; t < N; t++) divisors[t] = t < 32 ? t % 5 - 1 : -(t % 2);
  guarded_division<<<1, N>>>(upload(divisors), out);
  expect("guarded division", out,
         each([&](int t) { return divisors[t] > 0 ? INT_MIN / divisors[t] + 1000 % divisors[t] : 0; }));

  load_after_break<<<1, N>>>(upload(stops), nullptr, out);
  expect("load after break", out, each([&](int t) { return stops[t] * (stops[t] + 1) / 2; }));
  return pass();
}
