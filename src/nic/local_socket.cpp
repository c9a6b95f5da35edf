#include "nic/local_socket.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/status.h"

namespace softdpa::nic {
namespace {

constexpr int size_seals = F_SEAL_SHRINK | F_SEAL_GROW;

/// A version number with two descriptors.
struct GreetingMessage : Pinned {
  u32 version = 0;
  iovec data{&version, sizeof version};
  alignas(cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))] = {};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

}  // namespace

bool send_greeting(const Fd& socket, const Greeting& greeting) {
  GreetingMessage message;
  message.version = greeting.version;
  const int fds[] = {greeting.memory.get(), greeting.bell.get()};
  cmsghdr* const control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_len = CMSG_LEN(sizeof fds);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(control), fds, sizeof fds);
  return syscall(SYS_sendmsg, socket.get(), &message.header, MSG_NOSIGNAL) > 0;
}

std::optional<Greeting> receive_greeting(const Fd& socket) {
  GreetingMessage message;
  if (syscall(SYS_recvmsg, socket.get(), &message.header, MSG_CMSG_CLOEXEC) < 0 &&
      errno == EAGAIN) {
    return std::nullopt;
  }
  int fds[] = {-1, -1};
  const cmsghdr* const control = CMSG_FIRSTHDR(&message.header);
  if (control != nullptr && control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_RIGHTS) {
    std::memcpy(fds, CMSG_DATA(control), std::min(sizeof fds, control->cmsg_len - CMSG_LEN(0)));
  }
  return Greeting{message.version, Fd(fds[0]), Fd(fds[1])};
}

bool drain_and_check_hangup(const Fd& socket) {
  for (u32 turn = 0; turn < 64; ++turn) {
    char byte = 0;
    const long count = syscall(SYS_recvfrom, socket.get(), &byte, 1, 0, nullptr, nullptr);
    if (count <= 0) return count == 0 || errno != EAGAIN;
  }
  return false;
}

Fd make_sealed_memory(size_t size) {
  constexpr std::string_view what = "cannot make shared memory";
  Fd file = Fd::checked(memfd_create("softdpa-link", MFD_CLOEXEC | MFD_ALLOW_SEALING), what);
  if (ftruncate(file.get(), size) != 0 || fcntl(file.get(), F_ADD_SEALS, size_seals) != 0)
    fail_errno(what);
  return file;
}

bool is_sealed_memory(const Fd& file, size_t size) {
  const int seals = fcntl(file.get(), F_GET_SEALS);
  struct stat status{};
  return seals >= 0 && (seals & size_seals) == size_seals && fstat(file.get(), &status) == 0 &&
         static_cast<size_t>(status.st_size) == size;
}

Fd make_bell() {
  return Fd::checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "cannot make an eventfd");
}

void ring_bell(const Fd& bell) {
  const u64 one = 1;
  syscall(SYS_write, bell.get(), &one, sizeof one);
}

void nudge(const Fd& socket) {
  syscall(SYS_sendto, socket.get(), "", 1, MSG_NOSIGNAL | MSG_DONTWAIT, nullptr, 0);
}

Epoll::Epoll() : fd_(Fd::checked(epoll_create1(EPOLL_CLOEXEC), "cannot make an epoll instance")) {}

void Epoll::add(const Fd& fd, bool is_bell) const {
  epoll_event event{.events = is_bell ? EPOLLIN | EPOLLET : u32{EPOLLIN}, .data = {.fd = fd.get()}};
  if (epoll_ctl(fd_.get(), EPOLL_CTL_ADD, fd.get(), &event) != 0) fail_errno("cannot watch a link");
}

void Epoll::remove(const Fd& fd) const {
  if (fd) epoll_ctl(fd_.get(), EPOLL_CTL_DEL, fd.get(), nullptr);
}

std::span<const int> Epoll::wait(Nanoseconds timeout) {
  using std::chrono::ceil;
  using std::chrono::milliseconds;
  std::array<epoll_event, std::tuple_size_v<decltype(ready_)>> events;
  timeout = std::clamp<Nanoseconds>(timeout, {}, std::chrono::hours(1));
  const timespec limit{timeout.count() / 1'000'000'000, timeout.count() % 1'000'000'000};
  // Linux before 5.11 has only whole milliseconds. So has valgrind, which complains at each try.
  static std::atomic<bool> is_coarse = false;
  long count = -1;
  if (!is_coarse)
    count = syscall(SYS_epoll_pwait2, fd_.get(), events.data(), events.size(), &limit, nullptr, 0);
  if (count < 0 && (is_coarse || errno != EINTR)) {
    is_coarse = true;
    count = syscall(SYS_epoll_pwait, fd_.get(), events.data(), events.size(),
                    ceil<milliseconds>(timeout).count(), nullptr, 0);
  }
  for (long i = 0; i < count; ++i) ready_[i] = events[i].data.fd;
  return std::span(ready_).first(std::max(count, 0L));
}

}  // namespace softdpa::nic
