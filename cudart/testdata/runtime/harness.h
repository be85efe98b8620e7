// Tests the runtime without the compiler: kernels are C++ functions in hand-made modules.
#pragma once
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/registration.h"
#include "core/abi.h"

#define CHECK(condition)                                                    \
  do {                                                                      \
    if (condition) break;                                                   \
    fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
    _exit(1);                                                               \
  } while (0)
#define OK(call) CHECK((call) == cudaSuccess)
#define FAILS(call, error) CHECK((call) == cudaError##error)

// Each test runs in a process of its own, which is given its name.
struct Test {
  Test(const char* name, void (*run)()) : name(name), run(run), next(all) { all = this; }
  const char* name;
  void (*run)();
  Test* next;
  static Test* all;
};
#define TEST(name)                      \
  static void name();                   \
  static Test name##_test(#name, name); \
  static void name()

// What the body of a kernel sees. Every kernel has the parameters (unsigned* data, unsigned number).
struct Device {
  gpu2cpu_context* context;
  unsigned* data;
  unsigned number;
  uint64_t block;
  unsigned thread;

  unsigned* shared() const { return reinterpret_cast<unsigned*>(context->shared); }
  unsigned barrier(unsigned line, gpu2cpu_vote vote = GPU2CPU_VOTE_NONE, bool predicate = false) const {
    return __gpu2cpu_barrier(context, site(line), vote, predicate);
  }
  uint64_t warp(unsigned line, gpu2cpu_warp_op op, unsigned mask, uint64_t value = 0,
                unsigned source = 0) const {
    return __gpu2cpu_warp(context, site(line), op, mask, value, source);
  }
  void converge(unsigned line) const { __gpu2cpu_converge(context, site(line)); }
  void await(const unsigned* word, unsigned value) const {
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) < value) __gpu2cpu_poll(context, site(0));
  }

  static const gpu2cpu_site* site(unsigned line) {
    static const gpu2cpu_site sites[] = {
        {"k.cu", 0, 1, 0}, {"k.cu", 1, 1, 1}, {"k.cu", 2, 1, 2}, {"k.cu", 3, 1, 3}};
    return &sites[line];
  }
};

inline unsigned add(unsigned* word, unsigned amount) {
  return __atomic_fetch_add(word, amount, __ATOMIC_ACQ_REL);
}

// A module of one kernel, named "k", and one variable. Its body runs for each thread, or when distributed for
// each block.
class Kernel {
 public:
  template <class Body>
  Kernel(gpu2cpu_method method, uint32_t flags, Body body) {
    static void (*const run_body)(Device) = body;
    auto run = [](gpu2cpu_context* c, uint64_t first, uint64_t end) {
      Device device{c, *static_cast<unsigned**>(c->args[0]), *static_cast<unsigned*>(c->args[1]), first, 0};
      for (; device.block < end; device.block++) run_body(device);
      if (end) return;
      device.block = c->block_idx[0] + c->grid_dim[0] * c->block_idx[1];
      device.thread = c->thread_idx[0] + c->block_dim[0] * c->thread_idx[1];
      run_body(device);
    };
    version = {{}, 1, method, 0, 0, run, 0, 0, 0, 0, 0, nullptr};
    kernel = {"k", "k", parameters_, &version, 2, 1, 4096, 4096, 0, flags, 0, "k.cu", 7, 0, 0, nullptr};
    module = {GPU2CPU_ABI_VERSION, 1, 1, 0, 0, "id", &kernel, &variable_};
    __gpu2cpu_register_module(&module);
    struct {
      int magic, version;
      const char* id;
    } binary = {0, 1, "id"};
    handle_ = __cudaRegisterFatBinary(&binary);
    __cudaRegisterFunction(handle_, this, "k", "k", -1, nullptr, nullptr, nullptr, nullptr, nullptr);
    __cudaRegisterVar(handle_, &host_variable, "v", "v", 0, sizeof host_variable, 0, 0);
  }
  ~Kernel() {
    __cudaUnregisterFatBinary(handle_);
    __gpu2cpu_unregister_module(&module);
  }

  cudaError_t operator()(dim3 grid, dim3 block, unsigned* data, unsigned number = 0,
                         cudaStream_t stream = nullptr) const {
    void* args[] = {&data, &number};
    if (kernel.flags & GPU2CPU_KERNEL_GRID_SYNC)
      return cudaLaunchCooperativeKernel(this, grid, block, args, 0, stream);
    return cudaLaunchKernel(this, grid, block, args, 0, stream);
  }

  gpu2cpu_version version;
  gpu2cpu_kernel kernel;
  gpu2cpu_module module;
  unsigned host_variable = 0;
  void* cells[GPU2CPU_MAX_DEVICES] = {};

 private:
  static constexpr gpu2cpu_parameter parameters_[] = {{8, 8, 1}, {4, 4, 0}};
  unsigned device_variable_ = 42;
  gpu2cpu_variable variable_ = {"v", cells, 4, 4, 0, &device_variable_, 4, nullptr, 0};
  void** handle_;
};

inline unsigned* zeros(size_t count) {
  unsigned* data;
  OK(cudaMallocManaged(&data, count * sizeof *data));
  memset(data, 0, count * sizeof *data);
  return data;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  return event;
}

inline unsigned replay(cudaGraphExec_t exec, unsigned* data) {
  *data = 0;
  OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaDeviceSynchronize());
  return *data;
}

// Appends a decimal digit to data[0], so that the result shows the order of launches.
inline Kernel append_digit() {
  return Kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) { d.data[0] = d.data[0] * 10 + d.number; });
}

// Adds to each block's own word.
inline Kernel add_to_blocks() {
  return Kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) { d.data[d.block] += d.number; });
}

inline unsigned* device_words(size_t count) {
  unsigned* data;
  OK(cudaMalloc(&data, count * sizeof *data));
  return data;
}

inline Kernel waiting_kernel() {
  return Kernel(GPU2CPU_FIBER, GPU2CPU_KERNEL_POLLS, [](Device d) { d.await(d.data, 1); });
}

template <class Submit>
cudaGraph_t captured(Submit submit) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  submit(stream);
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

inline cudaGraphExec_t instance_of(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph, flags));
  return exec;
}
