// Device-side printf.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exec/block.h"

namespace gpu2cpu {
namespace {

// The promoted arguments of a call, each at its natural alignment.
class Arguments {
 public:
  explicit Arguments(const void* packed) : packed_(static_cast<const char*>(packed)) {}
  template <class T>
  T next() {
    T value{};
    offset_ = round_up(offset_, sizeof value);
    if (packed_) memcpy(&value, packed_ + offset_, sizeof value);
    offset_ += sizeof value;
    count_++;
    return value;
  }
  int count() const { return count_; }

 private:
  const char* packed_;
  size_t offset_ = 0;
  int count_ = 0;
};

// Reads a width or a precision.
int read_number(const char*& at, Arguments& arguments) {
  if (*at == '*') {
    at++;
    return arguments.next<int>();
  }
  int number = 0;
  for (; *at >= '0' && *at <= '9'; at++) number = std::min(number, 1 << 20) * 10 + (*at - '0');
  return number;
}

// Prints the conversion that starts at a percent sign, and returns its end.
const char* convert(FILE* out, const char* start, Arguments& arguments) {
  const char* at = start + 1;
  int flag_count = strspn(at, "-+ #0");
  at += flag_count;
  int width = read_number(at, arguments);
  int precision = *at == '.' ? read_number(++at, arguments) : -1;
  const char* size = at;
  int size_length = strspn(at, "hlLzjt");
  at += size_length;
  char kind = *at;

  auto print = [&](const char* new_size, auto value) {
    char format[32];
    snprintf(format, sizeof format, "%%%.*s*.*%s%c", std::min(flag_count, 16), start + 1, new_size, kind);
    fprintf(out, format, width, precision, value);
  };
  if (!kind) {
    fputs(start, out);
    return at;
  }
  if (strchr("diouxX", kind)) {
    if (size_length && *size != 'h')
      print("ll", arguments.next<long long>());
    else
      print(size_length == 0 ? "" : size_length == 1 ? "h" : "hh", arguments.next<int>());
  } else if (strchr("aAeEfFgG", kind)) {
    print("", arguments.next<double>());
  } else if (kind == 'c') {
    print("", arguments.next<int>());
  } else if (kind == 's' || kind == 'p') {
    print("", arguments.next<const char*>());
  } else if (kind == '%') {
    fputc('%', out);
  } else {
    fwrite(start, 1, at + 1 - start, out);
  }
  return at + 1;
}

}  // namespace
}  // namespace gpu2cpu

int __gpu2cpu_rt_vprintf(gpu2cpu_context* context, const char* format, const void* packed) {
  gpu2cpu::device_settings[context->device].rely_on(cudaLimitPrintfFifoSize);
  if (!format) return -1;
  // The text is gathered first, so that it stays in one piece and a bad pointer faults while stdout is not
  // locked.
  char* text;
  size_t size;
  FILE* out = open_memstream(&text, &size);
  if (!out) return -2;
  gpu2cpu::Arguments arguments(packed);
  while (*format) {
    size_t plain = strcspn(format, "%");
    fwrite(format, 1, plain, out);
    format += plain;
    if (*format) format = gpu2cpu::convert(out, format, arguments);
  }
  fclose(out);
  if (gpu2cpu::Caller* caller = gpu2cpu::Thread::of(context).grid->caller)
    caller->output.add(text, size);
  else
    fwrite(text, 1, size, stdout);
  free(text);
  return arguments.count();
}
