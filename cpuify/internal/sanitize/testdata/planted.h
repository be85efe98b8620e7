// Each CASE is a program with a bug, and without it. `program NAME bug` and `program NAME fixed` run one.
// A comment "error: KIND" or "warning: KIND" marks each line of a case that the bug must be reported at, and the
// fixed twin must be silent. "race" marks the other access of a race, which a note must name.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <map>
#include <string>
#include <vector>

inline std::map<std::string, void (*)(bool)> cases;

#define CASE(name)                                                        \
  static void run_##name(bool bug);                                       \
  static const bool added_##name = cases.emplace(#name, run_##name).second; \
  static void run_##name(bool bug)

constexpr unsigned kFull = 0xffffffff;

// Device memory that holds 1, 2, 3 and so on.
template <class T = int>
T* counting(size_t n) {
  std::vector<T> values(n);
  for (size_t i = 0; i < n; i++) values[i] = T(i + 1);
  T* device;
  cudaMalloc(&device, n * sizeof(T));
  cudaMemcpy(device, values.data(), n * sizeof(T), cudaMemcpyHostToDevice);
  return device;
}

template <class T = int>
T* zeroed(size_t n) {
  T* device;
  cudaMalloc(&device, n * sizeof(T));
  cudaMemset(device, 0, n * sizeof(T));
  return device;
}

int main(int, char** argv) {
  cases.at(argv[1])(!strcmp(argv[2], "bug"));
  cudaDeviceSynchronize();
}
