// The counters of --coverage.
#pragma once

namespace gpu2cpu {

// Adds to the tracefiles what has been counted since the last call.
void write_coverage();

}  // namespace gpu2cpu
