// The ranks of an MPI or Slurm job that run on this machine, and share its cores.
#pragma once

namespace gpu2cpu {

struct LocalRanks {
  unsigned count = 1;  // this process included
  unsigned cores = 0;  // what they have between them, or 0 if that is unknown

  // The share of a rank that may run on `own` cores. Ranks that are bound are taken to be spread evenly.
  unsigned share_of(unsigned own) const;
};

// Goes by the variables that launchers set.
LocalRanks find_local_ranks();

}  // namespace gpu2cpu
