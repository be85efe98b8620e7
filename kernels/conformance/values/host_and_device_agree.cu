// Both sides see one architecture, nvcc's macros and the same layouts, and threadIdx is a plain uint3.
// flags: -gencode arch=compute_75,code=sm_75 -gencode arch=compute_89,code=sm_89 -arch=sm_90 -G
// flags: --expt-relaxed-constexpr -Xcompiler -fno-exceptions
#include <cstddef>
#include <type_traits>

#include "../check.h"

#if !defined(__NVCC_DIAG_PRAGMA_SUPPORT__) || !defined(__CUDACC_RELAXED_CONSTEXPR__) || \
    !defined(__CUDACC_DEBUG__) || defined(__EXCEPTIONS) || __CUDA_ARCH_LIST__ != 890
#error "a macro is not as nvcc has it"
#endif

static_assert(std::is_same<decltype(threadIdx), const uint3>::value, "");
static_assert(std::is_same<decltype(gridDim), const dim3>::value, "");

struct Message {
  int tag;
  alignas(std::max_align_t) int payload;
  std::aligned_storage<20>::type storage;
  char last;
};

__global__ void report(const Message* m, u32* out) {
#ifdef __CUDA_ARCH__
  out[0] = __CUDA_ARCH__;
#endif
  out[1] = m->payload, out[2] = m->last, out[3] = sizeof(std::max_align_t);
}

__device__ const dim3& block_shape() { return blockDim; }
__device__ const u32& larger(const u32& a, const u32& b) { return a < b ? b : a; }

__global__ void copy_indices(u32* out) {
  __shared__ uint3 all[32];
  auto mine = threadIdx;
  u32 t = mine.y * block_shape().x + mine.x;
  all[t] = mine;
  __syncthreads();
  out[t] = all[13].x + 10 * all[13].y + 100 * larger(threadIdx.x, threadIdx.y) + 1000 * (&blockDim.x)[t % 3];
}

int main() {
  u32* out = fresh(32);
  report<<<1, 1>>>(upload(Vec<Message>{{1, 2, {}, 3}}), out);
  expect("report", out, {890, 2, 3, sizeof(std::max_align_t)});

  cudaDeviceProp device;
  cudaFuncAttributes kernel;
  int minor;
  OK(cudaGetDeviceProperties(&device, 0));
  OK(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
  OK(cudaFuncGetAttributes(&kernel, report));
  REQUIRE(device.major == 8 && device.minor == 9 && minor == 9);
  REQUIRE(kernel.ptxVersion == 89 && kernel.binaryVersion == 89);

  copy_indices<<<1, dim3(8, 4)>>>(out);
  Vec<u32> want;
  for (u32 t = 0; t < 32; t++) want.push_back(15 + 100 * max(t % 8, t / 8) + 1000 * Vec<u32>{8, 4, 1}[t % 3]);
  expect("indices", out, want);
  return pass();
}
