// Reading the kernel's text files.
#pragma once
#include <stdio.h>
#include <stdlib.h>

#include <string>

namespace gpu2cpu {

// Calls `visit` with each record of a file, less its delimiter. Returns false if the file cannot be opened.
template <class Visit>
bool for_each_record(const std::string& path, char delimiter, Visit visit) {
  FILE* file = fopen(path.c_str(), "re");
  if (!file) return false;
  char* record = nullptr;
  size_t capacity = 0;
  for (ssize_t length; (length = getdelim(&record, &capacity, delimiter, file)) > 0;) {
    if (record[length - 1] == delimiter) record[length - 1] = 0;
    visit(record);
  }
  free(record);
  fclose(file);
  return true;
}

}  // namespace gpu2cpu
