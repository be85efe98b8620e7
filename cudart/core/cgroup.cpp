#include "core/cgroup.h"

#include <string.h>

#include "core/records.h"
#include "core/support.h"

namespace gpu2cpu {
namespace {

bool list_has(const std::string& list, const std::string& item) {
  return ("," + list + ",").find("," + item + ",") != std::string::npos;
}

// Takes a field off a line of mountinfo, where a space or a backslash is written in octal, as "\040".
std::string take_field(char*& line) {
  std::string field;
  for (const char* at = strsep(&line, " "); at && *at; at++) {
    unsigned code;
    bool escaped = strnlen(at, 4) == 4 && sscanf(at, "\\%3o", &code) == 1;
    field += escaped ? char(code) : *at;
    if (escaped) at += 3;
  }
  return field;
}

// The process's group, with no slash at its end, in the hierarchy of a controller. Version 2's has the name
// "".
std::string own_group(const std::string& root, const char* controller) {
  std::string group;
  // Lines are "id:controllers:/group".
  for_each_record(root + "/proc/self/cgroup", '\n', [&](char* line) {
    strsep(&line, ":");
    const char* controllers = strsep(&line, ":");
    if (line && list_has(controllers, controller)) group = strcmp(line, "/") ? line : "";
  });
  return group;
}

// Visits the folder of that group, and those above it as far as they are mounted.
template <class Visit>
void for_each_group(const std::string& root, const char* controller, Visit visit) {
  const std::string group = own_group(root, controller) + "/";
  // Lines are "id parent device top mount-point ... - type source options".
  for_each_record(root + "/proc/self/mountinfo", '\n', [&](char* line) {
    const char* type = strstr(line, *controller ? " - cgroup " : " - cgroup2 ");
    if (!type || (*controller && !list_has(strrchr(type, ' ') + 1, controller))) return;
    for (int skipped = 0; skipped < 3; skipped++) take_field(line);
    // A container's mount often starts at its own group.
    std::string top = take_field(line), mount = root + take_field(line);
    if (top != "/") top += "/";
    if (group.compare(0, top.size(), top) != 0) return;
    for (size_t slash = top.size() - 1; slash != std::string::npos; slash = group.find('/', slash + 1))
      visit(mount + group.substr(top.size() - 1, slash + 2 - top.size()));
  });
}

// The first two numbers of a control file. One that is missing, or is "max", is 0.
std::pair<long, long> read_numbers(const std::string& path) {
  long first = 0, second = 0;
  for_each_record(path, '\n', [&](char* line) { sscanf(line, "%ld %ld", &first, &second); });
  return {first, second};
}

}  // namespace

CgroupLimits read_cgroup_limits(const char* root) {
  CgroupLimits limits;
  auto limit_cores = [&](long quota, long period) {
    if (quota > 0 && period > 0) limits.cores = std::min(limits.cores, divide_up(quota, period));
  };
  auto limit_memory = [&](long bytes) {
    if (bytes > 0) limits.memory_bytes = std::min<size_t>(limits.memory_bytes, bytes);
  };
  for_each_group(root, "", [&](const std::string& folder) {
    auto [quota, period] = read_numbers(folder + "cpu.max");
    limit_cores(quota, period);
    limit_memory(read_numbers(folder + "memory.max").first);
  });
  for_each_group(root, "cpu", [&](const std::string& folder) {
    limit_cores(read_numbers(folder + "cpu.cfs_quota_us").first,
                read_numbers(folder + "cpu.cfs_period_us").first);
  });
  for_each_group(root, "memory", [&](const std::string& folder) {
    limit_memory(read_numbers(folder + "memory.limit_in_bytes").first);
  });
  return limits;
}

}  // namespace gpu2cpu
