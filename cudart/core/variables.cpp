#include "core/variables.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/allocations.h"

namespace gpu2cpu {
namespace {

struct LoadedVariable {
  std::vector<char> initial;  // without the zeros at its end
  std::vector<void*> mappings;
};

Lazy<std::set<const gpu2cpu_module*>> modules_with_variables;
Lazy<std::map<const gpu2cpu_variable*, LoadedVariable>> loaded_variables;
Lazy<std::map<const void*, const gpu2cpu_variable*>> bound_variables;
int placed_devices = 1;

struct VariablesOf {
  const gpu2cpu_module& module;
  const gpu2cpu_variable* begin() const { return module.variables; }
  const gpu2cpu_variable* end() const { return module.variables + module.variable_count; }
};

// A managed variable has one copy, which counts as the first device's.
bool has_own_copy(const gpu2cpu_variable& variable, int device) {
  return device == 0 || !(variable.flags & GPU2CPU_VARIABLE_MANAGED);
}

size_t mapped_bytes(const gpu2cpu_variable& variable) {
  return variable.size + variable.align + GPU2CPU_MARGIN;
}

void* map_copy(const gpu2cpu_variable& variable) {
  void* start = mmap(nullptr, mapped_bytes(variable), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {  // as the loader would fail for static data
    print_error("cannot get %zu bytes of memory for a __device__ variable", size_t(variable.size));
    abort();
  }
  loaded_variables->at(&variable).mappings.push_back(start);
  return reinterpret_cast<void*>(round_up(reinterpret_cast<uintptr_t>(start), variable.align));
}

// Leaves the bytes that start as zeros alone.
void initialise(const gpu2cpu_variable& variable, int device) {
  const std::vector<char>& initial = loaded_variables->at(&variable).initial;
  std::copy(initial.begin(), initial.end(), static_cast<char*>(variable.cells[device]));
  relocate(variable, device);
}

void place(const gpu2cpu_module& module, int device) {
  for (const gpu2cpu_variable& variable : VariablesOf{module}) {
    bool in_module = device == 0 && !(variable.flags & GPU2CPU_VARIABLE_ALLOCATED);
    variable.cells[device] = in_module                        ? variable.storage
                             : has_own_copy(variable, device) ? map_copy(variable)
                                                              : variable.cells[0];
  }
  for (const gpu2cpu_variable& variable : VariablesOf{module})
    if (has_own_copy(variable, device)) initialise(variable, device);
}

void track(const gpu2cpu_variable& variable, int device) {
  if (!has_own_copy(variable, device)) return;
  cudaMemoryType type =
      variable.flags & GPU2CPU_VARIABLE_MANAGED ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
  track_foreign(variable.cells[device], variable.size, type, Origin::kVariable, 0, device);
}

// Does not touch pages that hold only zeros, since most of a large variable may never have been used.
void clear_used_pages(char* start, size_t size) {
  static const char zeros[4 * KiB] = {};
  for (size_t at = 0; at < size; at += sizeof zeros) {
    size_t count = std::min(sizeof zeros, size - at);
    if (memcmp(start + at, zeros, count) != 0) memset(start + at, 0, count);
  }
}

// Before CUDA 5 a variable could be named by a string. Programs that still do so seldom check for an error.
const gpu2cpu_variable* find_by_name(const char* name) {
  Dl_info image;
  if (!dladdr(name, &image)) return nullptr;  // not a literal, and perhaps not readable
  std::lock_guard lock(table_mutex);
  for (const auto& [host, variable] : *bound_variables)
    if (strcmp(variable->symbol, name) == 0) return variable;
  return nullptr;
}

const gpu2cpu_variable* find_by_address(const void* host) {
  std::lock_guard lock(table_mutex);
  auto* found = lookup(*bound_variables, host);
  return found ? *found : nullptr;
}

}  // namespace

void relocate(const gpu2cpu_variable& variable, int device) {
  for (uint64_t i = 0; i < variable.relocation_count; i++) {
    const gpu2cpu_relocation& relocation = variable.relocations[i];
    uintptr_t address = reinterpret_cast<uintptr_t>(relocation.cells[device]) + relocation.addend;
    memcpy(static_cast<char*>(variable.cells[device]) + relocation.offset, &address, sizeof address);
  }
}

void load_variables(const gpu2cpu_module& module) {
  modules_with_variables->insert(&module);
  for (const gpu2cpu_variable& variable : VariablesOf{module}) {
    auto* initial = static_cast<const char*>(variable.storage);
    (*loaded_variables)[&variable].initial.assign(initial, initial + variable.initial_bytes);
  }
  for (int device = 0; device < placed_devices; device++) place(module, device);
}

void unload_variables(const gpu2cpu_module& module) {
  if (!modules_with_variables->erase(&module)) return;
  for (const gpu2cpu_variable& variable : VariablesOf{module}) {
    for (void* start : loaded_variables->at(&variable).mappings) munmap(start, mapped_bytes(variable));
    loaded_variables->erase(&variable);
  }
}

void place_variables_on(int device_count) {
  for (; placed_devices < device_count; placed_devices++) {
    for (const gpu2cpu_module* module : *modules_with_variables) place(*module, placed_devices);
    for (const auto& [host, variable] : *bound_variables) track(*variable, placed_devices);
  }
}

bool bind_variable(const void* host, const gpu2cpu_variable& variable) {
  bool is_new = bound_variables->emplace(host, &variable).second;
  if (variable.flags & GPU2CPU_VARIABLE_MANAGED) {
    std::fill_n(variable.cells, kMaxDevices, const_cast<void*>(host));
    if (is_new) initialise(variable, 0);
  }
  for (int device = 0; is_new && device < placed_devices; device++) track(variable, device);
  return is_new;
}

void unbind_variable(const void* host) {
  const gpu2cpu_variable& variable = *bound_variables->extract(host).mapped();
  for (int device = 0; device < placed_devices; device++) release(variable.cells[device], Origin::kVariable);
}

bool find_variable(const void* symbol, int device, Variable& result) {
  const gpu2cpu_variable* variable = find_by_address(symbol);
  if (!variable) variable = find_by_name(static_cast<const char*>(symbol));
  if (variable) result = {static_cast<char*>(variable->cells[device]), variable->size};
  return variable;
}

void reset_variables(const gpu2cpu_module& module, int device) {
  for (const gpu2cpu_variable& variable : VariablesOf{module}) {
    if (!has_own_copy(variable, device)) continue;
    clear_used_pages(static_cast<char*>(variable.cells[device]), variable.size);
    initialise(variable, device);
  }
}

}  // namespace gpu2cpu
