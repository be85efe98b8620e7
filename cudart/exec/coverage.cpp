#include "exec/coverage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/loader.h"
#include "core/tracefile.h"
#include "exec/worker.h"

namespace gpu2cpu {
namespace {

// The counters of one module, and the recipe that core/abi.h describes.
class CountedModule {
 public:
  explicit CountedModule(const char* recipe) {
    const char* end = strchr(recipe, '\n');
    const char* named = getenv("GPU2CPU_COVERAGE");
    path = named && *named ? named : std::string(recipe, end);
    if (char* directory = path[0] == '/' ? nullptr : getcwd(nullptr, 0)) {  // the program may leave it
      path = directory + ("/" + path);
      free(directory);
    }
    counter_count_ = 1 + read_number(end);
    formulas_.resize(read_number(end));
    for (Formula& formula : formulas_) formula = {(end += 2)[-1], read_number(end), read_number(end)};
    text_ = end + 1;
  }

  uint64_t* counters_of(const Worker* worker) {
    std::vector<uint64_t>& counters = counters_[worker];
    constexpr size_t kPadding = kCacheLine / sizeof(uint64_t);  // keeps workers off each other's lines
    counters.resize(counter_count_ + kPadding);
    return counters.data();
  }

  // Returns how the counts have changed since the last call, unless that is not the first and they have not.
  // Formulas hold only of totals, since a kernel may be half way.
  bool take_changes(TraceUnit& unit) {
    std::vector<int64_t> values = evaluate();
    if (values == written_) return false;
    written_.resize(values.size());
    unit = {text_, {}};
    for (const char* at = text_; (at = strchr(at, '\1'));) {
      if (*++at == '\n') continue;
      size_t value = read_number(at);
      unit.counts.push_back(values[value] - written_[value]);
    }
    written_ = std::move(values);
    return true;
  }

  void forget_changes() { written_ = evaluate(); }

  std::string path;

 private:
  struct Formula {
    char operation;
    size_t x, y;
  };

  static size_t read_number(const char*& at) { return strtoull(at, const_cast<char**>(&at), 10); }

  std::vector<int64_t> evaluate() const {
    std::vector<int64_t> values(counter_count_);
    for (const auto& [worker, counters] : counters_)
      for (size_t i = 0; i < counter_count_; i++)
        values[i] += __atomic_load_n(&counters[i], __ATOMIC_RELAXED);
    for (const Formula& formula : formulas_) {
      int64_t x = values[formula.x], y = values[formula.y];
      values.push_back(formula.operation == '+' ? x + y : formula.operation == '-' ? x - y : std::max(x, y));
    }
    return values;
  }

  size_t counter_count_;
  std::vector<Formula> formulas_;
  const char* text_;
  // A worker that has ended leaves its counters to the next at its address.
  std::map<const Worker*, std::vector<uint64_t>> counters_;
  std::vector<int64_t> written_;
};

std::mutex coverage_mutex;
Lazy<std::map<const char*, CountedModule>> counted_modules;  // by recipe

// What was counted before a fork is the parent's to write.
void leave_counts_to_parent() {
  for (auto& [recipe, module] : *counted_modules) module.forget_changes();
  coverage_mutex.unlock();
}

}  // namespace

void write_coverage() {
  std::lock_guard lock(coverage_mutex);
  std::map<std::string, std::vector<TraceUnit>> files;
  for (auto& [recipe, module] : *counted_modules)
    if (TraceUnit unit; module.take_changes(unit)) files[module.path].push_back(std::move(unit));
  for (const auto& [path, units] : files) add_to_tracefile(path, units);
}

}  // namespace gpu2cpu

using namespace gpu2cpu;

void __gpu2cpu_register_coverage(const char* recipe) {
  stay_loaded(recipe);
  std::lock_guard lock(coverage_mutex);
  if (counted_modules->empty()) {
    pthread_atfork([] { coverage_mutex.lock(); }, [] { coverage_mutex.unlock(); }, leave_counts_to_parent);
    at_quick_exit(write_coverage);
  }
  counted_modules->try_emplace(recipe, recipe);
}

uint64_t* __gpu2cpu_counters(const char* recipe) {
  static thread_local struct {
    const char* recipe;
    const Worker* worker;
    uint64_t* counters;
  } last;
  const Worker* worker = &Worker::current();
  if (last.recipe != recipe || last.worker != worker) {
    std::lock_guard lock(coverage_mutex);
    last = {recipe, worker, counted_modules->at(recipe).counters_of(worker)};
  }
  return last.counters;
}
