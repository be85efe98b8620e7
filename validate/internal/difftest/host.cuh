// The host side of a program of random kernels: `program KERNEL WORKERS RESULT-FILE < BUFFERS`.
// Each buffer comes as its size in 64 bits, and then its bytes. The result is their bytes after the launch.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace host {

const size_t kGuardBytes = 256;  // on each side of a buffer; this keeps cudaMalloc's alignment
const int kGuardByte = 0xe5, kMaxBuffers = 1024;
char* buffers[kMaxBuffers];
size_t sizes[kMaxBuffers];
volatile bool never = false;

void require(bool ok, const char* what) {
  if (ok) return;
  fprintf(stderr, "%s\n", what);
  exit(1);
}

void check(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }

char* upload(const void* data, size_t size) {
  char* device;
  check(cudaMalloc(&device, size + 2 * kGuardBytes));
  check(cudaMemset(device, kGuardByte, size + 2 * kGuardBytes));
  check(cudaMemcpy(device + kGuardBytes, data, size, cudaMemcpyHostToDevice));
  return device + kGuardBytes;
}

void download(const char* device, size_t size, FILE* result) {
  unsigned char* data = (unsigned char*)malloc(size + 2 * kGuardBytes);
  check(cudaMemcpy(data, device - kGuardBytes, size + 2 * kGuardBytes, cudaMemcpyDeviceToHost));
  for (size_t i = 0; i < kGuardBytes; i++)
    require(data[i] == kGuardByte && data[kGuardBytes + size + i] == kGuardByte, "a write missed its buffer");
  require(fwrite(data + kGuardBytes, 1, size, result) == size, "cannot write the result");
}

// These lead to a pointer by the routes of random.Route.
char* unrelated;
template <class T> i64 distance(T* p) { return ((i64)p - (i64)unrelated) / (i64)sizeof(T); }
template <class T> T** list(T* p) {
  T* twice[] = {p, p};
  return (T**)upload(twice, sizeof twice);
}

// Hides a block's shape from the compiler.
dim3 unknown(volatile unsigned x, volatile unsigned y, volatile unsigned z) { return dim3(x, y, z); }

template <class... Parameters, class... Arguments>
void cooperate(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes, Arguments... arguments) {
  void* addresses[] = {&arguments..., nullptr};
  check(cudaLaunchCooperativeKernel((void*)kernel, grid, block, addresses, shared_bytes));
}

void launch(int kernel);

}  // namespace host

int main(int argc, char** argv) {
  using namespace host;
  require(argc == 4, "usage: program KERNEL WORKERS RESULT-FILE < BUFFERS");
  setenv("GPU2CPU_THREADS", argv[2], 1);
  int count = 0;
  for (; count < kMaxBuffers && fread(&sizes[count], sizeof(size_t), 1, stdin) == 1; count++) {
    void* data = malloc(sizes[count]);
    require(fread(data, 1, sizes[count], stdin) == sizes[count], "cannot read a buffer");
    buffers[count] = upload(data, sizes[count]);
  }
  unrelated = upload("", 1);
  launch(atoi(argv[1]));
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  FILE* result = fopen(argv[3], "wb");
  require(result, "cannot create the result");
  for (int i = 0; i < count; i++) download(buffers[i], sizes[i], result);
  require(fclose(result) == 0, "cannot write the result");
}
