// Stands in for the runtime, runs each kernel that execute_test.go made, and compares it with reference.h.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

#include "abi.h"
#include "entries.h"
#include "reference.h"

static const gpu2cpu_module* module;
static bool fused;

void __gpu2cpu_register_module(const gpu2cpu_module* m) {
  module = m;
  m->variables[0].cells[0] = m->variables[0].storage;
}
void __gpu2cpu_unregister_module(const gpu2cpu_module*) {}
const gpu2cpu_error* __gpu2cpu_last_error() { return nullptr; }
int __gpu2cpu_launch_by_name(const gpu2cpu_module*, const char*, const unsigned*, const unsigned*, size_t,
                             void* const*) {
  return -1;
}
int __gpu2cpu_find_variable(const gpu2cpu_module*, const char*, void**, size_t*) { return -1; }

// Runs the blocks in uneven ranges, one of them empty.
int __gpu2cpu_launch(const gpu2cpu_module*, const gpu2cpu_kernel* kernel, const unsigned grid[3],
                     const unsigned*, size_t, void* const* args) {
  gpu2cpu_context context = {{}, {}, {1, 1, 1}, {grid[0], grid[1], grid[2]}, args, nullptr, nullptr, 0};
  uint64_t blocks = grid[0] * grid[1] * grid[2];
  for (uint64_t first = 0, count = 0; first < blocks; first += count, count += 7)
    kernel->versions[0].run(&context, first, std::min(first + count, blocks));
  return 0;
}

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))

static const unsigned one[3] = {1, 1, 1};

static void check_masks_at_page_end() {
  size_t page = getpagesize();
  char* memory =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + page, page, PROT_NONE);
  float* end = reinterpret_cast<float*>(memory + page);
  for (int n = 1; n <= 16; n++) bump_launch(one, one, 0, end - n, n);
  for (int n = 1; n <= 17; n++) CHECK(end[-n] == 2 * (17 - n));
}

static void check_block_loop() {
  const unsigned grid[3] = {3, 4, 5};
  int counts[60] = {};
  visit_launch(grid, one, 0, counts);
  for (int count : counts) CHECK(count == 1);
}

static void check_parameters() {
  double pair[2] = {-1, 0.25}, out = 0;
  sum_launch(one, one, 0, &out, true, -2, -300, 0.125f, pair, 1l << 40);
  CHECK(out == 1 - 2 - 300 + 0.125 + 0.25 + 0x1p40 + 0.5);
  CHECK(module->variable_count == 1 && module->variables[0].size == 8 &&
        !strcmp(module->variables[0].symbol, "bias"));
}

constexpr int elements = 768;

static std::vector<uint64_t> special_values(Type t) {
  std::vector<uint64_t> values;
  if (t.kind == 'i') {
    uint64_t top = 1ull << (t.bits - 1), width = t.bits;
    for (uint64_t x :
         std::vector<uint64_t>{0, 1, 2, 3, ~0ul, ~1ul, top, top - 1, top + 1, width - 1, width, 0x7c00})
      values.push_back(t.wrap(x));
    return values;
  }
  for (double x : {0.0, 0.5, 1.0, 2.5, 128.0, 89.0, 710.0, 65520.0, 0x1p-25, 0x1p31, 0x1p32, 0x1p63, 0x1p64,
                   3e38, 1.7e308})
    values.insert(values.end(), {t.round(x), t.round(-x)});
  values.insert(values.begin(), {t.round(NAN), t.round(INFINITY), t.round(-INFINITY)});
  return values;
}

// Special values come first, paired with each other in the first two operands, and random ones of all sizes
// follow.
static std::vector<uint64_t> inputs(Type t, int operand) {
  std::vector<uint64_t> special = special_values(t), values;
  std::mt19937_64 random(operand);
  for (size_t i = 0; i < elements; i++) {
    if (i < special.size() * 12)
      values.push_back(special[operand == 0 ? i % special.size() : i / special.size()]);
    else if (t.kind == 'i')
      values.push_back(t.wrap(int64_t(random()) >> (64 - t.bits + i % t.bits)));
    else
      values.push_back(
          t.round(ldexpl(int64_t(random()), int(i % 4 ? i % 9 : i % 101) - 63 - (i % 4 ? 3 : 30))));
  }
  return values;
}

static std::vector<char> pack(Type t, const std::vector<uint64_t>& values) {
  std::vector<char> bytes(elements * 8);
  for (int i = 0; i < elements; i++) memcpy(&bytes[i * t.bits / 8], &values[i], t.bits / 8);
  return bytes;
}

