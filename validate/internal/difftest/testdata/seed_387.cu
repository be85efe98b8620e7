// Wrong after flatten: out3: 1 of 128 wrong: [1] is 6, want 7
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
extern "C" __global__ void seed_387(u32* out3) {
  i32 tid = 0; u32 hash = 0; i32 c7 = 0; i32 k10 = 0; i32 vote11 = 0;
  tid = (i32)threadIdx.x;
  k10 = 2;
  for (; k10 > 0; k10 = k10 - 1) {
    if (k10 != 2) {
      if (tid == 1) {
        return;
      }
    }
    if (tid >= 32) {
      out3[1u] = 1u;
      return;
    }
    vote11 = __syncthreads_count((bool)1);
    c7 = c7 + vote11;
  }
  hash = (u32)c7;
  out3[1u] = hash;
}
