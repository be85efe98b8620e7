#include "copies.h"

#include <string.h>

#include "allocations.h"
#include "arrays.h"
#include "modules.h"
#include "pool.h"
#include "streams.h"
#include "watcher.h"

namespace gpu2cpu {

static char synchronous_marker;
const cudaStream_t kSynchronous = reinterpret_cast<cudaStream_t>(&synchronous_marker);

namespace {

constexpr size_t kPieceBytes = 64 * KiB, kParallelBytes = MiB;

bool is_empty(cudaExtent bytes) { return !bytes.width || !bytes.height || !bytes.depth; }

// The distance from a box's first byte to its end, or SIZE_MAX if that overflows.
size_t reach(const Box& box, cudaExtent bytes) {
  using Wide = unsigned __int128;
  Wide slices = min<Wide>(Wide{box.slice_pitch} * (bytes.depth - 1), SIZE_MAX);
  return min<Wide>(slices + Wide{box.pitch} * (bytes.height - 1) + bytes.width, SIZE_MAX);
}

cudaError_t check_box(const Box& box, cudaExtent bytes) {
  if (bytes.width > box.pitch && (bytes.height > 1 || bytes.depth > 1)) return cudaErrorInvalidPitchValue;
  size_t size = reach(box, bytes);
  if (watcher) watcher->will_transfer(box.start, size);
  return size <= PTRDIFF_MAX && is_valid_range(box.start, size) ? cudaSuccess : cudaErrorInvalidValue;
}

bool fits(size_t start, size_t count, size_t limit) { return start <= limit && count <= limit - start; }

// Finds one side of a copy. Positions count an array's elements, and a pointer's bytes.
cudaError_t locate(const cudaArray* array, cudaPitchedPtr memory, cudaPos at, cudaExtent bytes, Box& box) {
  if (!array == !memory.ptr) return cudaErrorInvalidValue;
  if (array) {
    memory = {array->data, array->pitch(), 0, array->rows()};
    at.x *= array->element_bytes;
    if (!fits(at.x, bytes.width, memory.pitch) || !fits(at.y, bytes.height, array->rows()) ||
        !fits(at.z, bytes.depth, array->slices()))
      return cudaErrorInvalidValue;
  }
  if (bytes.depth > 1 && !fits(at.y, bytes.height, memory.ysize)) return cudaErrorInvalidValue;
  size_t slice_pitch = memory.pitch * memory.ysize;
  box = {static_cast<char*>(memory.ptr) + at.z * slice_pitch + at.y * memory.pitch + at.x, memory.pitch,
         slice_pitch};
  return check_box(box, bytes);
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
      size_t count = min<size_t>(span.size(), pieces - piece), x = piece * kPieceBytes;
      visit(x, row % bytes.height, row / bytes.height, min(count * kPieceBytes, bytes.width - x));
      span.first += count;
    }
  };
  auto work = [](void* argument, Share& share) {
    for (Span span; share.take(span);) (*static_cast<decltype(visit_span)*>(argument))(span);
  };
  Job job{{0, rows * pieces}, divide_up(kPieceBytes, bytes.width), work, &visit_span};
  Effort unused;
  if (!may_split || rows * bytes.width < kParallelBytes || !run_on_pool(job, unused)) visit_span(job.items);
}

char* address(const Box& box, size_t x, size_t y, size_t z) {
  return box.start + z * box.slice_pitch + y * box.pitch + x;
}

bool is_pageable(const void* pointer) {
  Allocation unused;
  return !find_allocation(pointer, unused);
}

cudaError_t fill(cudaPitchedPtr memory, int value, cudaExtent bytes, cudaStream_t stream) {
  cudaMemsetParams params{memory.ptr, memory.pitch, static_cast<unsigned char>(value),
                          1,          bytes.width,  bytes.height};
  FillTask task;
  TRY(task.set(&params, bytes.depth, memory.pitch * memory.ysize));
  // Only device memory is filled behind the caller's back.
  Allocation allocation;
  bool wait = stream == kSynchronous &&
              !(find_allocation(memory.ptr, allocation) && allocation.type == cudaMemoryTypeDevice);
  TRY(submit(stream == kSynchronous ? nullptr : stream, task));
  return wait ? cudaStreamSynchronize(nullptr) : cudaSuccess;
}

