#include "exec/interrupt.h"

#include <link.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

namespace gpu2cpu {
namespace {

const ElfW(Phdr) * segment_of(const dl_phdr_info& object, uintptr_t address) {
  for (const ElfW(Phdr)* load = object.dlpi_phdr; load < object.dlpi_phdr + object.dlpi_phnum; load++)
    if (load->p_type == PT_LOAD && address - object.dlpi_addr - load->p_vaddr < load->p_memsz) return load;
  return nullptr;
}

struct sigaction programs_interrupt;
// Whoever empties this owns the code: the handler to stop it, or the scope to leave it alone.
std::atomic<StoppableCode*> code_to_stop;
std::atomic<bool> code_is_stopped;

bool is_handler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void on_interrupt(int signal, siginfo_t* info, void* interrupted) {
  if (!is_handler(programs_interrupt)) return;
  if (programs_interrupt.sa_flags & SA_SIGINFO)
    programs_interrupt.sa_sigaction(signal, info, interrupted);
  else
    programs_interrupt.sa_handler(signal);
  if (StoppableCode* code = code_to_stop.exchange(nullptr)) {
    code->stop();
    code_is_stopped = true;
  }
}

// The thread that would end the scope is not in the child.
__attribute__((constructor)) void end_scope_after_fork() {
  pthread_atfork(nullptr, nullptr, [] {
    if (code_to_stop.exchange(nullptr)) sigaction(SIGINT, &programs_interrupt, nullptr);
  });
}

}  // namespace

StoppableCode::StoppableCode(const void* address) : start_(reinterpret_cast<uintptr_t>(address)) {
  auto visit = [](dl_phdr_info* object, size_t, void* self) {
    auto& code = *static_cast<StoppableCode*>(self);
    const ElfW(Phdr)* load = segment_of(*object, code.start_);
    if (!load || segment_of(*object, reinterpret_cast<uintptr_t>(on_interrupt))) return 0;
    code.start_ = (object->dlpi_addr + load->p_vaddr) & -uintptr_t(getpagesize());
    code.end_ = object->dlpi_addr + load->p_vaddr + load->p_memsz;
    return 1;
  };
  if (!dl_iterate_phdr(visit, this)) start_ = 0;
}

void StoppableCode::stop() {
  epoch_++;
  mprotect(reinterpret_cast<void*>(start_), end_ - start_, PROT_READ);
}

void StoppableCode::resume() {
  mprotect(reinterpret_cast<void*>(start_), end_ - start_, PROT_READ | PROT_EXEC);
  epoch_++;
}

InterruptScope::InterruptScope(StoppableCode& code) : code_(code) {
  struct sigaction action = {};
  action.sa_sigaction = on_interrupt;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGINT, &action, &programs_interrupt);
  if (!is_handler(programs_interrupt)) sigaction(SIGINT, &programs_interrupt, nullptr);
  code_to_stop = &code;
}

InterruptScope::~InterruptScope() {
  if (!code_to_stop.exchange(nullptr)) {
    while (!code_is_stopped.exchange(false)) sched_yield();
    code_.resume();
  }
  sigaction(SIGINT, &programs_interrupt, nullptr);
}

}  // namespace gpu2cpu
