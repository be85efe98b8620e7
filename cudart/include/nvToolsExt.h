// The old path of the NVTX header.
#include "nvtx3/nvToolsExt.h"
