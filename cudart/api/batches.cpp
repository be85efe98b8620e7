// Batches of copies. Every copy of a batch is checked before any is submitted.
#include "api/copies.h"
#include "core/arrays.h"

using namespace gpu2cpu;

namespace {

class Batch {
 public:
  explicit Batch(size_t* failed) : failed_(failed) {
    if (failed_) *failed_ = SIZE_MAX;
  }

  cudaError_t add(const cudaMemcpy3DParms& copy, cudaMemcpySrcAccessOrder order, unsigned flags) {
    CopyTask task;
    bool is_valid = order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny &&
                    flags <= cudaMemcpyFlagPreferOverlapWithCompute && copy.extent.width &&
                    copy.extent.height && copy.extent.depth && task.set(&copy) == cudaSuccess;
    if (!is_valid && failed_) *failed_ = tasks_.size();
    REQUIRE(is_valid, cudaErrorInvalidValue);
    task.hold_caller(order == cudaMemcpySrcAccessOrderDuringApiCall);
    tasks_.push_back(task);
    return cudaSuccess;
  }

  cudaError_t submit_to(CUstream_st& stream) {
    REQUIRE(!tasks_.empty() && stream.order.id != StreamOrder::kLegacy, cudaErrorInvalidValue);
    REQUIRE(!stream.capture.invalidate(), cudaErrorStreamCaptureUnsupported);
    for (CopyTask& task : tasks_) TRY(submit(stream, task));
    return cudaSuccess;
  }

 private:
  size_t* failed_;
  std::vector<CopyTask> tasks_;
};

cudaArray_t array_of(const cudaMemcpy3DOperand& side) {
  return side.type == cudaMemcpyOperandTypeArray ? side.op.array.array : nullptr;
}

// Leaves the side empty, and so invalid, if the operand is.
void describe_operand(const cudaMemcpy3DOperand& side, cudaExtent extent, size_t element, cudaArray_t& array,
                      cudaPos& position, cudaPitchedPtr& memory) {
  if ((array = array_of(side)))
    position = {side.op.array.offset.x, side.op.array.offset.y, side.op.array.offset.z};
  if (side.type != cudaMemcpyOperandTypePointer) return;
  size_t row = side.op.ptr.rowLength ? side.op.ptr.rowLength : extent.width;
  size_t rows = side.op.ptr.layerHeight ? side.op.ptr.layerHeight : extent.height;
  if (row >= extent.width && rows >= extent.height) memory = {side.op.ptr.ptr, row * element, row, rows};
}

}  // namespace

cudaError_t cudaMemcpyBatchAsync(void** dsts, void** srcs, size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attributes, size_t* starts, size_t attribute_count,
                                 size_t* failed, cudaStream_t handle) {
  Batch batch(failed);
  FIND_STREAM(handle);
  REQUIRE(dsts && srcs && sizes && attributes && starts && attribute_count && starts[0] == 0,
          cudaErrorInvalidValue);
  for (size_t run = 0; run < attribute_count; run++) {
    size_t end = run + 1 < attribute_count ? starts[run + 1] : count;
    REQUIRE(starts[run] < end && end <= count, cudaErrorInvalidValue);
    for (size_t i = starts[run]; i < end; i++)
      TRY(batch.add(linear_copy(dsts[i], srcs[i], sizes[i], cudaMemcpyDefault),
                    attributes[run].srcAccessOrder, attributes[run].flags));
  }
  return batch.submit_to(*stream);
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* operations, size_t* failed,
                                   unsigned long long flags, cudaStream_t handle) {
  Batch batch(failed);
  FIND_STREAM(handle);
  REQUIRE(operations && !flags, cudaErrorInvalidValue);
  for (const cudaMemcpy3DBatchOp* op = operations; op < operations + count; op++) {
    cudaArray_t array = array_of(op->src) ? array_of(op->src) : array_of(op->dst);
    size_t element = arrays.has(array) ? array->element_bytes : 1;
    cudaMemcpy3DParms copy = {};
    describe_operand(op->src, op->extent, element, copy.srcArray, copy.srcPos, copy.srcPtr);
    describe_operand(op->dst, op->extent, element, copy.dstArray, copy.dstPos, copy.dstPtr);
    copy.extent = op->extent;
    copy.kind = cudaMemcpyDefault;
    TRY(batch.add(copy, op->srcAccessOrder, op->flags));
  }
  return batch.submit_to(*stream);
}