cudaError_t symbol_range(const void* symbol, size_t offset, size_t count, char*& start) {
  Variable variable;
  if (!find_variable(symbol, variable)) return cudaErrorInvalidSymbol;
  if (!fits(offset, count, variable.size)) {
    if (watcher) watcher->will_transfer(variable.address, offset + count);
    return cudaErrorInvalidValue;
  }
  start = variable.address + offset;
  return cudaSuccess;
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

void CopyTask::run() {
  if (is_empty(bytes_)) return;
  bool apart =
      to_.start + reach(to_, bytes_) <= from_.start || from_.start + reach(from_, bytes_) <= to_.start;
  for_each_run(bytes_, apart, [&](size_t x, size_t y, size_t z, size_t count) {
    memmove(address(to_, x, y, z), address(from_, x, y, z), count);
    if (watcher) watcher->transferred(address(to_, x, y, z), address(from_, x, y, z), count);
  });
}

// A program may reuse pageable memory as soon as an asynchronous copy returns.
bool CopyTask::holds_caller() const {
  return synchronous_ || is_pageable(to_.start) || is_pageable(from_.start);
}

cudaError_t FillTask::set(const cudaMemsetParams* params, size_t depth, size_t slice_pitch) {
  if (!params || (params->elementSize != 1 && params->elementSize != 2 && params->elementSize != 4))
    return cudaErrorInvalidValue;
  params_ = *params;
  to_ = {static_cast<char*>(params->dst), params->pitch, slice_pitch};
  bytes_ = {params->width * params->elementSize, params->height, depth};
  return is_empty(bytes_) || !check_box(to_, bytes_) ? cudaSuccess : cudaErrorInvalidValue;
}

void FillTask::run() {
  if (is_empty(bytes_)) return;
  for_each_run(bytes_, true, [&](size_t x, size_t y, size_t z, size_t count) {
    char* run = address(to_, x, y, z);
    if (watcher) watcher->transferred(run, nullptr, count);
    if (params_.elementSize == 1 || params_.value == 0) {
      memset(run, params_.value, count);
      return;
    }
    memcpy(run, &params_.value, params_.elementSize);
    for (size_t done = params_.elementSize; done < count; done *= 2)
      memcpy(run + done, run, min(done, count - done));
  });
}

cudaMemcpy3DParms rows_copy(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                            size_t height, cudaMemcpyKind kind) {
  cudaMemcpy3DParms params{};
  params.dstPtr = {dst, dst_pitch, width, height};
  params.srcPtr = {const_cast<void*>(src), src_pitch, width, height};
  params.extent = {width, height, 1};
  params.kind = kind;
  return params;
}

cudaError_t copy(const cudaMemcpy3DParms& params, cudaStream_t stream) {
  CopyTask task;
  TRY(task.set(&params));
  if (stream != kSynchronous) return submit(stream, task);
  task.make_synchronous();
  TRY(submit(nullptr, task));
  return note(sticky_error);
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(linear_copy(dst, src, count, kind), stream);
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(dst, src, count, kind, kSynchronous);
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dst_device, const void* src, int src_device, size_t count,
                                cudaStream_t stream) {
  REQUIRE(dst_device == 0 && src_device == 0, cudaErrorInvalidDevice);
  return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void* dst, int dst_device, const void* src, int src_device, size_t count) {
  return cudaMemcpyPeerAsync(dst, dst_device, src, src_device, count, kSynchronous);
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(rows_copy(dst, dst_pitch, src, src_pitch, width, height, kind), stream);
}

cudaError_t cudaMemcpy2D(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return cudaMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind, kSynchronous);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* params, cudaStream_t stream) {
  REQUIRE(params, cudaErrorInvalidValue);
  return copy(*params, stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* params) { return cudaMemcpy3DAsync(params, kSynchronous); }

cudaError_t cudaMemset3DAsync(cudaPitchedPtr dst, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(dst, value, extent, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr dst, int value, cudaExtent extent) {
  return fill(dst, value, extent, kSynchronous);
}

cudaError_t cudaMemset2DAsync(void* dst, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill({dst, pitch, width, height}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset2D(void* dst, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(dst, pitch, value, width, height, kSynchronous);
}

cudaError_t cudaMemsetAsync(void* dst, int value, size_t count, cudaStream_t stream) {
  return cudaMemset2DAsync(dst, count, value, count, 1, stream);
}

cudaError_t cudaMemset(void* dst, int value, size_t count) {
  return cudaMemsetAsync(dst, value, count, kSynchronous);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  Variable variable;
  REQUIRE(pointer, cudaErrorInvalidValue);
  REQUIRE(find_variable(symbol, variable), cudaErrorInvalidSymbol);
  *pointer = variable.address;
  return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  Variable variable;
  REQUIRE(size, cudaErrorInvalidValue);
  REQUIRE(find_variable(symbol, variable), cudaErrorInvalidSymbol);
  *size = variable.size;
  return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  char* dst;
  TRY(symbol_range(symbol, offset, count, dst));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(dst, src, count, kind, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset,
                               cudaMemcpyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, src, count, offset, kind, kSynchronous);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  char* src;
  TRY(symbol_range(symbol, offset, count, src));
  REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
  return cudaMemcpyAsync(dst, src, count, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset,
                                 cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(dst, symbol, count, offset, kind, kSynchronous);
}
