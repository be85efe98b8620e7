// The SHA-256 digests of many 64-byte messages, as in one level of a Merkle tree, one thread per message.
// Bound by 32-bit integer arithmetic.
#include "bench.h"
#define BLOCK 256
#define INITIAL_STATE 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19
#define ROUND_CONSTANTS                                                                           \
  0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5, \
  0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, \
  0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da, \
  0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, \
  0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, \
  0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, \
  0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3, \
  0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2
#define ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define SIGMA0(x) (ROTR(x, 2) ^ ROTR(x, 13) ^ ROTR(x, 22))
#define SIGMA1(x) (ROTR(x, 6) ^ ROTR(x, 11) ^ ROTR(x, 25))
#define GAMMA0(x) (ROTR(x, 7) ^ ROTR(x, 18) ^ (x) >> 3)
#define GAMMA1(x) (ROTR(x, 17) ^ ROTR(x, 19) ^ (x) >> 10)
#define CHOOSE(x, y, z) (((x) & (y)) ^ (~(x) & (z)))
#define MAJORITY(x, y, z) (((x) & (y)) ^ ((x) & (z)) ^ ((y) & (z)))

#if defined(BENCH_CUDA)
__constant__ uint32_t K[64] = {ROUND_CONSTANTS};

__device__ __forceinline__ void compress(uint32_t* s, uint32_t* w) {
  uint32_t a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
#pragma unroll
  for (int r = 0; r < 64; r++) {
    if (r >= 16) w[r & 15] += GAMMA0(w[(r - 15) & 15]) + w[(r - 7) & 15] + GAMMA1(w[(r - 2) & 15]);
    uint32_t t1 = h + SIGMA1(e) + CHOOSE(e, f, g) + K[r] + w[r & 15], t2 = SIGMA0(a) + MAJORITY(a, b, c);
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  s[0] += a, s[1] += b, s[2] += c, s[3] += d, s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

__global__ void sha256(int n, const uint4* __restrict__ messages, uint4* __restrict__ digests) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint32_t s[8] = {INITIAL_STATE}, w[16];
#pragma unroll
  for (int k = 0; k < 4; k++) {
    uint4 v = messages[4 * i + k];
    w[4 * k] = v.x, w[4 * k + 1] = v.y, w[4 * k + 2] = v.z, w[4 * k + 3] = v.w;
  }
  compress(s, w);
  uint32_t padding[16] = {0x80000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 512};
  compress(s, padding);
  digests[2 * i] = make_uint4(s[0], s[1], s[2], s[3]);
  digests[2 * i + 1] = make_uint4(s[4], s[5], s[6], s[7]);
}

void run(int n, const uint32_t* messages, uint32_t* digests) {
  sha256<<<ceil_div(n, BLOCK), BLOCK>>>(n, (const uint4*)messages, (uint4*)digests);
}

#elif defined(BENCH_OPENCL)
const char* source = OPENCL_SOURCE(
constant uint K[64] = {ROUND_CONSTANTS};

static inline __attribute__((always_inline)) void compress(uint* s, uint* w) {
  uint a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
  UNROLL for (int r = 0; r < 64; r++) {
    if (r >= 16) w[r & 15] += GAMMA0(w[(r - 15) & 15]) + w[(r - 7) & 15] + GAMMA1(w[(r - 2) & 15]);
    uint t1 = h + SIGMA1(e) + CHOOSE(e, f, g) + K[r] + w[r & 15], t2 = SIGMA0(a) + MAJORITY(a, b, c);
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  s[0] += a, s[1] += b, s[2] += c, s[3] += d, s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

KERNEL sha256(int n, global const uint4* restrict messages, global uint4* restrict digests) {
  int i = get_global_id(0);
  if (i >= n) return;
  uint s[8] = {INITIAL_STATE}, w[16];
  UNROLL for (int k = 0; k < 4; k++) {
    uint4 v = messages[4 * i + k];
    w[4 * k] = v.x, w[4 * k + 1] = v.y, w[4 * k + 2] = v.z, w[4 * k + 3] = v.w;
  }
  compress(s, w);
  uint padding[16] = {0x80000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 512};
  compress(s, padding);
  digests[2 * i] = (uint4)(s[0], s[1], s[2], s[3]);
  digests[2 * i + 1] = (uint4)(s[4], s[5], s[6], s[7]);
});

void run(int n, cl_mem messages, cl_mem digests) {
  static Kernel sha256(source, "sha256", BLOCK);
  sha256(ceil_div(n, BLOCK), n, messages, digests);
}

#else
constexpr int LANES = 16;  // Messages hashed side by side.
constexpr uint32_t K[64] = {ROUND_CONSTANTS}, initial[8] = {INITIAL_STATE};

__attribute__((always_inline)) inline void compress(uint32_t (*s)[LANES], int l, uint32_t* w) {
  uint32_t a = s[0][l], b = s[1][l], c = s[2][l], d = s[3][l], e = s[4][l], f = s[5][l], g = s[6][l], h = s[7][l];
#pragma unroll
  for (int r = 0; r < 64; r++) {
    if (r >= 16) w[r & 15] += GAMMA0(w[(r - 15) & 15]) + w[(r - 7) & 15] + GAMMA1(w[(r - 2) & 15]);
    uint32_t t1 = h + SIGMA1(e) + CHOOSE(e, f, g) + K[r] + w[r & 15], t2 = SIGMA0(a) + MAJORITY(a, b, c);
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  s[0][l] += a, s[1][l] += b, s[2][l] += c, s[3][l] += d, s[4][l] += e, s[5][l] += f, s[6][l] += g, s[7][l] += h;
}

__attribute__((always_inline)) inline void hash_lane(uint32_t (*s)[LANES], uint32_t (*words)[LANES], int l) {
  uint32_t w[16], padding[16] = {0x80000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 512};
#pragma unroll
  for (int k = 0; k < 16; k++) w[k] = words[k][l];
  compress(s, l, w);
  compress(s, l, padding);
}

void run(int n, const uint32_t* messages, uint32_t* digests) {
#pragma omp parallel for
  for (int first = 0; first < n; first += LANES) {
    uint32_t s[8][LANES], words[16][LANES];
    for (int l = 0; l < LANES; l++)
      for (int k = 0; k < 16; k++) words[k][l] = messages[16 * (first + l) + k];
    for (int k = 0; k < 8; k++) std::fill_n(s[k], LANES, initial[k]);
#pragma omp simd
    for (int l = 0; l < LANES; l++) hash_lane(s, words, l);
    for (int l = 0; l < LANES; l++)
      for (int k = 0; k < 8; k++) digests[8 * (first + l) + k] = s[k][l];
  }
}
#endif

int main(int argc, char** argv) {
  Bench bench(argc, argv);
  const int n = bench.size(400000, 1200);  // n is a multiple of 16.
  std::vector<uint32_t> messages(16 * n), digests(8 * n);
  std::generate(messages.begin() + 16, messages.end(), random_bits);  // The first is zeros, whose digest is known.
  Buffer<uint32_t> d_messages(messages), d_digests(8 * n);
  bench.measure([&] { run(n, d_messages, d_digests); });

  const uint32_t constants[64] = {ROUND_CONSTANTS};
  for (int i = 0; i < n; i++) {
    uint32_t state[8] = {INITIAL_STATE};
    for (int part = 0; part < 2; part++) {
      uint32_t w[64] = {}, v[8];
      if (part == 0) std::copy_n(&messages[16 * i], 16, w);
      else w[0] = 0x80000000, w[15] = 512;
      for (int r = 16; r < 64; r++) w[r] = w[r - 16] + GAMMA0(w[r - 15]) + w[r - 7] + GAMMA1(w[r - 2]);
      std::copy_n(state, 8, v);
      for (int r = 0; r < 64; r++) {
        uint32_t t1 = v[7] + SIGMA1(v[4]) + CHOOSE(v[4], v[5], v[6]) + constants[r] + w[r];
        uint32_t t2 = SIGMA0(v[0]) + MAJORITY(v[0], v[1], v[2]);
        v[7] = v[6], v[6] = v[5], v[5] = v[4], v[4] = v[3] + t1;
        v[3] = v[2], v[2] = v[1], v[1] = v[0], v[0] = t1 + t2;
      }
      for (int k = 0; k < 8; k++) state[k] += v[k];
    }
    std::copy_n(state, 8, &digests[8 * i]);
  }
  if (digests[0] != 0xf5a5fd42 || digests[7] != 0x2759fb4b) fail("reference", "not SHA-256");
  bench.check(d_digests, digests);
  bench.work(96.0 * n, 0);
  return bench.report();
}
