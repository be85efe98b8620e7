// How launches, streams and host threads share the workers. There are four, the caller included.
#include <sys/resource.h>

#include <thread>
#include <vector>

#include "exec/parts.h"
#include "harness.h"

using gpu2cpu::Handout;
using gpu2cpu::Parts;
using gpu2cpu::Span;

// Waits in a way that the runtime cannot see, so only threads that run at once can meet. It always sleeps,
// since a launch that was quick would run on one thread the next time.
static void sleep_until(unsigned* word, unsigned value) {
  do usleep(100);
  while (add(word, 0) < value);
}

static cudaStream_t own_stream() {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  return stream;
}

// Threads take turns in an irregular order.
static void check_deal(Parts& parts, Span items, unsigned threads, Handout handout) {
  parts.deal(items, threads, handout, 2);
  std::vector<bool> taken(items.end + 1);
  uint64_t lowest = items.first;
  for (Span chunk; lowest < items.end;) {
    unsigned thread = rand() % threads;
    CHECK(parts.take(thread, chunk) && chunk.size() && chunk.first >= items.first && chunk.end <= items.end);
    CHECK(chunk.first == lowest || (thread && handout != Handout::kInOrder));
    for (uint64_t i = chunk.first; i < chunk.end; taken[i++] = true) CHECK(!taken[i]);
    while (taken[lowest]) lowest++;
  }
  for (Span chunk; threads--;) CHECK(!parts.take(threads, chunk));
}

TEST(items_are_dealt_once) {
  Parts parts(37);
  for (unsigned round = 0; round < 300; round++) {
    unsigned threads = 1 + rand() % 37, first = rand() % 5;
    check_deal(parts, {first, first + threads + rand() % 200}, threads, Handout(round % 3));
    if (round % 10) continue;
    // The largest grid, given up after a fault.
    Span chunk;
    parts.deal({0, uint64_t{INT32_MAX} * 65535 * 65535}, threads, Handout::kChunks, 1);
    CHECK(parts.take(threads - 1, chunk));
  }
}

TEST(blocks_keep_their_workers) {
  // No worker gets past its first block before all have one, so none steals that.
  auto note_thread = [](Device d) {
    if (d.block % 16) return;
    d.data[1 + d.block / 16] = gettid();
    add(d.data, 1);
    sleep_until(d.data, 4);
  };
  Kernel plain(GPU2CPU_DISTRIBUTE, 0, note_thread),
      cooperative(GPU2CPU_DISTRIBUTE, GPU2CPU_KERNEL_GRID_SYNC, note_thread);
  unsigned* first = zeros(5);
  OK(plain(64, 1, first));
  for (int i = 0; i < 20; i++) {
    unsigned* later = zeros(5);
    OK((i % 2 ? plain : cooperative)(64, 1, later));
    CHECK(!memcmp(first, later, 5 * sizeof *first));
  }
}

// Its blocks count themselves in data[0], and wait until that is `number`.
static Kernel meeting() {
  return Kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    add(d.data, 1);
    sleep_until(d.data, d.number);
  });
}

TEST(launches_share_the_workers) {
  Kernel meet = meeting();
  unsigned* count = zeros(1);
  std::thread other([&] { OK(meet(2, 1, count, 5, own_stream())); });
  sleep_until(count, 2);
  OK(meet(3, 1, count, 5, own_stream()));
  other.join();
}

