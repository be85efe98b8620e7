// Wrong after flatten: out3: 1 of 132 wrong: [1] is 0, want 1
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
extern "C" __global__ void seed_781(u32* same1, u32* out3) {
  i32 tid = 0; i32 gid = 0; u32 hash = 0; i32 c7 = 0; i32 vote14 = 0;
  tid = (i32)threadIdx.x;
  gid = tid;
  do {
    vote14 = __syncthreads_or((bool)1);
    c7 = vote14;
    if (same1[gid] != 0u) {
      __syncthreads();
    }
  } while (__syncthreads_or(1 < 1));
  hash = (u32)c7;
  out3[1] = hash;
}
