// What the runtime asks of the dynamic loader.
#pragma once
#include <dlfcn.h>
#include <link.h>

namespace gpu2cpu {

// Keeps dlclose from unmapping the shared library, if any, that holds an address.
inline void stay_loaded(const void* address) {
  Dl_info info;
  link_map* object;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) && *object->l_name)
    dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace gpu2cpu
