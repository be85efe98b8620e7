// Wrong after flatten: out3: 16 of 64 wrong: [0] is 6979900, want 6979825; [1] is 4272693362, want 4272693287; [2] is 2674012, want 2673937
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
extern "C" __global__ void seed_1702(u32* in0, u32* same1, u32* out3, f32* g4, i32 n5) {
  alignas(8) __shared__ i32 s5[48];
  alignas(8) __shared__ i32 s6[33];
  u32 tid = 0; i32 bid = 0; u32 gid = 0; u32 hash = 0; i32 c7 = 0; i32 c8 = 0; f64 v9 = 0; i32 v10 = 0; f32 v11 = 0; u32 k12 = 0; u32 k13 = 0; i32 vote15 = 0; i32 k16 = 0; i32 k17 = 0; i32 all18 = 0; i32 mine19 = 0; i32 k20 = 0;
  tid = threadIdx.x;
  bid = (i32)blockIdx.x;
  gid = ((u32)bid * (u32)(i32)blockDim.x) + tid;
  k12 = tid;
  s5[k12] = (i32)(in0[k12 + (u32)bid] & 1023u);
  k13 = tid;
  s6[k13] = (i32)(in0[k13 + (u32)bid] & 1023u);
  if (((hash + ((same1[gid] >> 8u) & 3u)) & 7u) == 0u) {
    return;
  }
  vote15 = __syncthreads_count(gid >= (u32)(n5 + 16));
  c8 = c8 + vote15;
  __syncthreads();
  k16 = k16 + 1;
  all18 = (i32)((in0[bid + 3] & 3u) + 1u);
  mine19 = all18 + (i32)(tid % 2u);
  for (; k17 < mine19; k17 = k17 + 1) {
    if (k17 < all18) {
      __syncthreads();
      k20 = 1;
      if (__syncthreads_and(tid == 0u)) {
        v9 = v9 - (f64)g4[(tid % (((same1[gid] >> 13u) & 3u) + 1u)) + (u32)(bid * 64)];
        hash = (hash * 33u) + (u32)(i32)(v11 * (f32)4);
        v11 = (f32)(v10 & 63);
        if ((tid + (u32)(bid + 0)) >= (u32)(16 - 0)) {
          out3[gid + 0u] = hash;
          return;
        }
        if (((hash + (u32)(c7 & 3)) & 7u) == 0u) {
          out3[gid + 32u] = hash;
          return;
        }
      }
      __syncthreads();
    }
    hash = (hash * 5u) + (u32)(i32)(g4[((((16 - 1) - (i32)tid) * 3) + 0) + (bid * 64)] * (f32)4);
  }
  hash = (hash * 3u) + (u32)(i32)(v9 * (f64)4);
  hash = (hash * 5u) + (u32)v10;
  hash = (hash * 33u) + (u32)(i32)(v11 * (f32)4);
  hash = (hash * 5u) + (u32)c7;
  hash = (hash * 3u) + (u32)c8;
  hash = (hash * 5u) + (u32)s6[tid];
  out3[gid] = hash;
}
