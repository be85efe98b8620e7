// Wrong after the whole pipeline: random.cu:34:3: error: threads that skip this go on to do more: run flatten first
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
extern "C" __global__ void seed_480(u32* in0, u32* same1, u32* out3, u64* g4, i32 n5) {
  i64* s5 = (i64*)dynamic_shared;
  alignas(8) __shared__ i32 s6[65];
  i32 tid = 0; u32 bid = 0; u32 gid = 0; u32 hash = 0; i64 c7 = 0; u32 c8 = 0; u16 v9 = 0; u8 v10 = 0; i64 v11 = 0; u32 v12 = 0; u32 k13 = 0; u32 k14 = 0; u32 k15 = 0; u32 step17 = 0; u32 k18 = 0;
  tid = (i32)threadIdx.x;
  bid = blockIdx.x;
  gid = (bid * (u32)(i32)blockDim.x) + (u32)tid;
  hash = in0[gid];
  c7 = (i64)n5;
  c8 = min(in0[bid + 1u], (u32)c7);
  k13 = (u32)tid;
  s5[k13] = (i64)(in0[k13 + bid] & 1023u);
  k14 = (u32)tid;
  s6[k14] = 0;
  for (; k15 < 2u; k15 = k15 + 1u) {
    v12 = (u32)s6[tid];
    s6[tid] = min((i32)threadIdx.x, (i32)hash);
  }
  __syncthreads();
  __syncthreads();
  hash = (hash * 5u) + (u32)s6[(threadIdx.x * 1u) + threadIdx.y];
  step17 = (u32)(64 / 2);
  for (; step17 > (u32)(i32)(c8 & 3u); step17 = step17 >> 1u) {
    if (tid >= (i32)step17) {
      return;
    }
    __syncthreads();
  }
  k18 = gid;
  if (((blockIdx.z % c8) & 2u) == 0u) {
    if ((tid + (i32)((same1[gid] >> 10u) & 3u)) >= (64 - 26)) {
      g4[((threadIdx.x * blockDim.y) + threadIdx.y) + (bid * 64u)] = (u64)(i32)(gid / (u32)(i32)blockDim.x);
      return;
    }
    __syncthreads();
    hash = (hash * 3u) + (u32)(g4[(gid * 1u) + 0u] ^ (g4[(gid * 1u) + 0u] >> 29ull));
  }
  hash = (hash * 5u) + (u32)v9;
  hash = (hash * 3u) + (u32)v10;
  hash = (hash * 33u) + (u32)(v11 ^ (v11 >> (i64)29));
  hash = (hash * 33u) + v12;
  hash = (hash * 33u) + (u32)(c7 ^ (c7 >> (i64)29));
  hash = (hash * 33u) + c8;
  hash = (hash * 33u) + (u32)(s5[(tid * 2) + (i32)(bid + 0u)] ^ (s5[(tid * 2) + (i32)(bid + 0u)] >> (i64)29));
  hash = (hash * 3u) + (u32)s6[(64 - 1) - tid];
  out3[gid] = hash;
}
