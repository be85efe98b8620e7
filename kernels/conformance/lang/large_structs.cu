// Large structs passed and returned by value: through recursion, function pointers, virtual calls and barriers.
#include <new>
#include "../check.h"

const int WORDS = 1000, THREADS = 37;

struct Pair {
  char tag;
  double weight;
};
struct Big {
  char tag;
  u32 words[WORDS];
  Pair pair;
  const u32* origin;
  short never_set;
};

__host__ __device__ Big loaded(const u32* from) {
  Big b;
  b.tag = 1, b.pair = {2, from[0] * 0.5}, b.origin = from;
  for (int i = 0; i < WORDS; i++) b.words[i] = from[i];
  return b;
}

// The optimiser must not conclude that a function which returns through memory writes none.
__host__ __device__ __attribute__((const)) Big numbered(u32 first) {
  Big b = {};
  for (int i = 0; i < WORDS; i++) b.words[i] = first + i;
  if (first % 4) b.pair.weight = numbered(first - 1).words[first] + b.words[1];
  return b;
}
__host__ __device__ Big ascending() { return numbered(0); }

__host__ __device__ Big stirred(Big b, int depth) {
  if (depth == 0) return b;
  b.words[depth]++;
  Big deeper = stirred(b, depth - 1);
  deeper.words[depth + 1] = mix(deeper.words[depth], b.words[depth - 1]), deeper.tag++;
  return deeper;
}
__host__ __device__ Big reversed(Big b, int) {
  Big r = b;
  for (int i = 0; i < WORDS; i++) r.words[i] = b.words[WORDS - 1 - i];
  return r;
}

struct Named {
  __host__ __device__ virtual int name() const { return 1; }
};
struct Source {
  __host__ __device__ virtual Big get() const { return ascending(); }
};
// A call of get through a Source goes through a thunk.
struct Both : Named, Source {
  u32 first = 5;
  __host__ __device__ Big get() const override { return numbered(first); }
};

__host__ __device__ u32 digest(const Big& b) {
  u32 hash = mix(mix(b.tag, b.pair.tag), (u32)b.pair.weight);
  for (u32 word : b.words) hash = mix(hash, word);
  return b.origin ? mix(hash, *b.origin) : hash;
}

__host__ __device__ u32 exercise(const u32* in, int t) {
  Big b = stirred(loaded(in + t), t % 4);
  Big (*change)(Big, int) = t % 3 ? stirred : reversed;
  for (int round = 0; round < 2; round++) b = change(b, 2);
  Source plain;
  Both both;
  const Source* source = t % 2 ? &plain : &both;
  return mix(mix(digest(b), digest(source->get())), digest(numbered(t)));
}

__global__ void calls(const u32* in, u32* out) { out[threadIdx.x] = exercise(in, threadIdx.x); }

__global__ void inlined(const u32* in, u32* out) {
  Big b = loaded(in + threadIdx.x);
  __syncthreads();
  b = reversed(b, 0);
  out[threadIdx.x] = digest(b);
}

// The result goes straight to a variable whose address is a constant.
__device__ Big stored;
__global__ void construct(u32* out) { *out = digest(*new (&stored) Big(numbered(3))); }

int main() {
  Vec<u32> in = randoms(WORDS + THREADS), called, turned;
  for (int t = 0; t < THREADS; t++) {
    called.push_back(exercise(in.data(), t));
    turned.push_back(digest(reversed(loaded(&in[t]), 0)));
  }
  u32* out = fresh(THREADS);
  calls<<<1, THREADS>>>(upload(in), out);
  expect("calls", out, called);
  inlined<<<1, THREADS>>>(upload(in), out);
  expect("inlined", out, turned);
  construct<<<1, 1>>>(out);
  expect("constructed", out, {digest(numbered(3))});
  return pass();
}
