// Keeps the floating-point modes, traps and status flags of the host and of device code apart.
#pragma once
#include <stdint.h>

namespace gpu2cpu {

// For its lifetime the thread rounds to nearest, traps on nothing, and flushes subnormal numbers only if
// asked to. Afterwards all is as before, the status flags too.
class DeviceFloatModes {
 public:
#ifdef __x86_64__
  explicit DeviceFloatModes(bool flush = false) : sse_(__builtin_ia32_stmxcsr()) {
    uint32_t wanted = kDefaultSSE | (flush ? kFlushSSE : 0);
    if ((sse_ & ~kStatusBits) != wanted) __builtin_ia32_ldmxcsr(wanted);
    // The C library computes some functions of doubles with the x87, which has modes of its own.
    uint16_t control;
    asm volatile("fnstcw %0" : "=m"(control));
    saved_x87_ = control != kDefaultX87 || x87_status();
    if (saved_x87_) asm volatile("fnstenv %0; fninit" : "=m"(x87_));
  }
  ~DeviceFloatModes() {
    if (__builtin_ia32_stmxcsr() != sse_) __builtin_ia32_ldmxcsr(sse_);
    if (saved_x87_)
      asm volatile("fldenv %0" : : "m"(x87_));
    else if (x87_status())
      asm volatile("fnclex");
  }

 private:
  static constexpr uint32_t kDefaultSSE = 0x1f80, kFlushSSE = 0x8040, kDefaultX87 = 0x37f, kStatusBits = 0x3f;
  static uint16_t x87_status() {
    uint16_t status;
    asm volatile("fnstsw %0" : "=a"(status));
    return status & kStatusBits;
  }

  uint32_t sse_;
  bool saved_x87_;
  struct {
    char bytes[28];
  } x87_;
#else
  explicit DeviceFloatModes(bool flush = false) : wanted_(flush ? kFlush : 0) {
    asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control_), "=r"(status_));
    if (control_ != wanted_) asm volatile("msr fpcr, %0" : : "r"(wanted_));
  }
  ~DeviceFloatModes() {
    if (control_ != wanted_) asm volatile("msr fpcr, %0" : : "r"(control_));
    asm volatile("msr fpsr, %0" : : "r"(status_));
  }

 private:
  static constexpr uint64_t kFlush = 1 << 24;
  uint64_t wanted_, control_, status_;
#endif
};

}  // namespace gpu2cpu
