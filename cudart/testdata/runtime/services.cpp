// What device code asks of the runtime.
#include "harness.h"

TEST(device_printf) {
  Kernel kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    struct {
      int a;
      double b;
      int width, c;
      const char* d;
      int e;
      long long f;
    } values = {-3, 2.5, 4, 'x', "text", 0x1ff, 1ll << 40};
    CHECK(__gpu2cpu_rt_vprintf(d.context, "%+05d %.2lf [%*c] %-6.3s|%hhx %lld %% %n\n", &values) == 7);
    CHECK(__gpu2cpu_rt_vprintf(d.context, nullptr, nullptr) == -1);
  });
  OK(kernel(1, 1, nullptr));
}

TEST(device_assert) {
  Kernel kernel(GPU2CPU_FIBER, 0, [](Device d) {
    if (d.block != 1 || d.thread != 2) return;
    __gpu2cpu_rt_report_assert(d.context, "x > 0", "k.cu", 9, "void k()");
    __gpu2cpu_trap(d.context, Device::site(1), cudaErrorAssert);
  });
  OK(kernel(2, 4, nullptr));
  CHECK(cudaDeviceSynchronize() == cudaErrorAssert);
}

TEST(declared_buffer_gets_partial_sums) {
  static unsigned bins[16];
  Kernel kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    const gpu2cpu_partial_sums* copy = __gpu2cpu_rt_partial_sums(d.context, d.data, GPU2CPU_SUM_I32, 1);
    CHECK(copy->bytes == d.number);
    add(copy->bytes ? reinterpret_cast<unsigned*>(copy->sums) : d.data, 1);
  });
  OK(kernel(100, 1024, bins, 0));
  __gpu2cpu_declare_buffer(bins, sizeof bins);
  OK(kernel(100, 1024, bins, sizeof bins));
  CHECK(bins[0] == 200);
}

TEST(device_heap) {
  Kernel kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    void* first = __gpu2cpu_rt_malloc(d.context, 600);
    CHECK(first && uintptr_t(first) % 16 == 0 && !__gpu2cpu_rt_malloc(d.context, 600));
    __gpu2cpu_rt_free(d.context, first);
    add(d.data, 1);
  });
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1000));
  unsigned* data = zeros(1);
  OK(kernel(1, 1, data));
  OK(kernel(1, 1, data));
  CHECK(*data == 2);
}
