#include "sanitizer/report.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/errors.h"

namespace gpu2cpu::sanitize {

struct Finding {
  const Kind* kind;
  const Place *place, *other;
  uint64_t count;
  Finding* next;
};

namespace {

std::mutex mutex;
std::atomic<unsigned> waiting;

std::atomic<Finding*> findings;
// The process that has made an error. A child inherits the findings, but not the blame.
std::atomic<pid_t> failed_process;
thread_local Hearing* hearing;

bool same(const Place* a, const Place* b) {
  return a == b || (a && b && a->line == b->line && a->column == b->column && !strcmp(a->file, b->file));
}

Text name_place(const Place* place) {
  if (!place || !*place->file) return Text("gpu2cpu");
  return Text("%s:%u:%u", place->file, place->line, place->column);
}

// What `write` prints to the stream that it is given.
class Printed {
 public:
  template <class Write>
  explicit Printed(Write write) {
    FILE* stream = open_memstream(&chars, &size_);
    if (!stream) abort();  // or else an error could pass unseen
    write(stream);
    fclose(stream);
  }
  ~Printed() { free(chars); }
  Printed(const Printed&) = delete;
  char* chars = nullptr;

 private:
  size_t size_ = 0;
};

// The source line, and a caret under the column.
void quote(FILE* out, const Place* place) {
  if (!place || !*place->text) return;
  fprintf(out, "%5u | %s\n      | ", place->line, place->text);
  for (uint32_t i = 0; i + 1 < place->column && place->text[i]; i++)
    fputc(place->text[i] == '\t' ? '\t' : ' ', out);
  fputc('^', out);
}

void put_json_field(FILE* out, const char* key, const char* value) {
  fprintf(out, ",\"%s\":\"", key);
  for (; *value; value++) {
    unsigned char c = *value;
    fprintf(out, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
  }
  fputc('"', out);
}

// Prints a finding or a note for the user, and logs it as the line of JSON that internal/diag/findings.go
// reads.
void tell(const char* severity, const Kind& kind, const Place* place, const char* message) {
  Printed excerpt([&](FILE* out) { quote(out, place); });
  Printed record([&](FILE* out) {
    fprintf(out, "{\"severity\":\"%s\",\"kind\":\"%s\"", severity, kind.name);
    if (place && *place->file) {
      put_json_field(out, "file", place->file);
      fprintf(out, ",\"line\":%u,\"column\":%u", place->line, place->column);
    }
    put_json_field(out, "message", message);
    put_json_field(out, "excerpt", excerpt.chars);
    fputc('}', out);
  });
  if (hearing) {
    hearing->caller->findings.add(record.chars, strlen(record.chars));
    return hearing->caller->findings.add("\n", 1);
  }
  fprintf(stderr, "%s: %s: %s\n", name_place(place).chars, severity, message);
  if (*excerpt.chars) fprintf(stderr, "%s\n", excerpt.chars);
  log_failure(record.chars);
}

}  // namespace

void end_process(int status) {
  if (status == 0 && failed_process == getpid()) status = 1;
  for (;;) syscall(SYS_exit_group, status);
}

void summarise_findings() {
  if (!findings) return;
  fflush(nullptr);
  unsigned errors = 0, warnings = 0;
  for (const Finding* f = findings; f; f = f->next) {
    (f->kind->fails ? errors : warnings)++;
    if (f->count > 1)
      fprintf(stderr, "%s: note: %s, %zu times in all\n", name_place(f->place).chars, f->kind->name,
              f->count);
  }
  print_error("the sanitizer found %u error%s and %u warning%s", errors, errors == 1 ? "" : "s", warnings,
              warnings == 1 ? "" : "s");
  if (errors) end_process(1);
}

// A destructor of another library may still find something, and a handler that is registered now runs after
// all of those.
__attribute__((destructor(101))) static void summarise_last() {
  if (observer() && atexit(summarise_findings) != 0) summarise_findings();
}

void GlobalLock::lock() {
  waiting++;
  mutex.lock();
  waiting--;
}

void GlobalLock::unlock() { mutex.unlock(); }

bool GlobalLock::is_wanted() { return waiting; }

// The core's handler would take `table_mutex` too late. In the child it makes that mutex anew.
void GlobalLock::hold_across_fork() {
  pthread_atfork([] { table_mutex.lock(), lock(); }, [] { unlock(), table_mutex.unlock(); },
                 [] { waiting = 0, unlock(); });
}

void GlobalLock::yield() {
  if (!waiting) return;
  unlock();
  sched_yield();
  lock();
}

Text::Text(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(chars, sizeof chars, format, arguments);
  va_end(arguments);
}

Text name_index(const char* noun, uint64_t index, dim3 shape) {
  uint32_t sizes[3] = {shape.x, shape.y, shape.z}, at[3];
  split_index(index, sizes, at);
  return Text("%s (%u,%u,%u)", noun, at[0], at[1], at[2]);
}

Hearing::Hearing(Caller* listener) : caller(listener) {
  if (caller) hearing = this;
}

Hearing::~Hearing() {
  hearing = nullptr;
  while (Finding* first = findings) {
    findings = first->next;
    delete first;
  }
}

Report::Report(const Kind& kind, const Place* place, const Place* other) : kind_(kind), place_(place) {
  if (settings.bounds_only && !kind.is_bad_address) {
    is_new_ = false;
    return;
  }
  std::atomic<Finding*>& first = hearing ? hearing->findings : findings;
  Finding* last = nullptr;
  for (Finding* f = first; f; last = f, f = f->next) {
    if (f->kind != &kind) continue;
    if ((same(f->place, place) && same(f->other, other)) ||
        (same(f->place, other) && same(f->other, place))) {
      f->count++;
      is_new_ = false;
      return;
    }
  }
  if (kind.fails && !hearing) failed_process = getpid();
  auto* finding = new Finding{&kind, place, other, 1, nullptr};
  if (last)
    last->next = finding;
  else
    first = finding;
}

void Report::say(const Thread* thread, const Text& text) const {
  Printed message([&](FILE* out) {
    fprintf(out, "%s: %s", kind_.name, text.chars);
    if (!thread) return;
    const uint32_t *b = thread->context.block_idx, *t = thread->context.thread_idx;
    fprintf(out, ", in kernel %s, block (%u,%u,%u), thread (%u,%u,%u)", thread->grid->kernel->name, b[0],
            b[1], b[2], t[0], t[1], t[2]);
  });
  tell(kind_.fails ? "error" : "warning", kind_, place_, message.chars);
}

void Report::note(const Place* place, const Text& text) const { tell("note", kind_, place, text.chars); }

}  // namespace gpu2cpu::sanitize
