#include "exec/fiber.h"

#include <string.h>
#include <sys/mman.h>

#if defined(__has_feature)
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#define ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#define THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

// Functions that never return must stay off ThreadSanitizer's shadow stack.
#ifdef __clang__
#define UNTRACED __attribute__((disable_sanitizer_instrumentation))
#else
#define UNTRACED __attribute__((no_sanitize_thread))
#endif

// Pushes the callee-saved registers, stores the stack pointer, and resumes the stack `load`, where the same
// call returns `from`. A new stack resumes in __gpu2cpu_fiber_start, which calls a saved register with `from`
// and another.
extern "C" __attribute__((visibility("hidden"))) gpu2cpu::Fiber* __gpu2cpu_switch(void** store, void* load,
                                                                                  gpu2cpu::Fiber* from);
extern "C" __attribute__((visibility("hidden"))) void __gpu2cpu_fiber_start();

// clang-format off
#define FUNCTION(name) ".p2align 4\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name ":\n"
#define END(name) ".size " #name ", . - " #name "\n"

#if defined(__x86_64__)
struct SavedRegisters {
  void *r15, *r14, *r13, *r12, *function, *argument, *return_address;  // function is rbx, argument rbp
};
asm(".pushsection .text\n"
    FUNCTION(__gpu2cpu_switch) R"(
      push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
      mov %rsp, (%rdi)
      mov %rsi, %rsp
      pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
      mov %rdx, %rax
      ret
    )" END(__gpu2cpu_switch)
    FUNCTION(__gpu2cpu_fiber_start) R"(
      .cfi_startproc
      .cfi_undefined rip
      mov %rax, %rdi
      mov %rbp, %rsi
      xor %ebp, %ebp
      call *%rbx
      ud2
      .cfi_endproc
    )" END(__gpu2cpu_fiber_start)
    ".popsection");