// One kernel, with its inputs.
struct Case {
  std::string op;
  Type from, to;
  int lanes, number;
  std::vector<uint64_t> x, y, z;

  uint64_t apply(const std::string& name, uint64_t a, uint64_t b, uint64_t c) const {
    if (name == "half_to_float") return to.round(half_to_real(a));
    if (from.kind == 'i') return to.wrap(integer_op(name, from, a, b, c));
    if (to.kind == 'i') return to.wrap(float_to_int(name == "fptosi", from, to, from.real(a)));
    if (functions.count(name) && name != "sqrt")
      return to.round(functions.at(name).apply(from.real(a), from.real(b)));
    if (to.bits == 32)
      return to.round(exact_op<float>(name, fused, from.real(a), from.real(b), from.real(c)));
    return to.round(exact_op<double>(name, fused, from.real(a), from.real(b), from.real(c)));
  }

  uint64_t square(uint64_t a) const {
    double real = from.real(a);
    return to.round(real * real);
  }

  // The lanes in which y is below z are on.
  uint64_t compressed(int i) const {
    int first = i - i % lanes, kept = first;
    for (int from = first; from < first + lanes; from++)
      if (y[from] < z[from] && kept++ == i) return x[from];
    return 0;
  }

  uint64_t expected(int i) const {
    if (op == "permute") return z[y[i] % number];
    if (op == "compress") return compressed(i);
    if (op.rfind("squares_", 0) == 0) return apply(op.substr(8), square(x[i]), square(y[i]), 0);
    if (op.rfind("reduce_", 0) != 0) return apply(op, x[i], y[i], z[i]);
    int first = i - i % lanes;
    uint64_t all = x[first];
    for (int lane = 1; lane < lanes; lane++) all = apply(op.substr(7), all, x[first + lane], 0);
    return all;
  }

  bool accepts(int i, uint64_t got) const {
    if (op == "float_to_half") return same(half_to_real(got), round_to_half(from.real(x[i])));
    uint64_t want = expected(i);
    if (to.kind == 'i') return got == want;
    if (same(to.real(got), to.real(want))) return true;
    if (!functions.count(op) || !std::isfinite(to.real(got)) || !std::isfinite(to.real(want))) return false;
    uint64_t distance = got > want ? got - want : want - got;
    return distance <= uint64_t(to.bits == 32 ? functions.at(op).float_ulp : functions.at(op).double_ulp) ||
           has_absolute_bound(i, fabsl(to.real(got) - to.real(want)));
  }

  // CUDA bounds only the absolute error of the Bessel functions beyond 8.
  bool has_absolute_bound(int i, Real error) const {
    return op.size() == 2 && fabsl(from.real(x[i])) >= 8 && error < 5e-12;
  }

  static bool same(Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); }
};

static bool check_lowering(const gpu2cpu_kernel& kernel) {
  Case c;
  char op[32];
  if (sscanf(kernel.symbol, "%31s %c%d %c%d %d %d", op, &c.from.kind, &c.from.bits, &c.to.kind, &c.to.bits,
             &c.lanes, &c.number) != 7)
    return false;
  c.op = op, c.x = inputs(c.from, 0), c.y = inputs(c.from, 1), c.z = inputs(c.from, 2);
  if (c.op == "permute") std::reverse(c.z.begin(), c.z.end());  // for a table of distinct values

  std::vector<char> arrays[] = {pack(c.to, c.z), pack(c.from, c.x), pack(c.from, c.y), pack(c.from, c.z)};
  char* pointers[] = {arrays[0].data(), arrays[1].data(), arrays[2].data(), arrays[3].data()};
  void* args[] = {&pointers[0], &pointers[1], &pointers[2], &pointers[3]};
  const unsigned grid[3] = {unsigned(elements / c.lanes), 1, 1};
  __gpu2cpu_launch(module, &kernel, grid, one, 0, args);

  for (int i = 0; i < elements; i++) {
    uint64_t got = 0;
    memcpy(&got, pointers[0] + i * c.to.bits / 8, c.to.bits / 8);
    if (!c.accepts(i, got)) {
      printf("%s: %#lx, %#lx gives %#lx, not %#lx\n", kernel.symbol, c.x[i], c.y[i], got, c.expected(i));
      break;
    }
  }
  return true;
}

int main(int, char** argv) {
  fused = !strcmp(argv[1], "true");
  check_masks_at_page_end();
  check_block_loop();
  check_parameters();
  int checked = 0;
  for (uint32_t i = 0; i < module->kernel_count; i++) checked += check_lowering(module->kernels[i]);
  printf("%d lowerings checked\n", checked);
}
