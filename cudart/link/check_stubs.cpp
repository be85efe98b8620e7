// What code that was built with --sanitize links: the stubs of the checks, and exits that heed the findings.
#include <stdlib.h>
#include <unistd.h>

#include "core/loader.h"
#include "link/stubs.h"
#include "sanitizer/abi.h"

#define ENTRY NO_STUB
#define CHECK_ENTRY STUB
asm(BEGIN_STUBS
#include "link/entries.def"
        END_STUBS);

// The sanitizer points to the places of this library's host calls until the process ends.
__attribute__((constructor)) static void keep_places() {
  gpu2cpu::stay_loaded(reinterpret_cast<void*>(keep_places));
}

// These two run no handlers, so the program gets ours in place of the C library's.
__attribute__((weak, visibility("default"))) void _exit(int status) {
  gpu2cpu::sanitize::__gpu2cpu_check_exit(status);
}
__attribute__((weak, visibility("default"))) void _Exit(int status) noexcept {
  gpu2cpu::sanitize::__gpu2cpu_check_exit(status);
}
