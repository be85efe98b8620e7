// Division and conversion from floats, on the values at which a shortcut would go wrong.
#include <limits>

#include "../check.h"

// Powers of two, their neighbours and negatives, and a few that are nothing special.
template <class T> Vec<T> edges() {
  Vec<T> all;
  for (int bit = 0; bit < 8 * sizeof(T); bit += bit < 2 || bit % 8 >= 6 || bit % 8 == 0 ? 1 : 5)
    for (u64 near : {-1, 0, 1}) all.insert(all.end(), {T((1ull << bit) + near), T(near - (1ull << bit))});
  for (u64 x : {7ull, 49ull, 641ull, 1000000007ull, 6700417ull, 0x5555555555555555ull, 0xfffffffb00000005ull}) all.push_back(T(x));
  return all;
}

template <class T> __host__ __device__ bool divides(T x, T y) { return y != 0 && !(T(-1) < 0 && y == T(-1) && x == T(1ull << (8 * sizeof(T) - 1))); }

template <class T> __host__ __device__ void divide(T x, T y, T* out, int n) {
  if (divides(x, y)) out[0] = x / y, out[n] = x % y;
}

// The divisor is a parameter, differs between threads, or is a constant; and last, both operands are uniform.
template <class T> __host__ __device__ void divide_all(const T* xs, T y, T* out, int i, int n) {
  divide(xs[i], y, out + i, n);
  divide(y, xs[i], out + 2 * n + i, n);
  divide(xs[i], T(-7), out + 4 * n + i, n);
  divide(xs[i], T(1000003), out + 6 * n + i, n);
}

template <class T> __global__ void divisions(const T* xs, T y, T uniform, T* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) divide_all(xs, y, out, i, n);
  if (i == 0) divide(uniform, y, out + 8 * n, 1);
}

template <class T> void check_division(const char* what) {
  const T most = std::numeric_limits<T>::max();
  for (T y : edges<T>()) {
    Vec<T> xs = edges<T>();
    // The last multiple of y is where a reciprocal's error is greatest.
    T multiple = y ? most - most % y : 0;
    xs.insert(xs.end(), {multiple, T(u64(multiple) - 1), T(0 - u64(multiple)), T(1 - u64(multiple)), T(u64(y) * 3), T(u64(y) * 3 - 1)});
    int n = xs.size();
    Vec<T> want(8 * n + 2);
    T* out = upload(want);
    divisions<<<(n + 63) / 64, 64>>>(upload(xs), y, multiple, out, n);
    for (int i = 0; i < n; i++) divide_all(xs.data(), y, want.data(), i, n);
    divide(multiple, y, &want[8 * n], 1);
    expect(what, out, want);
  }
}

template <class To, class From> __global__ void conversions(const From* xs, To* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = To(xs[i]);
}

// A GPU saturates. NaN gives zero from a float to a word, and otherwise the top bit alone.
template <class To, class From> To saturated(From x) {
  using Limits = std::numeric_limits<To>;
  if (x != x) return sizeof(From) == 4 && sizeof(To) == 4 ? 0 : To(1ull << (8 * sizeof(To) - 1));
  return x <= From(Limits::min()) ? Limits::min() : x >= ldexp(1., Limits::digits) ? Limits::max() : To(x);
}

template <class To, class From> void check_conversion(const char* what) {
  Vec<From> all = {From(NAN), -From(NAN), From(INFINITY), -From(INFINITY), From(-0.), From(1e-40), From(3e38), From(-3e38)}, xs;
  for (int bit : {-1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64})
    for (From x : {From(ldexp(1., bit)), From(-ldexp(1., bit))})
      all.insert(all.end(), {x, nextafter(x, From(0)), nextafter(x, 2 * x), x - 1, x + 1, x - From(.5)});
  Vec<To> want;
  for (From x : all) {
    // Narrower results are only defined in their range.
    if (sizeof(To) < 4 && !(x > std::numeric_limits<To>::min() - 1. && x < std::numeric_limits<To>::max() + 1.)) continue;
    xs.push_back(x);
    want.push_back(saturated<To>(x));
  }
  To* out = fresh<To>(xs.size());
  conversions<<<(xs.size() + 63) / 64, 64>>>(upload(xs), out, xs.size());
  expect(what, out, want);
}

template <class T> void check(const char* what) {
  check_division<T>(what);
  check_conversion<T, float>(what);
  check_conversion<T, double>(what);
}

int main() {
  check<signed char>("i8");
  check<unsigned short>("u16");
  check<int>("i32");
  check<u32>("u32");
  check<long long>("i64");
  check<u64>("u64");
  return pass();
}
