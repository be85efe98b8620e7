// Runs a job: `program DESCRIPTOR SIZE`. It compiles as C for gpu2cpu and as CUDA for nvcc.
//
// The descriptor's file has SIZE bytes of memory, and then the job as encoder in harness.go lays it out. The
// memory starts with a harness_outcome.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int harness_launch(const char* kernel, const unsigned* grid, const unsigned* block,
                          size_t shared_bytes, void** args);
static char* harness_variable(const char* symbol);

typedef struct {
  int64_t finished, error, launch;
} harness_outcome;

typedef struct {
  char* device;
  char* mirror;  // for a variable, its place in the memory
  size_t size;
} harness_buffer;

static FILE* harness_job;
static int harness_sharing;  // MAP_PRIVATE under a debugger, which may run the job again
static harness_buffer* harness_buffers;

// Only a program that was built with --sanitize has these.
__attribute__((weak)) void __gpu2cpu_check_only_buffers(int bounds_only);
__attribute__((weak)) void __gpu2cpu_check_buffer(char* start, size_t size, const char* name);

static void harness_require(int ok, const char* what) {
  if (ok) return;
  fprintf(stderr, "cannot %s\n", what);
  exit(1);
}

#ifdef __CUDACC__
static void harness_copy(void* to, const void* from, size_t size) {
  harness_require(cudaMemcpy(to, from, size, cudaMemcpyDefault) == cudaSuccess, "copy to or from the GPU");
}

static char* harness_upload(char* data, size_t size) {
  void* device;
  harness_require(cudaMalloc(&device, size) == cudaSuccess, "allocate memory on a GPU");
  harness_copy(device, data, size);
  return (char*)device;
}

template <class T>
static char* address_on_gpu(T& variable) {
  void* address;
  return cudaGetSymbolAddress(&address, variable) == cudaSuccess ? (char*)address : NULL;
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
#define harness_copy memcpy
#define harness_upload(data, size) (data)
void __gpu2cpu_declare_buffer(void* start, size_t size);
const void* HARNESS_MODULE(void);
int gpu2cpu_launch(const void*, const char*, const unsigned*, const unsigned*, size_t, void* const*);
int gpu2cpu_find_variable(const void*, const char*, void**, size_t*);

static int harness_launch(const char* kernel, const unsigned* grid, const unsigned* block,
                          size_t shared_bytes, void** args) {
  return gpu2cpu_launch(HARNESS_MODULE(), kernel, grid, block, shared_bytes, args);
}

static char* harness_variable(const char* symbol) {
  void* address = NULL;
  gpu2cpu_find_variable(HARNESS_MODULE(), symbol, &address, NULL);
  return address;
}
#endif

static uint64_t harness_word(void) {
  uint64_t word;
  harness_require(fread(&word, sizeof word, 1, harness_job) == 1, "read the job");
  return word;
}

static void* harness_allocate(size_t size) {
  enum { alignment = 256 };  // as from cudaMalloc
  void* memory = aligned_alloc(alignment, (size / alignment + 1) * alignment);
  harness_require(memory != NULL, "allocate memory");
  return memory;
}

// The bytes are followed by a NUL.
static char* harness_bytes(void) {
  size_t size = harness_word();
  char* data = (char*)harness_allocate(size);
  harness_require(fread(data, 1, size, harness_job) == size, "read the job");
  data[size] = 0;
  return data;
}

static void harness_relocate(char* data, int on_device) {
  for (size_t left = harness_word(); left; left--) {
    char* place = data + harness_word();
    char* address = harness_buffers[harness_word()].device;
    address += harness_word();
    if (on_device)
      harness_copy(place, &address, sizeof address);
    else
      memcpy(place, &address, sizeof address);
  }
}

// Maps a part of the memory, at `hint` if there is room.
static char* harness_map(uintptr_t hint, size_t offset, size_t size) {
  size_t lead = offset % (64 << 10);  // the largest size of a page
  void* start = mmap((void*)hint, lead + size + !size, PROT_READ | PROT_WRITE, harness_sharing,
                     fileno(harness_job), offset - lead);
  harness_require(start != MAP_FAILED, "get memory for the buffers");
  return (char*)start + lead;
}

static harness_buffer harness_place(char* start, size_t size) {
  harness_buffer buffer = {start, NULL, size};
  const char* name = harness_bytes();
  const char* variable = harness_bytes();
  int has_contents = harness_word();
  if (*variable) {
    buffer.mirror = start;
    buffer.device = harness_variable(variable);
    harness_require(buffer.device != NULL, "find a variable");
    if (has_contents) harness_copy(buffer.device, start, size);
  } else if (__gpu2cpu_check_buffer) {
    __gpu2cpu_check_buffer(start, size, name);
  } else {
    __gpu2cpu_declare_buffer(start, size);
  }
  return buffer;
}

// A debugger counts its calls.
__attribute__((noinline)) int gpu2cpu_harness_launch(void) {
  char* kernel = harness_bytes();
  unsigned shape[6];
  for (int i = 0; i < 6; i++) shape[i] = harness_word();
  size_t shared_bytes = harness_word(), arg_count = harness_word();
  void** args = (void**)harness_allocate(arg_count * sizeof *args);
  for (size_t i = 0; i < arg_count; i++) harness_relocate((char*)(args[i] = harness_bytes()), 0);
  int error = harness_launch(kernel, shape, shape + 3, shared_bytes, args);
  fflush(stdout);  // a later launch may hang
  for (size_t i = 0; i < arg_count; i++) free(args[i]);
  free(args);
  free(kernel);
  return error;
}

int main(int argc, char** argv) {
  harness_require(argc == 3 && (harness_job = fdopen(atoi(argv[1]), "rb")), "run without a job");
  size_t memory_bytes = atoll(argv[2]);
  harness_require(fseek(harness_job, memory_bytes, SEEK_SET) == 0, "read the job");
  int bounds_only = harness_word();
  if (__gpu2cpu_check_only_buffers) __gpu2cpu_check_only_buffers(bounds_only);
  harness_sharing = harness_word() ? MAP_PRIVATE : MAP_SHARED;

  // The sanitizer sees only addresses, so it gets buffers too far apart for a 32-bit index to lead to
  // another.
  const uintptr_t spacing = __gpu2cpu_check_buffer ? (uintptr_t)1 << 37 : 0;
  char* memory = harness_map(0, 0, spacing ? sizeof(harness_outcome) : memory_bytes);
  char* device = harness_upload(memory, memory_bytes);
  size_t buffer_count = harness_word();
  harness_buffers = (harness_buffer*)harness_allocate(buffer_count * sizeof *harness_buffers);
  for (size_t i = 0; i < buffer_count; i++) {
    size_t offset = harness_word(), size = harness_word();
    harness_buffers[i] =
        harness_place(spacing ? harness_map((i + 1) * spacing, offset, size) : device + offset, size);
  }
  for (size_t i = 0; i < buffer_count; i++) harness_relocate(harness_buffers[i].device, 1);

  volatile harness_outcome* outcome = (harness_outcome*)memory;
  for (int64_t launch = 0, count = harness_word(); launch < count && !outcome->error; launch++) {
    outcome->launch = launch;
    outcome->error = gpu2cpu_harness_launch();
  }
  for (harness_buffer* b = harness_buffers; b < harness_buffers + buffer_count && !outcome->error; b++)
    if (b->mirror) harness_copy(b->mirror, b->device, b->size);
  if (device != memory && !outcome->error) harness_copy(memory, device, memory_bytes);
  outcome->finished = 1;
  return 0;
}
