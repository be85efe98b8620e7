// Wrong after the whole pipeline: random.cu:35:7: error: barriers cannot be vectorised: run distribute first
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
extern "C" __global__ void seed_258(u32* in0, f64* in2, u32* out3, i32* g4, i32 n4) {
  alignas(8) __shared__ i32 s5[33];
  alignas(8) i32 p6[2];
  alignas(8) __shared__ u32 bins9[1];
  i32 tid = 0; u32 bid = 0; i32 gid = 0; u32 hash = 0; f64 v8 = 0; f32 v10 = 0; i32 k11 = 0; u32 k13 = 0; u32 step16 = 0; i32 v17 = 0;
  tid = (i32)((threadIdx.y * 3u) + threadIdx.x);
  gid = ((i32)bid * 33) + tid;
  s5[tid] = (i32)v10;
  for (; k11 < 2; k11 = k11 + 1) {
    p6[k11] = tid + k11;
  }
  if (tid < 1) {
    bins9[tid] = (u32)tid;
  }
  do {
    k13 = k13 + 1u;
    if (__syncthreads_count(((((u32)(i32)v8 << 8u) & 1u) == 0u) || (gid < (32 + 33)))) {
      s5[(threadIdx.x * 11u) + threadIdx.y] = (i32)in2[(threadIdx.x * 3u) + (u32)n4];
    }
    step16 = 1u;
    for (; step16 < (u32)((i32)(blockDim.x * blockDim.y) / 2); step16 = step16 * 2u) {
      v17 = g4[(tid - (i32)step16) + (i32)(bid * 132u)];
      g4[tid + (i32)(bid * 132u)] = g4[tid + (i32)(bid * 132u)] + v17;
      __syncthreads();
    }
  } while (k13 < 3u);
  hash = (hash * 5u) + (u32)s5[(tid * 1) + (i32)(in0[bid + 5u] & 3u)];
  hash = (hash * 3u) + bins9[(u32)tid % 1];
  out3[gid] = hash;
}
