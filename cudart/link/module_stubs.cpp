// The stubs that modules call.
#include "link/stubs.h"

#define ENTRY NO_STUB
#define MODULE_ENTRY STUB
asm(BEGIN_STUBS
#include "link/entries.def"
        END_STUBS);
