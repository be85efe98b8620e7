#include "sanitizer/memory.h"

#include <stdlib.h>
#include <string.h>

namespace gpu2cpu::sanitize {
namespace {

Lazy<std::map<const char*, Region>> table;

size_t cell_bytes(const Region& region) { return (region.size / kWordBytes + 2) * sizeof(Cell); }

void release_shadow(Region& region) {
  free(region.defined);
  free(region.cells);
  region.defined = nullptr;
  region.cells = nullptr;
  regions::generation++;
}

void drop(Region* region) {
  release_shadow(*region);
  table->erase(table->find(region->base));
}

// In the order of Space.
constexpr const char* kSpaceNames[] = {"__device__ variable",
                                       "constant",
                                       "__shared__ variable",
                                       "extern __shared__ array",
                                       "local variable",
                                       "parameter",
                                       "device allocation",
                                       "managed allocation",
                                       "pinned allocation",
                                       "block from malloc",
                                       "buffer"};

}  // namespace

void* allocate_shadow(size_t bytes) {
  if (void* memory = calloc(std::max<size_t>(bytes, 1), 1)) return memory;
  print_error("the sanitizer cannot get %zu bytes of memory", bytes);
  end_process(1);
}

Text Region::locate(const char* address) const {
  const char* noun = kSpaceNames[static_cast<int>(space)];
  if (*name) return Text("offset %td of %s '%s' (%zu bytes)", address - base, noun, name, size);
  return Text("offset %td of a %s (%zu bytes)", address - base, noun, size);
}

void Region::explain(const Report& report) const {
  if (ended) report.note(ended, Text("it was freed here"));
  if (made) report.note(made, Text("it was allocated here"));
}

Region& regions::add(const Region& region) {
  while (Region* overlapped = find(region.base)) drop(overlapped);
  for (Region* next; (next = lookup_above(*table, region.base)) && region.holds(next->base);) drop(next);
  return table->emplace(region.base, region).first->second;
}

void regions::add_variable(const Object& object, char* address) {
  Region* known = find(address);
  if (known && known->name == object.name) return;
  add({address, object.size, object.space, object.name});
}

Region* regions::find(const char* address) {
  Region* region = lookup_floor(*table, address);
  return region && (region->base == address || region->holds(address)) ? region : nullptr;
}

Region* regions::near(const char* address) {
  constexpr size_t kReach = 256;  // the least gap between allocations
  Region *below = lookup_floor(*table, address), *next = lookup_above(*table, address);
  size_t after = below ? address - below->base - below->size : SIZE_MAX;
  size_t before = next ? next->base - address : SIZE_MAX;
  return std::min(after, before) >= kReach ? nullptr : after <= before ? below : next;
}

void regions::end(Region& region, const Place* place) {
  release_shadow(region);
  region.live = false;
  region.ended = place;
}

void regions::drop_if_ended(const char* base) {
  if (Region* region = find(base); region && !region->live) drop(region);
}

void regions::give_cells(Region& region) {
  region.cells = static_cast<Cell*>(allocate_shadow(cell_bytes(region)));
}

void regions::forget_accesses() {
  for (auto& [base, region] : *table)
    if (region.cells) memset(region.cells, 0, cell_bytes(region));
}

void regions::assume_all_defined() {
  for (auto& [base, region] : *table) {
    free(region.defined);
    region.defined = nullptr;
  }
}

}  // namespace gpu2cpu::sanitize
