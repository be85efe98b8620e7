// Which calls wait for the work before them, and which work waits for them.
#include <initializer_list>
#include <thread>

#include "harness.h"

// Holds a stream until it is opened.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) {
    OK(cudaLaunchHostFunc(
        stream,
        [](void* word) {
          while (!add(static_cast<unsigned*>(word), 0)) usleep(100);
        },
        word_));
  }
  void open() const { add(word_, 1); }
  // For a call that is meant to wait.
  void open_soon() const {
    std::thread([*this] { usleep(30'000), open(); }).detach();
  }

 private:
  unsigned* word_ = zeros(1);
};

static unsigned read_word(const unsigned* device) {
  unsigned value;
  OK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

TEST(copy_within_a_device_holds_the_host_only_on_request) {
  Kernel append = append_digit();
  unsigned* words = device_words(2);
  Gate gate(nullptr);
  OK(append(1, 1, words, 7));
  OK(cudaMemcpy(words + 1, words, 4, cudaMemcpyDeviceToDevice));
  gate.open();
  CHECK(read_word(words + 1) == 7);

  OK(cudaSetDeviceFlags(cudaDeviceSyncMemops));
  Gate(nullptr).open_soon();
  OK(cudaMemcpy(words + 1, words, 4, cudaMemcpyDeviceToDevice));
  OK(cudaStreamQuery(nullptr));
}

TEST(copy_within_the_host_is_always_synchronous) {
  unsigned* pinned;
  OK(cudaMallocHost(&pinned, 8));
  pinned[0] = 5;
  cudaStream_t stream = new_stream();
  Gate(stream).open_soon();
  OK(cudaMemcpyAsync(pinned + 1, pinned, 4, cudaMemcpyHostToHost, stream));
  CHECK(pinned[1] == 5);
}

TEST(copy_between_devices_takes_turns_with_both) {
  Kernel append = append_digit();
  setenv("GPU2CPU_DEVICES", "3", 1);
  // cudaMemcpyPeer orders even streams that do not block.
  for (unsigned flags : {cudaStreamDefault, cudaStreamNonBlocking}) {
    OK(cudaSetDevice(1));
    unsigned* to = device_words(1);
    cudaStream_t reader = new_stream(flags);
    OK(cudaSetDevice(0));
    unsigned* from = device_words(1);
    cudaStream_t writer = new_stream(flags);
    Gate gate(writer);
    OK(append(1, 1, from, 1, writer));
    OK(cudaSetDevice(2));
    OK(flags ? cudaMemcpyPeer(to, 1, from, 0, 4) : cudaMemcpy(to, from, 4, cudaMemcpyDefault));
    OK(cudaSetDevice(0));
    OK(append(1, 1, from, 2, writer));
    OK(cudaSetDevice(1));
    OK(append(1, 1, to, 3, reader));
    gate.open();
    OK(cudaStreamSynchronize(reader));
    OK(cudaStreamSynchronize(writer));
    CHECK(read_word(to) == 13 && read_word(from) == 12);
  }
}

TEST(full_stream_holds_up_no_other) {
  Kernel count = add_to_blocks();
  unsigned* total = zeros(1);
  cudaStream_t full = new_stream(), other = new_stream();
  Gate gate(full);
  for (int i = 0; i < 1023; i++) OK(count(1, 1, total, 1, full));
  Gate(other).open();
  OK(cudaStreamSynchronize(other));
  gate.open_soon();
  for (int i = 0; i < 1023; i++) OK(count(1, 1, total, 1, full));
  OK(cudaStreamSynchronize(full));
  CHECK(*total == 2046);
}

TEST(event_is_never_ready_while_it_is_recorded_again) {
  cudaStream_t stream = new_stream();
  cudaEvent_t event = new_event();
  Gate gate(stream);
  for (int i = 0; i < 1023; i++) OK(cudaEventRecord(event, stream));
  std::thread recorder([&] { OK(cudaEventRecord(event, stream)); });  // it waits for room
  for (int i = 0; i < 30; i++) {
    usleep(1000);
    FAILS(cudaEventQuery(event), NotReady);
  }
  gate.open();
  recorder.join();
  OK(cudaEventSynchronize(event));
}

TEST(upload_follows_the_last_launch) {
  unsigned* data = zeros(1);
  cudaGraphExec_t exec = instance_of(captured([&](cudaStream_t s) { OK(cudaMemsetAsync(data, 1, 1, s)); }));
  cudaStream_t first = new_stream(), second = new_stream();
  Gate gate(first);
  OK(cudaGraphLaunch(exec, first));
  OK(cudaGraphUpload(exec, second));
  FAILS(cudaStreamQuery(second), NotReady);
  gate.open();
  OK(cudaStreamSynchronize(second));
  CHECK(*data == 1);
}

TEST(stream_reuses_what_it_is_still_to_free) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  properties.maxSize = 4096;
  cudaMemPool_t pool;
  OK(cudaMemPoolCreate(&pool, &properties));
  cudaStream_t stream = new_stream();
  void *memory, *more;
  Gate gate(stream);
  OK(cudaMallocAsync(&memory, 4096, pool, stream));
  FAILS(cudaMallocAsync(&more, 4096, pool, stream), MemoryAllocation);
  OK(cudaFreeAsync(memory, stream));
  FAILS(cudaFree(memory), InvalidValue);
  gate.open_soon();
  OK(cudaMallocAsync(&more, 4096, pool, stream));
}

TEST(device_waits_for_its_kernels_in_a_graph_of_another) {
  Kernel append = append_digit();
  setenv("GPU2CPU_DEVICES", "2", 1);
  unsigned* word = zeros(1);
  OK(cudaSetDevice(1));
  cudaGraphExec_t exec = instance_of(captured([&](cudaStream_t s) { OK(append(1, 1, word, 7, s)); }));
  OK(cudaSetDevice(0));
  Gate(nullptr).open_soon();
  OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaSetDevice(1));
  OK(cudaDeviceSynchronize());
  CHECK(add(word, 0) == 7);
}
