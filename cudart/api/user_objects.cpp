// User objects.
#include "api/graph_nodes.h"

using namespace gpu2cpu;

namespace {

bool is_reference_count(unsigned count) { return count >= 1 && count <= INT_MAX; }

// Whether the program owns that many references, rather than its graphs.
bool owns_references(cudaUserObject_t object, unsigned count) {
  return count <= object->references - object->held;
}

}  // namespace

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy, unsigned count,
                                 unsigned flags) {
  USE_DEVICE();
  REQUIRE(object && destroy && is_reference_count(count) && flags == cudaUserObjectNoDestructorSync,
          cudaErrorInvalidValue);
  *object = user_objects.add(new CUuserObject_st{data, destroy, count});
  return cudaSuccess;
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  USE(user_objects, object);
  REQUIRE(is_reference_count(count), cudaErrorInvalidValue);
  object->references += count;
  return cudaSuccess;
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  USE(user_objects, object);
  REQUIRE(is_reference_count(count) && owns_references(object, count), cudaErrorInvalidValue);
  release_user_object(object, count);
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  USE(graphs, graph);
  bool moves = flags == cudaGraphUserObjectMove;
  REQUIRE(user_objects.has(object) && is_reference_count(count) &&
              (moves ? owns_references(object, count) : !flags),
          cudaErrorInvalidValue);
  graph->user_objects.add(object, count);
  if (moves) release_user_object(object, count);
  return cudaSuccess;
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  USE(graphs, graph);
  REQUIRE(is_reference_count(count) && graph->user_objects.drop(object, count), cudaErrorInvalidValue);
  return cudaSuccess;
}
