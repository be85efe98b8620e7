// Precedes the runtime's sources, so that they define and call NAME__impl. NAME itself is the stub.
#pragma once

#define GPU2CPU_PRAGMA(text) _Pragma(#text)
#define ENTRY(name) GPU2CPU_PRAGMA(redefine_extname name name##__impl)
#include "link/entries.def"
