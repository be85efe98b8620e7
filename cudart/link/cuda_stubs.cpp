// The stubs of the CUDA API. A program that calls only C entries does not link them, and may use another
// CUDA.
#include "link/stubs.h"

#define ENTRY NO_STUB
#define CUDA_ENTRY STUB
asm(BEGIN_STUBS
#include "link/entries.def"
        END_STUBS);
