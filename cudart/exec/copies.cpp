#include "exec/copies.h"

#include <string.h>

#include "core/arrays.h"
#include "core/device.h"
#include "core/observer.h"
#include "exec/pool.h"

namespace gpu2cpu {

namespace {

constexpr size_t kPieceBytes = 64 * KiB, kParallelBytes = MiB;

bool is_empty(cudaExtent bytes) { return !bytes.width || !bytes.height || !bytes.depth; }

// The distance from one side's first byte to its end, or SIZE_MAX if that overflows.
size_t span_bytes(const PitchedMemory& side, cudaExtent bytes) {
  using Wide = unsigned __int128;
  Wide slices = std::min<Wide>(Wide{side.slice_pitch} * (bytes.depth - 1), SIZE_MAX);
  return std::min<Wide>(slices + Wide{side.pitch} * (bytes.height - 1) + bytes.width, SIZE_MAX);
}

cudaError_t check_range(const PitchedMemory& side, cudaExtent bytes) {
  if (bytes.width > side.pitch && (bytes.height > 1 || bytes.depth > 1)) return cudaErrorInvalidPitchValue;
  size_t size = span_bytes(side, bytes);
  if (observer()) observer()->will_transfer(side.start, size);
  return size <= PTRDIFF_MAX && is_valid_range(side.start, size) ? cudaSuccess : cudaErrorInvalidValue;
}

// Finds one side of a copy. Positions count an array's elements, and a pointer's bytes.
cudaError_t locate(const cudaArray* array, cudaPitchedPtr memory, cudaPos at, cudaExtent bytes,
                   PitchedMemory& side) {
  if (!array == !memory.ptr) return cudaErrorInvalidValue;
  if (array) {
    memory = {array->data, array->pitch(), 0, array->rows()};
    at.x *= array->element_bytes;
    if (!fits(at.x, bytes.width, memory.pitch) || !fits(at.y, bytes.height, array->rows()) ||
        !fits(at.z, bytes.depth, array->slices()))
      return cudaErrorInvalidValue;
  }
  if (bytes.height > 1 || bytes.depth > 1) {
    if (memory.pitch > kMaxPitch || bytes.width > memory.pitch) return cudaErrorInvalidPitchValue;
    if (!fits(at.x, bytes.width, memory.pitch)) return cudaErrorInvalidValue;
  }
  if (bytes.depth > 1 && !fits(at.y, bytes.height, memory.ysize)) return cudaErrorInvalidValue;
  size_t slice_pitch = memory.pitch * memory.ysize;
  side = {static_cast<char*>(memory.ptr) + at.z * slice_pitch + at.y * memory.pitch + at.x, memory.pitch,
          slice_pitch};
  return check_range(side, bytes);
}

// Calls visit(x, y, z, count) for runs of bytes that cover the extent, on the pool if there are many.
template <class Visit>
void for_each_run(cudaExtent bytes, bool may_split, Visit visit) {
  size_t rows = bytes.height * bytes.depth;
  size_t pieces = divide_up(bytes.width, kPieceBytes);
  // Runs are as long as the chunk allows, so that the C library can choose streaming stores.
  auto visit_span = [&](Span span) {
    while (span.size()) {
      size_t row = span.first / pieces, piece = span.first % pieces;
      size_t count = std::min<size_t>(span.size(), pieces - piece), x = piece * kPieceBytes;
      visit(x, row % bytes.height, row / bytes.height, std::min(count * kPieceBytes, bytes.width - x));
      span.first += count;
    }
  };
  auto work = [](void* argument, WorkShare& share) {
    for (Span span; share.take(span);) (*static_cast<decltype(visit_span)*>(argument))(span);
  };
  Job job{{0, rows * pieces}, work, &visit_span, Handout::kChunks, divide_up(kPieceBytes, bytes.width)};
  WorkStats unused;
  if (!may_split || rows * bytes.width < kParallelBytes || !run_on_pool(job, unused)) visit_span(job.items);
}

char* address(const PitchedMemory& side, size_t x, size_t y, size_t z) {
  return side.start + z * side.slice_pitch + y * side.pitch + x;
}

bool is_pageable(const void* pointer) {
  Allocation unused;
  return !find_allocation(pointer, unused);
}

cudaMemoryType type_of(const void* pointer) {
  Allocation allocation;
  return find_allocation(pointer, allocation) ? allocation.type : cudaMemoryTypeHost;
}

int owner_of(const void* pointer) {
  Allocation allocation;
  return find_allocation(pointer, allocation) && allocation.type == cudaMemoryTypeDevice ? allocation.device
                                                                                         : -1;
}

// Memory that CUDA does not know may have been a device's until it was freed.
bool has_same_owner(const PitchedMemory& side, const PitchedMemory& old) {
  return is_pageable(old.start) || owner_of(side.start) == owner_of(old.start);
}

}  // namespace

cudaError_t CopyTask::set(const cudaMemcpy3DParms* params) {
  if (!params) return cudaErrorInvalidValue;
  if (unsigned(params->kind) > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  const cudaArray *to = params->dstArray, *from = params->srcArray;
  if ((to && !arrays.has(to)) || (from && !arrays.has(from))) return cudaErrorInvalidResourceHandle;
  if (to && from && to->element_bytes != from->element_bytes) return cudaErrorInvalidValue;
  params_ = *params;
  bytes_ = params->extent;
  bytes_.width *= to ? to->element_bytes : from ? from->element_bytes : 1;
  to_ = from_ = {};
  if (is_empty(bytes_)) return cudaSuccess;
  if (cudaError_t error = locate(to, params->dstPtr, params->dstPos, bytes_, to_)) return error;
  return locate(from, params->srcPtr, params->srcPos, bytes_, from_);
}

bool CopyTask::is_within(cudaMemoryType type) const {
  return type_of(to_.start) == type && type_of(from_.start) == type;
}

std::pair<int, int> CopyTask::devices() const { return {owner_of(to_.start), owner_of(from_.start)}; }

bool CopyTask::can_replace(const Task& task) const {
  auto& old = static_cast<const CopyTask&>(task);
  return !params_.dstArray == !old.params_.dstArray && !params_.srcArray == !old.params_.srcArray &&
         has_same_owner(to_, old.to_) && has_same_owner(from_, old.from_);
}

void CopyTask::run() {
  if (is_empty(bytes_)) return;
  bool apart = to_.start + span_bytes(to_, bytes_) <= from_.start ||
               from_.start + span_bytes(from_, bytes_) <= to_.start;
  for_each_run(bytes_, apart, [&](size_t x, size_t y, size_t z, size_t count) {
    memmove(address(to_, x, y, z), address(from_, x, y, z), count);
    if (observer()) observer()->transferred(address(to_, x, y, z), address(from_, x, y, z), count);
  });
}

// A program may reuse pageable memory as soon as an asynchronous copy returns, and a copy within the host is
// never asynchronous.
bool CopyTask::blocks_caller() const {
  return synchronous_ || is_pageable(to_.start) || is_pageable(from_.start) || is_within(cudaMemoryTypeHost);
}

cudaError_t FillTask::set(const cudaMemsetParams* params, size_t depth, size_t slice_pitch) {
  if (!params || (params->elementSize != 1 && params->elementSize != 2 && params->elementSize != 4))
    return cudaErrorInvalidValue;
  bool has_rows = params->height > 1;
  if ((reinterpret_cast<uintptr_t>(params->dst) | (has_rows ? params->pitch : 0)) % params->elementSize ||
      params->width > SIZE_MAX / params->elementSize)
    return cudaErrorInvalidValue;
  params_ = *params;
  to_ = {static_cast<char*>(params->dst), params->pitch, slice_pitch};
  bytes_ = {params->width * params->elementSize, params->height, depth};
  return is_empty(bytes_) || !check_range(to_, bytes_) ? cudaSuccess : cudaErrorInvalidValue;
}

// Only a single row may change its shape.
bool FillTask::can_replace(const Task& task) const {
  auto& old = static_cast<const FillTask&>(task);
  bool same_shape = bytes_.height == old.bytes_.height &&
                    (bytes_.height == 1 || (bytes_.width == old.bytes_.width && to_.pitch == old.to_.pitch &&
                                            params_.elementSize == old.params_.elementSize));
  return same_shape && !is_empty(bytes_) && has_same_owner(to_, old.to_);
}

void FillTask::run() {
  if (is_empty(bytes_)) return;
  for_each_run(bytes_, true, [&](size_t x, size_t y, size_t z, size_t count) {
    char* run = address(to_, x, y, z);
    if (observer()) observer()->transferred(run, nullptr, count);
    if (params_.elementSize == 1 || params_.value == 0) {
      memset(run, params_.value, count);
      return;
    }
    memcpy(run, &params_.value, params_.elementSize);
    for (size_t done = params_.elementSize; done < count; done *= 2)
      memcpy(run + done, run, std::min(done, count - done));
  });
}

}  // namespace gpu2cpu
