// Assembly for the functions that programs call. Each jumps through its slot in the table of link/table.cpp.
//
// A file lists its stubs as asm(BEGIN_STUBS ... END_STUBS), with STUB or NO_STUB for each row of entries.def.
// They are weak, so that a program may define a CUDA function itself.
#pragma once

// clang-format off
#ifdef __x86_64__
#define JUMP_THROUGH_SLOT "jmp *__gpu2cpu_table + .Lslot(%rip)\n"
#else
#define JUMP_THROUGH_SLOT \
  "adrp x16, __gpu2cpu_table + .Lslot\n ldr x16, [x16, #:lo12:__gpu2cpu_table + .Lslot]\n br x16\n"
#endif

#define BEGIN_STUBS ".pushsection .text\n .hidden __gpu2cpu_table\n .set .Lslot, 16\n"
#define NO_STUB(name) ".set .Lslot, .Lslot + 8\n"
#define STUB(name) \
  ".p2align 3\n .weak " #name "\n .type " #name ", %function\n" #name ":\n .cfi_startproc\n" \
  JUMP_THROUGH_SLOT ".cfi_endproc\n .size " #name ", . - " #name "\n" NO_STUB(name)
#define END_STUBS ".popsection"
// clang-format on
