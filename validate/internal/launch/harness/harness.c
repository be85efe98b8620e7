// Runs one launch: `program KERNEL < JOB 3<> MEMORY`. It compiles as C for gpu2cpu and as CUDA for nvcc.
//
// A job is 64-bit words and raw bytes: the grid, the block, whether the sanitizer is to check only bounds,
// the bytes of dynamic shared memory and those of MEMORY; the number of buffers, and for each its offset in
// MEMORY, its size, and the size and contents of its name; the number of arguments, and for each its size and
// contents, or 0 and the number of a buffer. At the end MEMORY starts with 1 and the launch's CUDA error.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int harness_launch(const char* kernel, const unsigned* grid, const unsigned* block,
                          size_t shared_bytes, void** args);

// Only a program that was built with --sanitize has these.
__attribute__((weak)) void __gpu2cpu_check_only_buffers(int bounds_only);
__attribute__((weak)) void __gpu2cpu_check_buffer(char* start, size_t size, const char* name);

static void harness_require(int ok, const char* what) {
  if (ok) return;
  fprintf(stderr, "cannot %s\n", what);
  exit(1);
}

#ifdef __CUDACC__
static char* harness_upload(char* data, size_t size) {
  void* device;
  harness_require(cudaMalloc(&device, size) == cudaSuccess, "allocate memory on a GPU");
  harness_require(cudaMemcpy(device, data, size, cudaMemcpyHostToDevice) == cudaSuccess, "copy to the GPU");
  return (char*)device;
}

static void harness_download(char* data, char* device, size_t size) {
  harness_require(cudaMemcpy(data, device, size, cudaMemcpyDeviceToHost) == cudaSuccess, "copy from the GPU");
}

#define __gpu2cpu_declare_buffer(start, size) (void)0

static int launch_on_gpu(const void* kernel, const unsigned* grid, const unsigned* block, size_t shared_bytes,
                         void** args) {
  cudaError_t error = cudaSuccess;
  if (shared_bytes)
    error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (error == cudaSuccess)
    error = cudaLaunchKernel(kernel, dim3(grid[0], grid[1], grid[2]), dim3(block[0], block[1], block[2]),
                             args, shared_bytes, 0);
  return error == cudaSuccess ? cudaDeviceSynchronize() : error;
}
#else
#define harness_upload(data, size) (data)
#define harness_download(data, device, size) (void)0
void __gpu2cpu_declare_buffer(void* start, size_t size);
#endif

static uint64_t harness_word(void) {
  uint64_t word;
  harness_require(fread(&word, sizeof word, 1, stdin) == 1, "read the job");
  return word;
}

static void* harness_allocate(size_t size) {
  enum { alignment = 256 };  // as from cudaMalloc
  void* memory = aligned_alloc(alignment, (size / alignment + 1) * alignment);
  harness_require(memory != NULL, "allocate memory");
  return memory;
}

static char* harness_bytes(size_t size) {
  char* data = (char*)harness_allocate(size);
  harness_require(fread(data, 1, size, stdin) == size, "read the job");
  return data;
}

// Maps a part of MEMORY, at `hint` if there is room.
static char* harness_map(uintptr_t hint, size_t offset, size_t size) {
  size_t lead = offset % (64 << 10);  // the largest size of a page
  void* start = mmap((void*)hint, lead + size + !size, PROT_READ | PROT_WRITE, MAP_SHARED, 3, offset - lead);
  harness_require(start != MAP_FAILED, "get memory for the buffers");
  return (char*)start + lead;
}

int main(int argc, char** argv) {
  harness_require(argc == 2, "run without a kernel");
  unsigned shape[6];
  for (int i = 0; i < 6; i++) shape[i] = harness_word();
  int bounds_only = harness_word();
  if (__gpu2cpu_check_only_buffers) __gpu2cpu_check_only_buffers(bounds_only);
  size_t shared_bytes = harness_word(), memory_bytes = harness_word(), buffer_count = harness_word();

  // The sanitizer sees only addresses, so it gets buffers too far apart for a 32-bit index to lead to
  // another.
  const uintptr_t spacing = __gpu2cpu_check_buffer ? (uintptr_t)1 << 37 : 0;
  char* memory = harness_map(0, 0, spacing ? 2 * sizeof(int64_t) : memory_bytes);
  char* device = harness_upload(memory, memory_bytes);
  char** buffers = (char**)harness_allocate(buffer_count * sizeof *buffers);
  for (size_t i = 0; i < buffer_count; i++) {
    size_t offset = harness_word(), size = harness_word();
    buffers[i] = spacing ? harness_map((i + 1) * spacing, offset, size) : device + offset;
    const char* name = harness_bytes(harness_word());
    if (__gpu2cpu_check_buffer)
      __gpu2cpu_check_buffer(buffers[i], size, name);
    else
      __gpu2cpu_declare_buffer(buffers[i], size);
  }
  size_t arg_count = harness_word();
  void** args = (void**)harness_allocate(arg_count * sizeof *args);
  for (size_t i = 0; i < arg_count; i++) {
    size_t size = harness_word();
    args[i] = size ? (void*)harness_bytes(size) : (void*)&buffers[harness_word()];
  }

  int64_t outcome[2] = {1, harness_launch(argv[1], shape, shape + 3, shared_bytes, args)};
  if (!outcome[1]) harness_download(memory, device, memory_bytes);
  memcpy(memory, outcome, sizeof outcome);
  return 0;
}
