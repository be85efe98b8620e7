// The contract between the modules that gpu2cpu emits and the runtime. The Go package internal/abi
// mirrors it.
#pragma once
#include <stddef.h>
#include <stdint.h>

extern "C" {

enum { GPU2CPU_ABI_VERSION = 7 };

enum { GPU2CPU_MAX_DEVICES = 16 };

// The alignment of a block's shared memory and of the scratchpad.
enum { GPU2CPU_ARENA_ALIGN = 1024 };

// Distributed code may read, and write back unchanged, this many bytes around its shared memory and
// scratchpad.
enum { GPU2CPU_MARGIN = 4096 };

// What running device code knows about itself. Every device function takes it as a hidden first parameter.
// The runtime keeps its own state behind it.
struct gpu2cpu_context {
  uint32_t thread_idx[3];  // set by the runtime for per-thread code, and by distributed code before a call
  uint32_t block_idx[3];   // likewise, and by distributed code at the start of each block
  uint32_t block_dim[3];
  uint32_t grid_dim[3];
  void* const* args;  // the address of each kernel argument
  char* shared;       // the block's static shared memory, then its dynamic part
  char* scratch;      // the worker's scratchpad for distributed code
  uint32_t device;
};

enum gpu2cpu_method : uint32_t { GPU2CPU_DISTRIBUTE, GPU2CPU_FIBER, GPU2CPU_OMP };

// A signed integer among the arguments, and the least that it may be.
struct gpu2cpu_pitch {
  uint32_t parameter, offset, least;
  uint8_t bytes;
  uint8_t per;  // a bit for each of the launch's blockDim and then gridDim that `least` is multiplied by
  // If not 0, it matters only to a grid whose rows or planes have an order; otherwise only to blocks that are
  // turned or fused.
  uint16_t for_order;
};

// One translation of a kernel. A launch takes the first version that accepts its shape, once that is turned.
struct gpu2cpu_version {
  uint32_t block_dim[3];  // the only shape that it accepts, or zeros
  uint32_t x_multiple;    // the blockDim.x that its code gets must be a multiple of this
  gpu2cpu_method method;
  // If not 0, distributed code can run m neighbours along x as one block, of at most so many threads along x.
  // The first one's index is a multiple of m, and the wide block has that over m. The next version runs the
  // blocks that are left over. Without a block_dim, it fuses only blocks that x_multiple rules out.
  uint32_t fuses;
  uint64_t scratch_bytes;
  // Distributed code runs the blocks whose linear ids (x fastest) are in [first, end).
  // Per-thread code runs the one thread that the context names, and ignores the range.
  void (*run)(gpu2cpu_context*, uint64_t first, uint64_t end);
  uint64_t max_threads_x;  // the most that gridDim.x * blockDim.x may be, or 0
  // The axes of the blocks and of the grid that trade places with x, in all that distributed code sees.
  uint32_t thread_axis, block_axis;
  uint32_t ordered;  // it takes no grid whose rows (the bit 2) or planes (the bit 4) have an order
  uint32_t pitch_count;
  const gpu2cpu_pitch* pitches;
};

struct gpu2cpu_parameter {
  uint32_t size;
  uint32_t align;
  uint32_t is_pointer;
};

enum gpu2cpu_kernel_flags : uint32_t {
  GPU2CPU_KERNEL_POLLS = 1,          // it may wait on memory that another thread, a block or the host changes
  GPU2CPU_KERNEL_GRID_SYNC = 2,      // it has a grid-wide barrier, so all of its blocks must be resident
  GPU2CPU_KERNEL_CALLS = 4,          // it makes recursive or indirect calls, so stack_bytes is a lower bound
  GPU2CPU_KERNEL_CHECKED = 8,        // it has the checks of sanitizer/abi.h
  GPU2CPU_KERNEL_FTZ = 16,           // it runs with the CPU flushing subnormal numbers to zero
  GPU2CPU_KERNEL_NO_VARIABLES = 32,  // another module's copy of it can take its place
};

// How to compile a kernel that --lazy left out. The result is a module of that one kernel, whose one variable
// is to be filled with `imports`.
struct gpu2cpu_recipe {
  const char* image;     // the input of `gpu2cpu jit kernel`
  const char* digest;    // of the image, in 24 hexadecimal digits
  void* const* imports;  // the variables, cells and functions that it uses
  // If not null, this follows `image` in the input, and the kernel is an outline: its sizes of memory and its
  // flags are yet to be found. The result's kernel has them, and an ordinary recipe.
  const char* source;
};

struct gpu2cpu_kernel {
  const char* symbol;  // as in __cudaRegisterFunction
  const char* name;    // demangled, for messages
  const gpu2cpu_parameter* parameters;
  const gpu2cpu_version* versions;
  uint32_t parameter_count;
  uint32_t version_count;
  uint32_t static_shared_bytes;
  uint32_t dynamic_shared_offset;  // where the dynamic part starts in gpu2cpu_context::shared
  uint32_t max_threads;            // from __launch_bounds__, or 0
  uint32_t flags;
  uint64_t stack_bytes;  // the private memory of one thread of per-thread code
  const char* file;      // where it is defined, or empty
  uint32_t line;
  uint32_t constant_bytes;  // of the __constant__ variables that it uses
  uint64_t local_bytes;     // of one thread's arrays and structs, before they are laid out for any version
  const gpu2cpu_recipe* recipe;  // if not null, it has no versions
};

// A word of an initial value that holds cells[device] + addend.
struct gpu2cpu_relocation {
  uint64_t offset;
  void* const* cells;
  uint64_t addend;
};

enum gpu2cpu_variable_flags : uint32_t {
  GPU2CPU_VARIABLE_MANAGED = 1,    // all devices use the host's variable
  GPU2CPU_VARIABLE_ALLOCATED = 2,  // it is large, and its storage ends after initial_bytes
};

// A variable of which each device has its own copy.
struct gpu2cpu_variable {
  const char* symbol;  // as in __cudaRegisterVar, or null if the host cannot name it
  void** cells;        // where device code finds each device's copy; registration fills them in
  uint64_t size;
  uint32_t align;
  uint32_t flags;
  void* storage;           // starts as the initial value, and is the first device's copy unless a flag is set
  uint64_t initial_bytes;  // the rest of the initial value is zeros
  const gpu2cpu_relocation* relocations;
  uint64_t relocation_count;
};

struct gpu2cpu_module {
  uint32_t abi_version;
  uint32_t kernel_count;
  uint32_t variable_count;
  uint16_t x86_level;  // the x86-64 level that its kernels need (1 to 4, or 5 for 4 with VBMI), or 0
  uint16_t cuda_arch;  // a tenth of the __CUDA_ARCH__ that they saw, or 0 for the default
  const char* id;      // equal to the NUL-terminated text that the host object embeds as its GPU binary
  const gpu2cpu_kernel* kernels;
  const gpu2cpu_variable* variables;
};

enum { GPU2CPU_REGISTRATION_PRIORITY = 101 };

// A module registers in a constructor of that priority, before the host object's, and leaves in a destructor.
void __gpu2cpu_register_module(const gpu2cpu_module*);
void __gpu2cpu_unregister_module(const gpu2cpu_module*);

// Names a gpu2cpu that the program may run, if it has kernels that are compiled late.
void __gpu2cpu_register_compiler(const char* path);

// A module that was built with --coverage also registers a recipe, which is lines of text:
//
//   the path of the tracefile
//   the number of counters, and that of formulas
//   for each formula, "+ X Y", "- X Y" or "> X Y": the sum, difference or maximum of two earlier values
//   the module's unit of the tracefile
//
// The values are numbered: zero, the counters, then the formulas. In the unit, the byte 1 and the number of a
// value stand for a count. Alone, that byte stands for how many counts since the last such byte are above
// zero.
void __gpu2cpu_register_coverage(const char* recipe);

// Returns the calling worker's own counters, by the numbers of their values.
uint64_t* __gpu2cpu_counters(const char* recipe);

// Runs a kernel to its end and returns a CUDA error code. The generated k_launch entries call it.
int __gpu2cpu_launch(const gpu2cpu_module*, const gpu2cpu_kernel*, const unsigned grid[3],
                     const unsigned block[3], size_t shared_bytes, void* const* args);

// Makes host memory count as a device allocation for good. `gpu2cpu validate` says so of a case's buffers, so
// that kernels take the paths that they take in a program.
void __gpu2cpu_declare_buffer(void* start, size_t size);

// A module that has entries defines the functions of gpu2cpu/error.h and gpu2cpu/module.h by these.
const struct gpu2cpu_error* __gpu2cpu_last_error(void);
int __gpu2cpu_launch_by_name(const gpu2cpu_module*, const char* kernel, const unsigned grid[3],
                             const unsigned block[3], size_t shared_bytes, void* const* args);
int __gpu2cpu_find_variable(const gpu2cpu_module*, const char* name, void** address, size_t* size);

// Where device code waits or traps.
struct gpu2cpu_site {
  const char* file;
  uint32_t line;
  uint32_t column;
  uint32_t order;  // rises in program order within a module
};

enum gpu2cpu_vote : uint32_t { GPU2CPU_VOTE_NONE, GPU2CPU_VOTE_COUNT, GPU2CPU_VOTE_ALL, GPU2CPU_VOTE_ANY };

// Waits for every thread of the block that has not exited, and returns their vote.
uint32_t __gpu2cpu_barrier(gpu2cpu_context*, const gpu2cpu_site*, gpu2cpu_vote, uint32_t predicate);

// The kinds of the IR's warp op, which defines them.
enum gpu2cpu_warp_op : uint32_t {
  GPU2CPU_WARP_SYNC,
  GPU2CPU_WARP_ACTIVE,
  GPU2CPU_WARP_SHUFFLE,
  GPU2CPU_WARP_BALLOT,
  GPU2CPU_WARP_MATCH,
  GPU2CPU_WARP_ADD,
  GPU2CPU_WARP_SMIN,
  GPU2CPU_WARP_SMAX,
  GPU2CPU_WARP_UMIN,
  GPU2CPU_WARP_UMAX,
  GPU2CPU_WARP_AND,
  GPU2CPU_WARP_OR,
  GPU2CPU_WARP_XOR,
};

// Waits for the lanes of `mask` that have not exited to arrive with the same op and mask, at any site.
// GPU2CPU_WARP_ACTIVE takes no mask: it waits as __gpu2cpu_converge does and returns the lanes that go on
// together.
uint64_t __gpu2cpu_warp(gpu2cpu_context*, const gpu2cpu_site*, gpu2cpu_warp_op, uint32_t mask, uint64_t value,
                        uint32_t source_lane);

// Precedes each volatile access that may be to shared memory, to keep a warp in lockstep. Once no lane of the
// warp can run, those that wait here at the lowest site order go on.
void __gpu2cpu_converge(gpu2cpu_context*, const gpu2cpu_site*);

// Ends each trip of a loop that polls memory: lets every other thread of the block make progress.
void __gpu2cpu_poll(gpu2cpu_context*, const gpu2cpu_site*);

// Abandons the block and fails the launch with a CUDA error.
[[noreturn]] void __gpu2cpu_trap(gpu2cpu_context*, const gpu2cpu_site*, uint32_t error);

// Whether an address is in the block's shared memory, or in the private memory of the calling code.
int __gpu2cpu_is_shared(gpu2cpu_context*, const char*);
int __gpu2cpu_is_private(gpu2cpu_context*, const char*);

// The services that gpu2cpu/primitives.h declares, with the context added.
int __gpu2cpu_rt_vprintf(gpu2cpu_context*, const char* format, const void* arguments);
void __gpu2cpu_rt_report_assert(gpu2cpu_context*, const char* condition, const char* file, unsigned line,
                                const char* function);
void* __gpu2cpu_rt_malloc(gpu2cpu_context*, size_t size);
void __gpu2cpu_rt_free(gpu2cpu_context*, void* memory);
uint64_t __gpu2cpu_rt_clock(gpu2cpu_context*);
int __gpu2cpu_rt_is_cooperative(gpu2cpu_context*);
uint32_t __gpu2cpu_rt_processors(gpu2cpu_context*);
uint32_t __gpu2cpu_rt_dynamic_shared_bytes(gpu2cpu_context*);
void __gpu2cpu_rt_deadlock(gpu2cpu_context*);
void __gpu2cpu_rt_grid_sync(gpu2cpu_context*);

// The grid-wide barrier of distributed code. Each of the block's `threads` that have not exited calls it, and
// the last call waits for every block that has not.
void __gpu2cpu_rt_wait_for_blocks(gpu2cpu_context*, uint32_t threads);

enum gpu2cpu_sum_type : uint32_t { GPU2CPU_SUM_I32, GPU2CPU_SUM_I64, GPU2CPU_SUM_F32, GPU2CPU_SUM_F64 };
enum { GPU2CPU_MAX_PARTIAL_SUMS = 4 };  // for one kernel

// What a worker adds to sums[i] is added to start[i] before the launch ends, for each i below `bytes`.
struct gpu2cpu_partial_sums {
  char* start;
  uint64_t bytes;
  char* sums;
};

// Returns the worker's partial sums for the allocation of an argument. They cover no bytes unless that is
// device memory, and small beside the atomics that are expected.
const gpu2cpu_partial_sums* __gpu2cpu_rt_partial_sums(gpu2cpu_context*, void* argument, gpu2cpu_sum_type,
                                                      uint32_t atomics_per_thread);

// Adds `step` to the bin that each entry of the queue names. It overwrites the queue, and 16 entries more.
void __gpu2cpu_rt_count(gpu2cpu_context*, uint32_t* bins, int32_t* queue, uint32_t length, uint32_t step);
}
