// nvcc's questions about lambdas. Clang's types do not tell a lambda's specifiers, and host code may ask for
// the return type of any. So every lambda passes for a __host__ __device__ one.
#pragma once

namespace __gpu2cpu {

constexpr bool starts_with(const char* text, const char* start) {
  return !*start || (*text == *start && starts_with(text + 1, start + 1));
}
constexpr const char* after(char mark, const char* text) {
  return *text == mark ? text + 1 : after(mark, text + 1);
}

// Only its name tells a closure from another class. The signature ends in [Type = (lambda at ...)].
template <class Type>
constexpr bool is_closure() {
  return starts_with(after('=', __PRETTY_FUNCTION__), " (lambda") ||
         starts_with(after('=', __PRETTY_FUNCTION__), " const (lambda");
}

}  // namespace __gpu2cpu

#define __nv_is_extended_host_device_lambda_closure_type(...) (::__gpu2cpu::is_closure<__VA_ARGS__>())
#define __nv_is_extended_device_lambda_closure_type(...) (false)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) (false)
