// A unit has the same lines in every run of one build, so its counts are added where they stand. The Go
// package internal/coverage makes those lines, and reads the result.
#include "core/tracefile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "core/support.h"

namespace gpu2cpu {
namespace {

using Text = std::string_view;

constexpr Text kUnitMark = "TN:\n# gpu2cpu unit ", kSourceMark = "# source ";
constexpr char kCountMark = '\1';

bool has_prefix(Text text, Text prefix) { return text.substr(0, prefix.size()) == prefix; }

// Removes and returns the start of a text.
Text take_text(Text& text, size_t length) {
  Text taken = text.substr(0, length);
  text.remove_prefix(taken.size());
  return taken;
}

Text take_line(Text& text) { return take_text(text, std::min(text.find('\n'), text.size()) + 1); }

Text heading_of(Text unit) { return unit.substr(0, unit.find('\n', kUnitMark.size())); }

// Returns the version of each source of a unit, by its path.
std::map<Text, Text> versions_in(Text unit) {
  std::map<Text, Text> versions;
  take_text(unit, heading_of(unit).size() + 1);
  while (has_prefix(unit, kSourceMark)) {
    Text line = take_line(unit), version = take_text(line, line.find(' ', kSourceMark.size()));
    versions[line] = version;
  }
  return versions;
}

// Appends a unit with the counts of its earlier text, which may be empty, added in.
void append_unit(std::string& out, const TraceUnit& unit, Text earlier) {
  const int64_t* next = unit.counts.data();
  int64_t hits = 0;
  for (Text rest = unit.text; !rest.empty();) {
    Text line = take_line(rest), old = take_line(earlier);
    size_t mark = line.find(kCountMark);
    out += take_text(line, mark);
    if (mark == Text::npos) continue;
    size_t end = line.find_first_not_of("0123456789", 1);
    if (end == 1) {
      out += std::to_string(std::exchange(hits, 0));
    } else {
      int64_t count = std::max<int64_t>(*next++ + (mark < old.size() ? atoll(&old[mark]) : 0), 0);
      hits += count > 0;
      out += std::to_string(count);
    }
    out += line.substr(end);
  }
}

std::string add_units(Text file, const std::vector<TraceUnit>& units) {
  std::map<Text, Text> versions;
  for (const TraceUnit& unit : units) versions.merge(versions_in(unit.text));
  std::map<Text, std::string> kept;  // by heading
  while (!file.empty()) {
    Text unit = take_text(file, file.find(kUnitMark, 1));
    bool stale = false;
    for (auto [path, version] : versions_in(unit)) {
      const Text* ours = lookup(versions, path);
      stale |= ours && *ours != version;
    }
    if (!stale) kept[heading_of(unit)] = unit;
  }
  for (const TraceUnit& unit : units) {
    std::string& text = kept[heading_of(unit.text)];
    append_unit(text, unit, std::exchange(text, {}));
  }
  std::string all;
  for (const auto& [heading, text] : kept) all += text;
  return all;
}

class OpenFile {
 public:
  OpenFile(const char* path, int flags) : descriptor_(open(path, flags | O_CREAT | O_CLOEXEC, 0666)) {}
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() {
    int cause = errno;
    if (descriptor_ >= 0) flock(descriptor_, LOCK_UN), close(descriptor_);  // a child may share the lock
    errno = cause;
  }

  bool lock(struct stat& status) {
    if (descriptor_ < 0) return false;
    return TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)) == 0 && fstat(descriptor_, &status) == 0;
  }

  bool read_all(std::string& text) {
    for (size_t done = 0; done < text.size();) {
      ssize_t length = TEMP_FAILURE_RETRY(read(descriptor_, &text[done], text.size() - done));
      if (length <= 0) return false;
      done += length;
    }
    return true;
  }

  bool write_all(Text text) {
    while (descriptor_ >= 0 && !text.empty()) {
      ssize_t length = TEMP_FAILURE_RETRY(write(descriptor_, text.data(), text.size()));
      if (length < 0) return false;
      text.remove_prefix(length);
    }
    return descriptor_ >= 0;
  }

 private:
  int descriptor_;
};

// Whoever holds the lock on the file may put another in its place.
const char* replace_tracefile(const char* path, const std::vector<TraceUnit>& units) {
  for (;;) {
    OpenFile file(path, O_RDWR);
    struct stat locked, named;
    char resolved[PATH_MAX];
    if (!file.lock(locked)) return strerror(errno);
    if (stat(path, &named) != 0 || named.st_ino != locked.st_ino) continue;
    std::string text(locked.st_size, '\0');
    if (!realpath(path, resolved) || !file.read_all(text)) return strerror(errno);
    if (!text.empty() && !has_prefix(text, kUnitMark))
      return "it is not a tracefile of gpu2cpu's; remove it, or name another in GPU2CPU_COVERAGE";
    std::string temporary = resolved + (".gpu2cpu-" + std::to_string(getpid()));
    if (OpenFile(temporary.c_str(), O_WRONLY | O_EXCL).write_all(add_units(text, units)) &&
        rename(temporary.c_str(), resolved) == 0)
      return nullptr;
    const char* cause = strerror(errno);
    unlink(temporary.c_str());
    return cause;
  }
}

// A device, a pipe or an open descriptor has to stay what it is.
bool is_stream(const std::string& path) {
  struct stat status;
  return has_prefix(path, "/dev/std") || has_prefix(path, "/dev/fd/") || has_prefix(path, "/proc/") ||
         (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

}  // namespace

void add_to_tracefile(const std::string& path, const std::vector<TraceUnit>& units) {
  const char* failure = nullptr;
  if (!is_stream(path))
    failure = replace_tracefile(path.c_str(), units);
  else if (!OpenFile(path.c_str(), O_WRONLY | O_APPEND).write_all(add_units("", units)))
    failure = strerror(errno);
  if (failure) print_error("cannot write the coverage to %s: %s", path.c_str(), failure);
}

}  // namespace gpu2cpu
