// How much of the machine a process takes.
#include "core/machine.h"

#include <sys/stat.h>

#include <string>

#include "core/affinity.h"
#include "core/cgroup.h"
#include "core/ranks.h"
#include "harness.h"

using namespace gpu2cpu;

static void write_file(const std::string& path, const char* text) {
  for (size_t slash = 0; (slash = path.find('/', slash + 1)) != path.npos;)
    mkdir(path.substr(0, slash).c_str(), 0700);
  FILE* file = fopen(path.c_str(), "w");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool has_limits(const char* root, size_t cores, size_t memory_bytes) {
  CgroupLimits limits = read_cgroup_limits(root);
  return limits.cores == cores && limits.memory_bytes == memory_bytes;
}

TEST(cgroups_version_2) {
  CHECK(has_limits("v2", SIZE_MAX, SIZE_MAX));
  write_file("v2/proc/self/cgroup", "0::/a/b\n");
  write_file("v2/proc/self/mountinfo",
             "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
             "30 22 0:26 / /c\\040g rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
  write_file("v2/c g/a/b/cpu.max", "max 100000\n");
  write_file("v2/c g/a/b/memory.max", "max\n");
  CHECK(has_limits("v2", SIZE_MAX, SIZE_MAX));
  write_file("v2/c g/a/cpu.max", "250000 100000\n");
  write_file("v2/c g/memory.max", "8000000000\n");
  CHECK(has_limits("v2", 3, 8'000'000'000));
  write_file("v2/c g/a/b/cpu.max", "400000 100000\n");
  write_file("v2/c g/a/b/memory.max", "5000\n");
  CHECK(has_limits("v2", 3, 5000));
  write_file("v2/proc/self/cgroup", "0::/\n");
  CHECK(has_limits("v2", SIZE_MAX, 8'000'000'000));
}

// As in a container, whose mounts start at its own group.
TEST(cgroups_version_1) {
  write_file("v1/proc/self/cgroup",
             "6:cpuset:/other\n5:memory:/docker/1f/job\n4:cpuacct,cpu:/docker/1f\n0::/\n");
  write_file("v1/proc/self/mountinfo",
             "31 22 0:27 /docker/1f /cg/cpu ro - cgroup cgroup rw,cpuacct,cpu\n"
             "32 22 0:28 /docker/1f /cg/memory ro - cgroup cgroup rw,memory\n"
             "33 22 0:28 /docker/1 /another ro - cgroup cgroup rw,memory\n");
  write_file("v1/another/memory.limit_in_bytes", "1\n");
  write_file("v1/cg/cpu/cpu.cfs_period_us", "100000\n");
  write_file("v1/cg/cpu/cpu.cfs_quota_us", "-1\n");
  write_file("v1/cg/memory/memory.limit_in_bytes", "9000\n");
  CHECK(has_limits("v1", SIZE_MAX, 9000));
  write_file("v1/cg/cpu/cpu.cfs_quota_us", "500000\n");
  write_file("v1/cg/memory/job/memory.limit_in_bytes", "7000\n");
  CHECK(has_limits("v1", 5, 7000));
}

TEST(ranks_share_cores) {
  auto share = [](unsigned ranks, unsigned cores, unsigned own) {
    return LocalRanks{ranks, cores}.share_of(own);
  };
  CHECK(share(1, 0, 64) == 64 && share(4, 64, 64) == 16 && share(4, 0, 64) == 16 && share(9, 2, 2) == 1);
  // Bound to a socket of two, to eight cores of their own, and to one.
  CHECK(share(2, 64, 32) == 32 && share(3, 64, 32) == 16 && share(4, 64, 32) == 16);
  CHECK(share(4, 64, 8) == 8 && share(2, 64, 1) == 1);
}

TEST(launcher_variables) {
  clearenv();
  setenv("SLURM_TASKS_PER_NODE", "8", 1);  // a batch script, which is no rank
  CHECK(find_local_ranks().count == 1);
  setenv("SLURM_STEP_TASKS_PER_NODE", "4(x3),2,7(x2)", 1);
  setenv("SLURM_CPUS_ON_NODE", "48", 1);
  for (auto [node, tasks] : {std::pair{"0", 4u}, {"2", 4u}, {"3", 2u}, {"5", 7u}}) {
    setenv("SLURM_NODEID", node, 1);
    CHECK(find_local_ranks().count == tasks && find_local_ranks().cores == 48);
  }
  setenv("MPI_LOCALNRANKS", "many", 1);
  CHECK(find_local_ranks().count == 7);
  setenv("MPI_LOCALNRANKS", "3", 1);
  CHECK(find_local_ranks().count == 3);
  setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "5000", 1);
  CHECK(find_local_ranks().count == 5000 && worker_count() == 1);
}

// A shell launches this test again, bound to one core and behind another shell.
TEST(forked_rank_finds_its_launcher) {
  if (const char* cores = getenv("LAUNCHER_CORES")) {
    CHECK(CoreSet::given().count() == 1 && find_local_ranks().cores == unsigned(atoi(cores)));
    return;
  }
  setenv("LAUNCHER_CORES", std::to_string(CoreSet::given().count()).c_str(), 1);
  setenv("CORE", std::to_string(sched_getcpu()).c_str(), 1);
  CHECK(system("MPI_LOCALNRANKS=2 taskset -c $CORE sh -c './cases forked_rank_finds_its_launcher; exit $?'; "
               "exit $?") == 0);
}
