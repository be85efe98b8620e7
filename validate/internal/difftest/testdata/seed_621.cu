// Wrong after flatten: random.cu:17:3: undefined behaviour: threads meet at barriers that vote differently: barrier random.cu:21:5 and barrier random.cu:17:3, in block [0 0 0]
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
extern "C" __global__ void seed_621(u32* same1) {
  u32 tid = 0; i64 gid = 0; u32 step13 = 0;
  tid = threadIdx.x;
  gid = (i64)tid;
  step13 = (u32)(i32)blockDim.x;
  for (; step13 > 1u; step13 = 1u) {
    if (tid >= 1u) {
      return;
    }
    __syncthreads();
  }
  if (same1[gid] != 0u) {
    __syncthreads();
  }
  if (__syncthreads_and((bool)1)) {
  }
}
