#include "core/ranks.h"

#include <string.h>
#include <unistd.h>

#include "core/affinity.h"
#include "core/records.h"
#include "core/support.h"

namespace gpu2cpu {
namespace {

// Open MPI's, that of MPICH and Intel MPI, and MVAPICH's.
constexpr const char* kRankCountVariables[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                               "MV2_COMM_WORLD_LOCAL_SIZE"};

unsigned number_in(const char* variable) {
  const char* text = getenv(variable);
  return text ? std::max(atoi(text), 0) : 0;
}

std::string process_file(pid_t process, const char* name) {
  return "/proc/" + std::to_string(process) + "/" + name;
}

bool started_with(pid_t process, const std::string& variable) {
  bool found = false;
  for_each_record(process_file(process, "environ"), 0,
                  [&](char* setting) { found |= strsep(&setting, "=") == variable; });
  return found;
}

pid_t parent_of(pid_t process) {
  pid_t parent = 0;
  for_each_record(process_file(process, "status"), '\n',
                  [&](char* line) { sscanf(line, "PPid: %d", &parent); });
  return parent;
}

// The launcher is the nearest ancestor that did not inherit the variable. Those between are wrappers, which
// are bound as the rank is.
unsigned launcher_cores(const char* variable) {
  pid_t process = getppid();
  while (process && started_with(process, variable)) process = parent_of(process);
  return process ? CoreSet::of(process).count() : 0;
}

// Slurm lists the tasks of each node in turn, with repeats as in "4(x3),2".
unsigned tasks_on_node(const char* list, unsigned node) {
  for (const char* item = list; item; item = strchr(item, ',')) {
    item += *item == ',';
    unsigned tasks = 0, nodes = 1;
    sscanf(item, "%u(x%u)", &tasks, &nodes);
    if (node < nodes) return tasks;
    node -= nodes;
  }
  return 0;
}

}  // namespace

unsigned LocalRanks::share_of(unsigned own) const {
  size_t sharers = divide_up(size_t{count} * own, std::max(cores, own));
  return std::max<size_t>(own / sharers, 1);
}

// MPI's launchers come first, because in a Slurm job their daemons are the tasks.
LocalRanks find_local_ranks() {
  for (const char* variable : kRankCountVariables)
    if (unsigned count = number_in(variable)) return {count, launcher_cores(variable)};
  if (unsigned count = tasks_on_node(getenv("SLURM_STEP_TASKS_PER_NODE"), number_in("SLURM_NODEID")))
    return {count, number_in("SLURM_CPUS_ON_NODE")};
  return {};
}

}  // namespace gpu2cpu
