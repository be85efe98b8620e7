// Resources of the program that graphs keep alive, by counted references.
#pragma once
#include "core/errors.h"

struct CUuserObject_st {
  void* data;
  cudaHostFn_t destroy;
  uint64_t references;
  uint64_t held = 0;  // how many of those belong to a UserObjects
};

namespace gpu2cpu {

extern Handles<CUuserObject_st> user_objects;

// Drops references, and after the last one runs the destructor on a thread of its own.
void release_user_object(cudaUserObject_t, uint64_t count);

// The references that a graph, or a launch of one, owns.
class UserObjects {
 public:
  UserObjects() = default;
  UserObjects(const UserObjects& other) { add(other); }
  UserObjects& operator=(const UserObjects&) = delete;
  ~UserObjects();

  void add(const UserObjects&);
  void add(cudaUserObject_t, uint64_t count);
  // Returns false if it has fewer.
  bool drop(cudaUserObject_t, uint64_t count);

 private:
  std::map<cudaUserObject_t, uint64_t> counts_;
};

}  // namespace gpu2cpu
