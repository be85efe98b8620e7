// The runtime as a guest in a process: host threads, fork, dlclose, exit, signals.
#include <dlfcn.h>
#include <fenv.h>
#include <gpu2cpu/error.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#include <new>

#include "harness.h"

template <class Body>
static void on_threads(unsigned count, size_t stack_bytes, Body body) {
  pthread_t threads[8];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (stack_bytes) pthread_attr_setstacksize(&attributes, stack_bytes);
  auto run = [](void* body) -> void* { return (*static_cast<Body*>(body))(), nullptr; };
  for (unsigned i = 0; i < count; i++) CHECK(pthread_create(&threads[i], &attributes, run, &body) == 0);
  for (unsigned i = 0; i < count; i++) pthread_join(threads[i], nullptr);
}

static void check_each_block_runs_once(const Kernel& kernel, unsigned blocks, cudaStream_t stream = nullptr) {
  unsigned* data = zeros(blocks);
  for (int i = 0; i < 5; i++) OK(kernel(blocks, 32, data, 2, stream));
  OK(cudaStreamSynchronize(stream));
  for (unsigned b = 0; b < blocks; b++) CHECK(data[b] == 10);
  OK(cudaFree(data));
}

TEST(grid_sizes) {
  Kernel kernel = add_to_blocks();
  for (unsigned blocks = 1; blocks < 300000; blocks += 1 + blocks / 2)
    check_each_block_runs_once(kernel, blocks);
}

TEST(workers_share_a_launch) {
  Kernel meet(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    add(d.data, 1);
    do usleep(100);  // or the next launch would count as tiny
    while (add(d.data, 0) < d.number);
  });
  int workers;
  OK(cudaDeviceGetAttribute(&workers, cudaDevAttrMultiProcessorCount, 0));
  CHECK(workers == atoi(getenv("GPU2CPU_THREADS")));
  OK(meet(workers, 1, zeros(1), workers));
  // Idle workers go to sleep, and wake again.
  usleep(50'000);
  clock_t start = clock();
  usleep(200'000);
  CHECK(clock() - start < CLOCKS_PER_SEC / 20);
  OK(meet(workers, 1, zeros(1), workers));
}

TEST(host_threads) {
  Kernel kernel = add_to_blocks();
  unsigned* common = zeros(1000);
  on_threads(8, 0, [&] {
    cudaStream_t own;
    OK(cudaStreamCreate(&own));
    for (int i = 0; i < 20; i++) {
      check_each_block_runs_once(kernel, 5000, i % 2 ? own : cudaStreamPerThread);
      OK(kernel(1000, 1, common, 1));  // launches in one stream never overlap
    }
    OK(cudaStreamDestroy(own));
  });
  for (unsigned b = 0; b < 1000; b++) CHECK(common[b] == 8 * 20);
}

TEST(million_launches) {
  Kernel kernel = add_to_blocks();
  unsigned* data = zeros(4);
  long peak[2];
  for (int half = 0; half < 2; half++) {
    for (int i = 0; i < (half ? 990'000 : 10'000); i++) OK(kernel(4, 64, data, 1));
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    peak[half] = usage.ru_maxrss;
  }
  CHECK(data[3] == 1'000'000 && peak[1] - peak[0] < 4096);
}

TEST(forked_child) {
  Kernel kernel = add_to_blocks();
  auto work = [&] {
    check_each_block_runs_once(kernel, 100'000);
    unsigned called = 0;
    OK(cudaLaunchHostFunc(nullptr, [](void* word) { ++*static_cast<unsigned*>(word); }, &called));
    OK(cudaDeviceSynchronize());
    CHECK(called == 1);
  };
  work();
  pid_t child = fork();
  work();
  if (child == 0) _exit(0);
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// The plugin runs on the program's workers, which outlive dlclose.
TEST(closed_plugin) {
  for (int i = 0; i < 3; i++) {
    void* plugin = dlopen("./plugin.so", RTLD_NOW);
    CHECK(plugin);
    CHECK(reinterpret_cast<unsigned (*)()>(dlsym(plugin, "launch"))() == 7);
    CHECK(dlclose(plugin) == 0);
    usleep(10'000);
  }
}

TEST(unloaded_module) {
  alignas(Kernel) char stub[sizeof(Kernel)];
  (new (stub) Kernel(add_to_blocks()))->~Kernel();
  CHECK(cudaLaunchKernel(stub, 1, 1, nullptr, 0, nullptr) == cudaErrorInvalidDeviceFunction);
}

TEST(exit_with_work_in_flight) {
  static Kernel forever(GPU2CPU_FIBER, GPU2CPU_KERNEL_POLLS, [](Device d) { d.await(d.data, 1); });
  OK(forever(2, 2, zeros(1)));
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
}

static unsigned recurse(unsigned depth) {
  volatile char frame[1000] = {1};
  return depth ? recurse(depth - 1) + frame[depth % 2] : 0;
}

TEST(deep_recursion) {
  Kernel deep(GPU2CPU_DISTRIBUTE, GPU2CPU_KERNEL_CALLS, [](Device d) { *d.data = recurse(d.number); });
  unsigned* data = zeros(1);
  on_threads(1, 1 << 20, [&] { OK(deep(1, 1, data, 10'000)); });
  CHECK(*data == 5000);
}

TEST(stack_overflow_fault) {
  Kernel endless(GPU2CPU_FIBER, GPU2CPU_KERNEL_CALLS, [](Device d) { *d.data = recurse(d.number); });
  OK(endless(1, 1, zeros(1), 1'000'000));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

TEST(distributed_fault) {
  Kernel kernel = add_to_blocks();
  OK(kernel(1, 32, nullptr));
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  void* memory;
  CHECK(cudaGetLastError() == cudaErrorIllegalAddress && cudaMalloc(&memory, 4) == cudaErrorIllegalAddress);
  CHECK(kernel(1, 32, nullptr) == cudaErrorIllegalAddress);
  const gpu2cpu_error& failure = *gpu2cpu_last_error();
  CHECK(!strcmp(failure.kind, "cudaErrorIllegalAddress") && !strcmp(failure.kernel, "k") &&
        failure.line == 7);
  OK(cudaDeviceReset());
  OK(cudaGetLastError());
  check_each_block_runs_once(kernel, 1000);
}

TEST(host_fault) {
  signal(SIGSEGV, [](int) { _exit(0); });
  check_each_block_runs_once(add_to_blocks(), 10);
  int* volatile nowhere = nullptr;
  *nowhere = 1;
  CHECK(false);
}

TEST(host_rounding_mode) {
  Kernel third(GPU2CPU_DISTRIBUTE, 0, [](Device d) { *d.data = 0x1p25f * (1.0f / d.number); });
  unsigned* data = zeros(1);
  fesetround(FE_DOWNWARD);
  OK(third(1, 1, data, 3));
  CHECK(*data == 11184811 && fegetround() == FE_DOWNWARD);
}

TEST(newer_cpu_needed) {
  Kernel kernel = add_to_blocks();
  kernel.module.x86_level = 6;
  CHECK(kernel(1, 1, zeros(1)) == cudaErrorNoKernelImageForDevice);
}
