#include "nic/dma.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <mutex>

namespace softdpa::nic::dma {
namespace {

// A signal handler can only find its state through globals.
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* recovery = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local bool faults_unblocked = false;
struct sigaction earlier_segv;
struct sigaction earlier_bus;

void on_fault(int signal, siginfo_t* info, void* context) {
  const bool is_fault = info->si_code > 0;
  if (recovery != nullptr && is_fault) siglongjmp(*recovery, 1);

  const struct sigaction& earlier = signal == SIGSEGV ? earlier_segv : earlier_bus;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);  // A fault happens again when we return.
    if (!is_fault) raise(signal);
    return;
  }
  if ((earlier.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, info, context)
                                       : earlier.sa_handler(signal);
}

/// A fault while its signal is blocked ends the process, and workers often block every signal.
[[gnu::noinline]] bool unblock_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  sigaddset(&faults, SIGBUS);
  return pthread_sigmask(SIG_UNBLOCK, &faults, nullptr) == 0;
}

template <class Access>
bool survive(const Access& access) {
  if (!faults_unblocked) [[unlikely]]
    faults_unblocked = unblock_faults();
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) {
    recovery = nullptr;
    return false;
  }
  recovery = &here;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  recovery = nullptr;
  return true;
}

template <class Tail>
void copy_ending_with(u8* to, const u8* from, size_t length) {
  const size_t head = length - sizeof(Tail);
  if (head != 0) std::memcpy(to, from, head);
  std::atomic_thread_fence(std::memory_order_release);
  std::memcpy(to + head, from + head, sizeof(Tail));
}

}  // namespace

void catch_faults() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
  });
}

bool is_mapped(u64 address, u64 length, bool writing) {
  if (length == 0) return true;
  if (address + length < address) return false;
  const u64 start = align_down(address, sysconf(_SC_PAGESIZE));
  void* const pages = reinterpret_cast<void*>(start);
  const size_t span = address + length - start;
  const int advice = writing ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
  if (madvise(pages, span, advice) == 0) return true;
  // Before Linux 5.14 the advice is refused even for no bytes, and permissions go unchecked.
  return madvise(pages, 0, advice) != 0 && msync(pages, span, MS_ASYNC) == 0;
}

bool copy(u8* to, const u8* from, size_t length) {
  return survive([=] {
    if (length >= 8) return copy_ending_with<u64>(to, from, length);
    if (length >= 4) return copy_ending_with<u32>(to, from, length);
    if (length >= 2) return copy_ending_with<u16>(to, from, length);
    if (length == 1) *to = *from;
  });
}

bool move(u8* to, const u8* from, size_t length) {
  const bool overlap = to < from + length && from < to + length;
  return overlap ? survive([=] { std::memmove(to, from, length); }) : copy(to, from, length);
}

bool attempt(const std::function<void()>& access) {
  return survive(access);
}

bool fetch_add(u8* word, u64 addend, u64& old_value) {
  return survive(
      [&] { old_value = std::atomic_ref(*reinterpret_cast<u64*>(word)).fetch_add(addend); });
}

bool compare_swap(u8* word, u64 expected, u64 desired, u64& old_value) {
  old_value = expected;
  return survive([&] {
    std::atomic_ref(*reinterpret_cast<u64*>(word)).compare_exchange_strong(old_value, desired);
  });
}

}  // namespace softdpa::nic::dma