TEST(freed_workers_join_a_launch) {
  static unsigned* count = zeros(1);
  static pid_t caller = gettid();
  Kernel meet = meeting();
  Kernel late(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    add(count, 1);
    if (gettid() != caller) add(d.data, 1);
    if (!add(d.data, 0)) usleep(1000);
  });
  std::thread other([&] { OK(meet(4, 1, count, 5, own_stream())); });
  sleep_until(count, 4);
  unsigned* helped = zeros(1);
  OK(late(10'000, 1, helped, 0, own_stream()));
  other.join();
  CHECK(*helped);
}

// Launches the kernel in two streams, until it is known to be long.
static void show_to_be_long(const Kernel& kernel) {
  for (int i = 0; i < 2; i++) OK(kernel(1, 1, zeros(1), 1, own_stream()));
}

TEST(streams_of_one_thread_overlap) {
  Kernel meet(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    usleep(1000);
    add(d.data, 1);
    sleep_until(d.data, d.number);
  });
  Kernel append = append_digit();
  show_to_be_long(meet);
  unsigned* count = zeros(1);
  cudaStream_t first = own_stream();
  OK(meet(1, 1, count, 4, first));
  for (int i = 0; i < 3; i++) OK(meet(1, 1, count, 4, own_stream()));
  OK(append(1, 1, count, 7));  // the legacy stream follows them all
  OK(cudaDeviceSynchronize());
  CHECK(*count == 47);
}

TEST(exit_finishes_overlapped_work) {
  static unsigned* done = zeros(1);
  static Kernel slow(GPU2CPU_DISTRIBUTE, 0, [](Device d) { usleep(d.number * 1000), add(d.data, 1); });
  atexit([] { CHECK(add(done, 0)); });
  show_to_be_long(slow);
  OK(slow(1, 1, done, 1200, own_stream()));
}

TEST(crowded_stream_wakes_few_threads) {
  constexpr unsigned kThreads = 64, kLaunches = 30;
  Kernel count(GPU2CPU_DISTRIBUTE, 0, [](Device d) { usleep(10), ++*d.data; });
  unsigned* data = zeros(1);
  std::vector<std::thread> threads(kThreads);
  for (std::thread& thread : threads)
    thread = std::thread([&] {
      for (unsigned i = 0; i < kLaunches; i++) OK(count(1, 1, data));
    });
  for (std::thread& thread : threads) thread.join();
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  CHECK(*data == kThreads * kLaunches && usage.ru_nvcsw < 16 * *data);
}

static size_t address_space_bytes() {
  size_t pages;
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK(file && fscanf(file, "%zu", &pages) == 1 && fclose(file) == 0);
  return pages * getpagesize();
}

// Waits at the grid's barrier under frames of its own, which must all survive.
static void wait_below(Device d, unsigned depth) {
  volatile uint64_t frame[20];
  for (auto& word : frame) word = d.block + depth;
  if (depth) wait_below(d, depth - 1);
  __gpu2cpu_rt_wait_for_blocks(d.context, 1);
  for (auto& word : frame) CHECK(word == d.block + depth);
}

TEST(cooperative_blocks_take_little_memory) {
  constexpr size_t kBlocks = 2000;
  Kernel kernel(GPU2CPU_DISTRIBUTE, GPU2CPU_KERNEL_GRID_SYNC, [](Device d) {
    wait_below(d, d.block % 4);
    add(d.data, 1);
  });
  unsigned* count = zeros(1);
  size_t before = address_space_bytes();
  OK(kernel(kBlocks, 1, count));
  // Most of this is what four threads reserve once.
  CHECK(*count == kBlocks && address_space_bytes() - before < kBlocks * 512 * 1024);
}

TEST(tiny_kernel_that_grows_gets_help) {
  // With a number, the first slice is slow, and the blocks of the rest wait until two threads are in them.
  Kernel kernel(GPU2CPU_DISTRIBUTE, 0, [](Device d) {
    if (!d.number) return;
    add(d.data + 1 + d.block, 1);
    if (d.block == 0) return void(usleep(1000));
    add(d.data, 1);
    sleep_until(d.data, 2);
  });
  unsigned* data = zeros(9);
  for (int i = 0; i < 100; i++) OK(kernel(8, 1, data, 0));
  OK(kernel(8, 1, data, 1));
  for (unsigned block = 0; block < 8; block++) CHECK(data[1 + block] == 1);
}
