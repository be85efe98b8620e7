// Runs one launch: `program KERNEL RESULT-FILE < JOB`. It compiles as C for gpu2cpu and as CUDA for nvcc.
//
// A job is 64-bit words and raw bytes: the grid, the block, the bytes of dynamic shared memory and those of a
// guard zone; the number of buffers, and the size and contents of each and of its name; the number of
// arguments, and for each its size and contents, or 0 and the number of a buffer. The result is the launch's
// CUDA error, and then the buffers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int harness_launch(const char* kernel, const unsigned* grid, const unsigned* block,
                          size_t shared_bytes, void** args);

// Only a program that was built with --sanitize has this.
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
#define harness_download(data, device, size)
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

struct harness_buffer {
  size_t size;
  char *data, *device, *inside;
};

int main(int argc, char** argv) {
  harness_require(argc == 3, "run without a kernel and a result file");
  unsigned shape[6];
  for (int i = 0; i < 6; i++) shape[i] = harness_word();
  size_t shared_bytes = harness_word(), guard_bytes = harness_word(), buffer_count = harness_word();

  struct harness_buffer* buffers = (struct harness_buffer*)harness_allocate(buffer_count * sizeof *buffers);
  for (struct harness_buffer* b = buffers; b < buffers + buffer_count; b++) {
    b->size = harness_word();
    b->data = harness_bytes(b->size);
    b->device = harness_upload(b->data, b->size);
    b->inside = b->device + guard_bytes;
    const char* name = harness_bytes(harness_word());
    if (__gpu2cpu_check_buffer) __gpu2cpu_check_buffer(b->inside, b->size - 2 * guard_bytes, name);
  }
  size_t arg_count = harness_word();
  void** args = (void**)harness_allocate(arg_count * sizeof *args);
  for (size_t i = 0; i < arg_count; i++) {
    size_t size = harness_word();
    args[i] = size ? (void*)harness_bytes(size) : (void*)&buffers[harness_word()].inside;
  }

  int64_t error = harness_launch(argv[1], shape, shape + 3, shared_bytes, args);
  FILE* result = fopen(argv[2], "wb");
  harness_require(result && fwrite(&error, sizeof error, 1, result) == 1, "write the result");
  for (struct harness_buffer* b = buffers; !error && b < buffers + buffer_count; b++) {
    harness_download(b->data, b->device, b->size);
    harness_require(fwrite(b->data, 1, b->size, result) == b->size, "write the result");
  }
  harness_require(fclose(result) == 0, "write the result");
  return 0;
}
