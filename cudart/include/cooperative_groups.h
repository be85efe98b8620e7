// Cooperative groups: the grid, blocks, tiles and coalesced groups, and the ways to partition them.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#if defined(__cplusplus) && defined(__CUDA__)
#include "cuda_runtime.h"
#include "gpu2cpu/groups.h"
#include "gpu2cpu/tiles.h"
#endif

#endif