#elif defined(__aarch64__)
struct SavedRegisters {
  void *function, *argument, *x21_to_x28[8], *frame, *return_address, *d8_to_d15[8];
};
asm(".pushsection .text\n"
    FUNCTION(__gpu2cpu_switch) R"(
      sub sp, sp, #160
      stp x19, x20, [sp, #0];   stp x21, x22, [sp, #16];  stp x23, x24, [sp, #32]
      stp x25, x26, [sp, #48];  stp x27, x28, [sp, #64];  stp x29, x30, [sp, #80]
      stp d8, d9, [sp, #96];    stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
      mov x3, sp
      str x3, [x0]
      mov sp, x1
      ldp x19, x20, [sp, #0];   ldp x21, x22, [sp, #16];  ldp x23, x24, [sp, #32]
      ldp x25, x26, [sp, #48];  ldp x27, x28, [sp, #64];  ldp x29, x30, [sp, #80]
      ldp d8, d9, [sp, #96];    ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
      add sp, sp, #160
      mov x0, x2
      ret
    )" END(__gpu2cpu_switch)
    FUNCTION(__gpu2cpu_fiber_start) R"(
      .cfi_startproc
      .cfi_undefined x30
      mov x1, x20
      mov x29, #0
      blr x19
      brk #0
      .cfi_endproc
    )" END(__gpu2cpu_fiber_start)
    ".popsection");
#else
#error "gpu2cpu's runtime supports x86-64 and AArch64"
#endif
// clang-format on

namespace gpu2cpu {
namespace {

constexpr size_t kGuardBytes = 64 * KiB;

// A guard costs two of the 65,530 mappings that Linux allows a process, so stacks past this many go without.
constexpr int kMaxGuards = 16 * 1024;
std::atomic<int> guards;

// Frames that are dropped or moved would leave AddressSanitizer's marks behind.
void unpoison([[maybe_unused]] const char* start, [[maybe_unused]] size_t size) {
#ifdef ADDRESS_SANITIZER
  __asan_unpoison_memory_region(start, size);
#endif
}

}  // namespace

Fiber* Fiber::create(size_t stack_bytes) {
  // Stack tops are staggered, or the threads of a block would all compete for the same few cache sets.
  static std::atomic<unsigned> created;
  constexpr size_t kStaggerRange = 16 * KiB;
  size_t stagger = created++ * 5 * kCacheLine % kStaggerRange;

  size_t size = round_up(stack_bytes + kStaggerRange, kGuardBytes);
  void* mapping = mmap(nullptr, kGuardBytes + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  madvise(mapping, kGuardBytes + size, MADV_NOHUGEPAGE);

  Fiber* fiber = new Fiber;
  char* bottom = static_cast<char*>(mapping) + kGuardBytes;
  fiber->bottom_ = bottom;
  fiber->size_ = size;
  fiber->top_ = bottom + size - stagger;
  fiber->guarded_ = guards < kMaxGuards && mprotect(mapping, kGuardBytes, PROT_NONE) == 0;
  guards += fiber->guarded_;
#ifdef THREAD_SANITIZER
  fiber->sanitizer_state_ = __tsan_create_fiber(0);
#endif
  return fiber;
}

Fiber::~Fiber() {
  if (!top_) return;
#ifdef THREAD_SANITIZER
  __tsan_destroy_fiber(sanitizer_state_);
#endif
  unpoison(bottom_, size_);
  munmap(const_cast<char*>(bottom_) - kGuardBytes, kGuardBytes + size_);
  guards -= guarded_;
}

bool Fiber::overflowed_at(const void* address) const {
  return address < bottom_ && address >= bottom_ - kGuardBytes;
}

void Fiber::restart(Entry entry, void* argument) {
#ifdef ADDRESS_SANITIZER
  size_t used = std::min(size_, 64 * KiB);
  unpoison(bottom_ + size_ - used, used);
  sanitizer_state_ = nullptr;
#endif
  entry_ = entry;
  argument_ = argument;
  SavedRegisters* registers = reinterpret_cast<SavedRegisters*>(top_) - 1;
  registers->function = reinterpret_cast<void*>(&Fiber::main);
  registers->argument = this;
  registers->return_address = reinterpret_cast<void*>(&__gpu2cpu_fiber_start);
  saved_stack_pointer_ = registers;
}

void Fiber::save(Image& image) const {
  char* lowest = static_cast<char*>(saved_stack_pointer_);
  unpoison(lowest, top_ - lowest);
  image.frames.assign(lowest, top_);
  image.sanitizer_state = sanitizer_state_;
}

void Fiber::restore(const Image& image) {
  char* lowest = top_ - image.frames.size();
  saved_stack_pointer_ = memcpy(lowest, image.frames.data(), image.frames.size());
  sanitizer_state_ = image.sanitizer_state;
}

UNTRACED inline void Fiber::announce_departure([[maybe_unused]] Fiber& next,
                                               [[maybe_unused]] bool returning) {
#if defined(THREAD_SANITIZER)
  if (!top_) sanitizer_state_ = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(next.sanitizer_state_, 0);
#elif defined(ADDRESS_SANITIZER)
  __sanitizer_start_switch_fiber(returning ? &sanitizer_state_ : nullptr, next.bottom_, next.size_);
#endif
}

inline void Fiber::announce_arrival([[maybe_unused]] Fiber& previous) {
#ifdef ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(sanitizer_state_, reinterpret_cast<const void**>(&previous.bottom_),
                                  &previous.size_);
#endif
}

UNTRACED void Fiber::switch_to(Fiber& next) {
  announce_departure(next, true);
  announce_arrival(*__gpu2cpu_switch(&saved_stack_pointer_, next.saved_stack_pointer_, this));
}

UNTRACED void Fiber::exit_to(Fiber& next) {
  announce_departure(next, false);
  __gpu2cpu_switch(&saved_stack_pointer_, next.saved_stack_pointer_, this);
  __builtin_unreachable();
}

UNTRACED void Fiber::main(Fiber* previous, Fiber* self) {
  self->announce_arrival(*previous);
  self->exit_to(self->entry_(self->argument_));
}

}  // namespace gpu2cpu
