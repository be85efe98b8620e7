#include "core/user_objects.h"

namespace gpu2cpu {

Handles<CUuserObject_st> user_objects;

void release_user_object(cudaUserObject_t object, uint64_t count) {
  std::lock_guard lock(table_mutex);
  if (object->references -= count) return;
  user_objects.remove(object);
  auto destroy = [](void* argument) -> void* {
    auto* object = static_cast<cudaUserObject_t>(argument);
    static std::mutex one_at_a_time;  // CUDA has one thread for all of them
    std::lock_guard lock(one_at_a_time);
    object->destroy(object->data);
    delete object;
    return nullptr;
  };
  if (!start_thread("gpu2cpu-object", destroy, object)) destroy(object);
}

UserObjects::~UserObjects() {
  while (!counts_.empty()) drop(counts_.begin()->first, counts_.begin()->second);
}

void UserObjects::add(const UserObjects& other) {
  for (auto [object, count] : other.counts_) add(object, count);
}

void UserObjects::add(cudaUserObject_t object, uint64_t count) {
  std::lock_guard lock(table_mutex);
  counts_[object] += count;
  object->references += count;
  object->held += count;
}

bool UserObjects::drop(cudaUserObject_t object, uint64_t count) {
  std::lock_guard lock(table_mutex);
  uint64_t* owned = lookup(counts_, object);
  if (!owned || *owned < count) return false;
  if (!(*owned -= count)) counts_.erase(object);
  object->held -= count;
  release_user_object(object, count);
  return true;
}

}  // namespace gpu2cpu
