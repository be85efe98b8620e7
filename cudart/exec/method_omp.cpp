// The omp method: one OpenMP thread for each thread of a block, and OpenMP's barrier for the block's.
#include <dlfcn.h>
#include <semaphore.h>

#include "core/machine.h"
#include "exec/worker.h"

namespace gpu2cpu {
namespace {

// Loaded on first use, so that other programs do not need it. LLVM's library has the same entry points as
// GCC's.
struct OpenMP {
  void (*parallel)(void (*)(void*), void*, unsigned threads, unsigned flags);
  void (*barrier)();
  int (*thread_number)();
  int (*team_size)();
  void (*set_dynamic)(int);
};

template <class Function>
void bind(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
}

OpenMP load_openmp() {
  void* library = RTLD_DEFAULT;
  if (!dlsym(library, "GOMP_parallel")) {
    usable_cores();  // are counted before the library binds this thread
    library = dlopen("libgomp.so.1", RTLD_NOW);
    if (!library) library = dlopen("libomp.so.5", RTLD_NOW);
  }
  OpenMP omp;
  bind(library, "GOMP_parallel", omp.parallel);
  bind(library, "GOMP_barrier", omp.barrier);
  bind(library, "omp_get_thread_num", omp.thread_number);
  bind(library, "omp_get_num_threads", omp.team_size);
  bind(library, "omp_set_dynamic", omp.set_dynamic);
  return omp;
}

const OpenMP& openmp() {
  static const OpenMP omp = load_openmp();
  return omp;
}

// Runs the blocks of a grid in turn. Threads sleep on a futex for everything but block barriers.
class TeamBlock final : public Block {
 public:
  void run(Grid& grid) {
    if (!join(grid)) return;
    openmp().set_dynamic(0);
    openmp().parallel([](void* self) { static_cast<TeamBlock*>(self)->run_member(); }, this, thread_count_,
                      0);
  }

  void wait(Thread& thread) override {
    stop_and_wake(thread);
    if (thread.wait == Wait::kBarrier)
      team_barrier(thread);
    else
      while (!thread.awake) futex_wait(thread.awake, 0);
    if (grid_->error()) Worker::current().abandon();
  }

 private:
  static constexpr uint64_t kNotYet = UINT64_MAX;

  void run_member() {
    unsigned size = openmp().team_size();
    if (size != thread_count_) {
      if (grid_->fail(cudaErrorLaunchOutOfResources, "OpenMP gave too few threads"))
        print_error(
            "kernel %s: OpenMP gave %u threads for a block of %u; raise OMP_THREAD_LIMIT or use "
            "--method=fiber",
            grid_->kernel->name, size, thread_count_);
      return;
    }
    Thread& thread = threads_[openmp().thread_number()];
    for (uint64_t id = 0; id < grid_->block_count(); id++) {
      if (thread.id == 0) prepare(id);
      openmp().barrier();
      if (cancelled_) return;
      barriers_passed_[thread.id] = 0;
      Worker::current().run(thread, grid_->thread_stack_bytes(),
                            [&] { grid_->version->run(&thread.context, 0, 0); });
      finish(thread);
    }
  }

  void prepare(uint64_t id) {
    cancelled_ = grid_->error();
    begin(id);
    while (take_ready()) {
    }
    exited_ = 0;
    last_barrier_ = kNotYet;
  }

  void team_barrier(Thread& thread) {
    openmp().barrier();
    barriers_passed_[thread.id]++;
  }

  // OpenMP's barrier waits for the whole team, so a thread that has exited keeps arriving until all have.
  void finish(Thread& thread) {
    thread.wait = Wait::kExit;
    stop_and_wake(thread);
    if (++exited_ == thread_count_) last_barrier_ = barriers_passed_[thread.id];
    do team_barrier(thread);
    while (barriers_passed_[thread.id] <= last_barrier_);
    // Nobody may still be reading last_barrier_ when the next block is prepared.
    openmp().barrier();
  }

  // Notes that the thread stops, and wakes those that may go on. After a failure that is all of them.
  void stop_and_wake(Thread& thread) {
    std::lock_guard lock(mutex_);
    thread.awake = 0;
    if (!grid_->error()) {
      stop(thread);
      if (!finished() && !any_running() && !resume_pollers()) report_deadlock();
      while (Thread* ready = take_ready()) wake(*ready);
    }
    if (!grid_->error()) return;
    for (unsigned i = 0; i < thread_count_; i++) wake(threads_[i]);
  }

  static void wake(Thread& thread) {
    if (!thread.awake.exchange(1) && thread.wait != Wait::kBarrier) futex_wake(thread.awake, 1);
  }

  std::mutex mutex_;
  bool cancelled_ = false;
  std::atomic<unsigned> exited_{0};
  std::atomic<uint64_t> last_barrier_{kNotYet};
  uint64_t barriers_passed_[kMaxBlockThreads];
};

// Teams start from a thread of their own. The caller may be in a parallel region, where it would get a team
// of one.
class TeamLeader final : public Worker::Cache {
 public:
  TeamLeader() {
    sem_init(&requested_, 0, 0);
    sem_init(&done_, 0, 0);
    started_ = start_thread("gpu2cpu-omp", serve, this);
  }
  ~TeamLeader() override {
    if (started_) request(nullptr);
  }

  void run(Grid& grid) {
    if (!started_) return grid.fail_for_lack_of("a thread");
    request(&grid);
  }

 private:
  static void await(sem_t& semaphore) {
    while (sem_wait(&semaphore) != 0) {
    }
  }

  void request(Grid* grid) {
    grid_ = grid;
    sem_post(&requested_);
    await(done_);
  }

  static void* serve(void* argument) {
    TeamLeader& self = *static_cast<TeamLeader*>(argument);
    TeamBlock block;
    for (bool more = true; more; sem_post(&self.done_)) {
      await(self.requested_);
      more = self.grid_;
      if (more) block.run(*self.grid_);
    }
    return nullptr;
  }

  sem_t requested_, done_;
  Grid* grid_ = nullptr;
  bool started_;
};

}  // namespace

void run_on_team(Grid& grid) {
  if (!openmp().parallel) return grid.fail_for_lack_of("OpenMP's library, libgomp.so.1 or libomp.so.5");
  Worker& worker = Worker::current();
  if (!worker.team) worker.team = new TeamLeader;
  static_cast<TeamLeader*>(worker.team)->run(grid);
}

}  // namespace gpu2cpu
