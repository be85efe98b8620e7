// Each device's copy of the variables of the loaded modules. The callers of these hold `table_mutex`.
#pragma once
#include "core/support.h"

namespace gpu2cpu {

// Writes the addresses that a copy's initial value holds. It needs no lock.
void relocate(const gpu2cpu_variable&, int device);

void load_variables(const gpu2cpu_module&);
void unload_variables(const gpu2cpu_module&);

// Until this is called there is one device, so that registering a module does not read the environment.
void place_variables_on(int device_count);

// Makes a variable of a loaded module known by its address in host code, and as an allocation. A managed one
// moves there. Returns false if that address already stands for another module's.
bool bind_variable(const void* host, const gpu2cpu_variable&);
void unbind_variable(const void* host);

struct Variable {
  char* address;
  size_t size;
};

// This one takes the lock itself.
bool find_variable(const void* symbol, int device, Variable&);

// Gives the device's copies their initial values again.
void reset_variables(const gpu2cpu_module&, int device);

}  // namespace gpu2cpu
