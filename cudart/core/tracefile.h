// The file of coverage counts, which any number of processes add to.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace gpu2cpu {

// One module's part of a tracefile: the text of a recipe, and what to add at each of its places for a count.
struct TraceUnit {
  std::string_view text;
  std::vector<int64_t> counts;
};

// Adds counts to the file, and drops the units in it that were built from other versions of the same sources.
// It says on standard error if it cannot.
void add_to_tracefile(const std::string& path, const std::vector<TraceUnit>&);

}  // namespace gpu2cpu
