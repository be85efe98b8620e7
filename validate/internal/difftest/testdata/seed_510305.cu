// Wrong after the build: internal error in vectorise, on seed_510305.block_20x3x1: runtime error: index out of range [4] with length 1
// What random kernels may use.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
extern __shared__ u64 dynamic_shared[];
template <class T> __device__ T quotient(T a, T b) { return b == 0 ? a : T(-1) < 0 && b == T(-1) ? T(0 - u64(a)) : a / b; }
template <class T> __device__ T modulo(T a, T b) { return b == 0 || (T(-1) < 0 && b == T(-1)) ? 0 : a % b; }
template <class T> __device__ i32 to_int(T x) { return x > -0x1p30 && x < 0x1p30 ? i32(x) : 0; }
template <class T> __device__ T unfused_product(T a, T b) { _Pragma("clang fp contract(off)") return a * b; }
template <class T> __device__ T add_by_cas(T* p, T x) {
  T old = atomicAdd(p, T(0)), seen;
  while ((seen = atomicCAS(p, old, T(u64(old) + x))) != old) old = seen;
  return old;
}
inline __device__ u32 branch_out(u32 x, u32 depth) {
  if (depth == 0) return x + threadIdx.x + 3 * threadIdx.y + 5 * threadIdx.z + 7 * blockIdx.x;
  return 3 * branch_out(x + 1, depth - 1) ^ branch_out(x >> 1, depth / 2) >> 1;
}
template <class T> __device__ u32 drain(T* p, u32 n) {
  if (n == 1) { T x = *p; *p = T(x >> 1); return u32(x); }
  return 3 * drain(p, n / 2) ^ drain(p + n / 2, n - n / 2) >> 1;
}
template <class T> struct Box { i32 unused; T* pointer; };
template <class T, int N> struct Fields { T at[N]; };
template <int N, class T> __device__ void assign_struct(T* to, const T* from) { *(Fields<T, N>*)to = *(const Fields<T, N>*)from; }
struct Record { u8 tag; u16 parts[3]; u64 whole; };
inline __device__ Record nest(Record r, u32 depth) {
  if (depth == 0) return r;
  r.parts[r.tag++ % 3] += u16(r.whole);
  Record inner = nest(r, depth - 1);
  inner.whole = 3 * inner.whole + r.parts[1];
  return inner;
}
inline __device__ u32 via_record(u32 x, u32 y) {
  Record r = nest({u8(x), {1, 2, u16(y)}, x}, y % 3);
  return u32(r.whole) + r.tag + r.parts[0] + r.parts[2];
}
inline __device__ u32 add_lane(u32 x) { return x + threadIdx.x; }
inline __device__ u32 add_block(u32 x) { return 3 * x + blockIdx.x; }
inline __device__ u32 via_pointer(u32 x, u32 y) {
  u32 (*volatile function)(u32) = y & 1 ? add_lane : add_block;
  return function(x);
}
struct ByBlock { __device__ virtual u32 add(u32 x) const { return add_block(x); } };
struct ByLane : ByBlock { __device__ u32 add(u32 x) const override { return add_lane(x); } };
inline __device__ u32 via_virtual(u32 x, u32 y) {
  ByBlock by_block;
  ByLane by_lane;
  return (y & 1 ? &by_lane : &by_block)->add(x);
}
inline __device__ void sync_in_call(u32 times) {
  if (times == 1) return __syncthreads();
  sync_in_call(times / 2), sync_in_call(times - times / 2);
}
inline __device__ u32 load_in_ptx(u32* p) {
  u32 x;
  asm volatile("ld.volatile.u32 %0, [%1];" : "=r"(x) : "l"(p) : "memory");
  return x;
}
inline __device__ u32 transpose_matrix(u32, u32 x) {
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(x));
  return x;
}
inline __device__ u32 square_matrix(u32, u32 x) {
  u32 c = 0, d = 0;
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0, %1}, {%2}, {%2}, {%0, %1};" : "+r"(c), "+r"(d) : "r"(x));
  return c + 4099 * d;
}
inline __device__ f32 from_half_bits(u16 bits) { return __half2float(__ushort_as_half(bits & 0xbfff)); }
inline __device__ u16 half_bits(f32 x) { return __half_as_ushort(__float2half(x)); }
inline __device__ f32 half_add(f32 x, f32 y) { return __hadd(__half(x), __half(y)); }
inline __device__ f32 half_mul(f32 x, f32 y) { return __hmul(__half(x), __half(y)); }
inline __device__ f32 half_fma(f32 x, f32 y) { return __hfma(__half(x), __half(y), __half(x)); }
inline __device__ f32 half2_mix(f32 x, f32 y) {
  __half2 difference = __hsub2(__floats2half2_rn(x, y), __floats2half2_rn(y, 1));
  return __hadd(__low2half(difference), __high2half(difference));
}
inline __device__ f32 bfloat_add(f32 x, f32 y) { return __hadd(__nv_bfloat16(x), __nv_bfloat16(y)); }
inline __device__ f32 bfloat_mul(f32 x, f32 y) { return __hmul(__nv_bfloat16(x), __nv_bfloat16(y)); }
extern "C" __global__ void seed_510305(u32* in0, u32* same1, u32* in2, u32* out3, u32* g4, Fields<i32, 1> scalars) {
  i32 tid = 0; u32 bid = 0; i32 gid = 0; u32 hash = 0; i32 n4 = scalars.at[0]; i32 c7 = 0; u32 v8 = 0; i32 in9 = 0; u32 mask10 = 0; u32 w11 = 0; u32 w12 = 0; u32 k13 = 0; i32 k14 = 0;
  tid = (i32)((threadIdx.y * blockDim.x) + threadIdx.x);
  bid = blockIdx.x;
  gid = ((i32)bid * 60) + tid;
  hash = in0[gid];
  c7 = (i32)((bid + 0u) % in0[bid + 1u]);
  v8 = in2[n4] ^ 2u;
  in9 = (i32)(((n4 * 3) - 1) <= (i32)threadIdx.x);
  mask10 = __ballot_sync(4294967295u, in9 != 0);
  if (in9 != 0) {
    w11 = __ballot_sync(mask10, ((i32)v8 != (i32)in0[(((60 - 1) - tid) * 2) + 1]) && ((v8 & in0[c7 & 3]) <= ((u32)c7 | (u32)n4)));
    hash = (hash * 33u) + w11;
  }
  v8 = v8 + ((max((u32)c7, v8)) >> 1u);
  w12 = __reduce_add_sync(4294967295u, v8);
  hash = (hash * 5u) + w12;
  k13 = 0u;
  do {
    k13 = k13 + 1u;
    __syncthreads();
    if (((hash + threadIdx.y) & 4u) == 0u) {
      k14 = gid;
      for (; k14 < (488 - (min(((n4 * 7) - 1) & 7, 488))); k14 = k14 + (60 * (i32)gridDim.x)) {
        g4[k14] = g4[k14] + (in0[k14] & 255u);
        hash = (hash * 3u) + in2[(gid * 1) + (i32)k13];
      }
    }
  } while (k13 < (((same1[gid] >> 19u) & 3u) + 1u));
  hash = (hash * 5u) + v8;
  hash = (hash * 33u) + (u32)c7;
  out3[gid] = hash;
}
