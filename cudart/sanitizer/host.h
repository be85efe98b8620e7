// Switching the sanitizer on.
#pragma once

namespace gpu2cpu::sanitize {

// Makes the sanitizer observe the device from now on. Memory that is allocated already counts as initialised.
void enable();

}  // namespace gpu2cpu::sanitize
