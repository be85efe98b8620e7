// Inputs, device buffers, timing and checking, shared by every workload and variant.
// A workload is a CUDA program unless BENCH_OPENCL or BENCH_OPENMP is defined.
#pragma once
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

[[noreturn]] inline void fail(const char* what, const char* why) {
  std::fprintf(stderr, "%s: %s\n", what, why);
  std::exit(1);
}

// Each backend defines device::{Ptr<T>, allocate, release, upload, download, finish}.
#if defined(BENCH_OPENCL)
#include "backend_opencl.h"
#elif defined(BENCH_OPENMP)
#include "backend_openmp.h"
#else
#define BENCH_CUDA
#include "backend_cuda.h"
#endif

inline int ceil_div(int a, int b) { return (a + b - 1) / b; }

// A fixed sequence, so that every variant sees the same inputs.
inline uint32_t random_bits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return uint32_t(state >> 32);
}

inline int random_int(int lo, int hi) {
  return lo + int(uint64_t(random_bits()) * uint32_t(hi - lo + 1) >> 32);
}

// Whole numbers in [lo, hi]. As floats they add up exactly in any order.
template <class T> std::vector<T> random_ints(size_t n, int lo, int hi) {
  std::vector<T> v(n);
  for (T& x : v) x = T(random_int(lo, hi));
  return v;
}

inline std::vector<float> random_floats(size_t n, float lo, float hi) {
  std::vector<float> v(n);
  for (float& x : v) x = lo + (hi - lo) * (float(random_bits() >> 8) / (1 << 24));
  return v;
}

// Device memory. Converts to the backend's pointer type: T*, or cl_mem for OpenCL.
template <class T> class Buffer {
 public:
  explicit Buffer(const std::vector<T>& data)
      : size_(data.size()), ptr_(device::allocate<T>(size_)) { upload(data); }
  // An output, filled with a value that no workload produces, so that a missing store is caught.
  explicit Buffer(size_t size) : Buffer(std::vector<T>(size, T(-123456789))) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { device::release(ptr_); }

  operator device::Ptr<T>() const { return ptr_; }
  void upload(const std::vector<T>& data) { device::upload(ptr_, data.data(), size_ * sizeof(T)); }
  std::vector<T> download() const {
    std::vector<T> data(size_);
    device::download(data.data(), ptr_, size_ * sizeof(T));
    return data;
  }

 private:
  size_t size_;
  device::Ptr<T> ptr_;
};

class Bench {
 public:
  Bench(int argc, char** argv) {
    for (int i = 1; i < argc; i++) {
      if (!std::strcmp(argv[i], "--small")) small_ = true;
      else if (!std::strcmp(argv[i], "--iters") && i + 1 < argc) iters_ = std::atoi(argv[++i]);
      else iters_ = 0;
      if (iters_ < 1) fail(argv[0], "usage: [--small] [--iters N]");
    }
  }

  int size(int full, int small) const { return small_ ? small : full; }

  // Keeps the fastest of the calls to run() after a warm-up, which absorbs any JIT compilation.
  // reset() is not timed; it restores the buffers that run() updates in place.
  template <class Run, class Reset> void measure(Run run, Reset reset) {
    using Clock = std::chrono::steady_clock;
    for (int i = 0; i <= iters_; i++) {
      reset();
      device::finish();
      auto start = Clock::now();
      run();
      device::finish();
      std::chrono::duration<double, std::milli> took = Clock::now() - start;
      if (i > 0) best_ms_ = std::min(best_ms_, took.count());
    }
  }
  template <class Run> void measure(Run run) { measure(run, [] {}); }

  // Exits unless every element is within abs_tol + rel_tol * |want| of the reference.
  template <class T>
  void check(const Buffer<T>& buffer, const std::vector<T>& want, double abs_tol = 0,
             double rel_tol = 0) const {
    std::vector<T> got = buffer.download();
    if (got.size() != want.size()) fail("wrong result", "sizes differ");
    for (size_t i = 0; i < want.size(); i++) {
      double g = got[i], w = want[i];
      if (std::fabs(g - w) <= abs_tol + rel_tol * std::fabs(w)) continue;
      std::fprintf(stderr, "wrong result: element %zu is %.9g, expected %.9g\n", i, g, w);
      std::exit(1);
    }
  }

  // Declares the least that one run must do: the bytes that it reads and writes, and its floating-point
  // operations, of which an FMA is two.
  void work(double bytes, double flops) const { std::printf("work %.0f bytes %.0f flops\n", bytes, flops); }

  int report() const {
    std::printf("ok %.6f ms\n", best_ms_);
    return 0;
  }

 private:
  bool small_ = false;
  int iters_ = 5;
  double best_ms_ = HUGE_VAL;
};
