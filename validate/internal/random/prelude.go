package random

import (
	"math"
	"math/bits"
)

// Prelude goes once before the Source of any number of cases.
const Prelude = `typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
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
`

// call gives the meaning of CUDA's functions and the prelude's. The first argument is a.
func (e *evaluator) call(x *expr, a uint64, t int) uint64 {
	switch x.name {
	case "__popc":
		return uint64(bits.OnesCount32(uint32(a)))
	case "__clz":
		return uint64(bits.LeadingZeros32(uint32(a)))
	case "__brev":
		return uint64(bits.Reverse32(uint32(a)))
	case "__umulhi":
		return a * e.value(x.args[1], t) >> 32
	case "__umul64hi":
		high, _ := bits.Mul64(a, e.value(x.args[1], t))
		return high
	case "fabs":
		return rounded(math.Abs(float(a)), x.typ)
	case "floor":
		return rounded(math.Floor(float(a)), x.typ)
	case "sqrt":
		return rounded(math.Sqrt(float(a)), x.typ)
	}
	return uint64(e.branchOut(uint32(a), e.value(x.args[1], t), t))
}

func (e *evaluator) branchOut(x uint32, depth uint64, t int) uint32 {
	const deepest = 3
	if depth > deepest {
		e.object("calls nest too deep")
	}
	if depth == 0 {
		return x + uint32(e.builtin(threadIdx, t)+3*e.builtin(threadIdx+1, t)+5*e.builtin(threadIdx+2, t)+7*e.builtin(blockIdx, t))
	}
	return 3*e.branchOut(x+1, depth-1, t) ^ e.branchOut(x>>1, depth/2, t)>>1
}

// drain halves n elements, which start some way beyond an element, and returns a hash of what they were.
func (e *evaluator) drain(element *expr, t, beyond, n int) uint64 {
	if n > 1 {
		return wrap(3*e.drain(element, t, beyond, n/2)^e.drain(element, t, beyond+n/2, n-n/2)>>1, u32)
	}
	p := e.locateAfter(element, t, beyond)
	x := e.load(p, t)
	half, _ := arithmetic(">>", x, 1, p.typ.promoted())
	e.store(p, t, half)
	return wrap(x, u32)
}
