// Integer, packed, directed-rounding and memory intrinsics give the values that their definitions do.
#include <cuComplex.h>
#include <math_constants.h>

#include "../check.h"

// Each operand passes through v(), which the compiler cannot see into.
#define CASES(C) \
  C(__umul64hi(v(~0ull), v(~0ull)), ~1ull) C(__mul64hi(v(-(3ll << 40)), v(1ll << 40)), -(3ll << 16)) \
  C(__mul24(v(0x1ffffff), v(5)), -5) C(__umul24(v(0x1000003u), v(5u)), 15) \
  C(__hadd(v(INT_MAX), v(INT_MAX - 1)), INT_MAX - 1) C(__urhadd(v(~0u), v(~1u)), ~0u) \
  C(__sad(v(-3), v(4), 1), 8) C(__clzll(v(0ll)), 64) C(__ffsll(v(1ll << 40)), 41) C(__brevll(v(1ull)), 1ull << 63) \
  C(__funnelshift_r(v(0x10u), v(3u), v(36u)), 0x30000001) C(__funnelshift_rc(v(0x10u), v(3u), v(36u)), 3) \
  C(__fns(v(0xb4u), 3, 2), 5) C(__fns(v(0xb4u), 6, -3), 2) C(__fns(v(0xb4u), 3, 4), ~0u) C(__fns(v(~0u), 31, 1), 31) \
  C(__dp4a(v(0x01ff0203), v(0x04050607), 1), 33) C(__dp2a_hi(v(0xffff0002u), v(0x02030000u), 0u), 131076) \
  C(__vadd4(v(0xff01807fu), 0x01018001), 0x00020080) C(__vaddss4(v(0xff01807fu), 0x01018001), 0x0002807f) \
  C(__vsubus2(v(0x00050009u), 0x00060002), 7) C(__vavgs4(v(0xff01fd03u), 0), 0xff01fe02) \
  C(__vcmplts2(v(0x80000001u), 0), 0xffff0000) C(__vsetgeu4(v(0x80000102u), 0x01010101), 0x01000101) \
  C(__vabsss4(v(0x80ff0001u)), 0x7f010001) C(__vabs2(v(0x8000fffeu)), 0x80000002) C(__vsads4(v(0x80808080u), 0x7f7f7f7f), 1020) \
  C(__viaddmax_s16x2_relu(v(0xfff0ffffu), 0x00010005, 0xff000002), 4) C(__vimin3_u32(v(7u), ~0u, 9), 7) \
  C(__float_as_uint(__fadd_ru(v(1.f), v(1e-20f))), 0x3f800001) C(__float_as_uint(__fsub_rd(v(1.f), v(1.f))), 0x80000000) \
  C(__float_as_uint(__fmul_rz(v(3e38f), v(2.f))), 0x7f7fffff) C(__float_as_uint(__frcp_rd(v(3.f))), 0x3eaaaaaa) \
  C(__double2loint(__dsqrt_rd(v(2.))), 0x667f3bcc) C(__double_as_longlong(__dmul_ru(v(1e-300), v(1e-300))), 1) \
  C(__fadd_rn(__fmul_rn(v(4097.f), v(4097.f)), v(-16785408.f)), 0) C(__fmaf_rn(v(4097.f), v(4097.f), v(-16785408.f)), 1) \
  C(__int2float_ru(v(16777217)), 16777218) C(__float_as_uint(__ull2float_rz(v(~0ull))), 0x5f7fffff) \
  C(__double2ll_rd(v(-0.5)), -1) C(__float2ull_ru(v(1e30f)), ~0ull) C(__double2int_rn(v(2.5)), 2) \
  C(__hiloint2double(v(0x40080000), 0), 3) C(__float_as_uint(__double2float_rz(v(0.1))), 0x3dcccccc) \
  C(lrintf(1000 * __sinf(v(CUDART_PI_F / 6))), 500) C(__cosf(v(0.f)), 1) C(lrintf(__powf(v(3.f), v(4.f))), 81) \
  C(__ldg(&table[1]).w + __ldcv(&table[1]).x + __ldcs(&table[0].y), 15) C((__stcg(&own, 3), own), 3) \
  C(cuCimagf(cuCdivf(make_cuComplex(v(-5.f), 10), make_cuComplex(3, 4))), 2) C(cuCabs(make_cuDoubleComplex(v(3.), 4)), 5)

__device__ int4 table[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};

__global__ void evaluate(const int* zeros, u64* out) {
  auto v = [=](auto x) { return decltype(x)(x + zeros[threadIdx.x]); };
  short own;
  out += threadIdx.x;
#define EVALUATE(expression, want) *out = (u64)(expression), out += blockDim.x;
  CASES(EVALUATE)
}

int main() {
  struct Case { const char* name; u64 want; };
#define DESCRIBE(expression, want) {#expression, (u64)(want)},
  const Vec<Case> cases = {CASES(DESCRIBE)};
  const int N = 20;
  u64* out = fresh<u64>(cases.size() * N);
  evaluate<<<1, N>>>(zeros<int>(N), out);
  for (const Case& c : cases) expect(c.name, out, Vec<u64>(N, c.want)), out += N;
  return pass();
}
