#include "nic/event_queue.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/status.h"
#include "nic/local_socket.h"

namespace softdpa::nic {

// A socket, because one can wait for it with MSG_PEEK and leave it readable.
ReadyFlag::ReadyFlag() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    fail_errno("cannot make a channel");
  reader_ = Fd(ends[0]);
  writer_ = Fd(ends[1]);
}

void ReadyFlag::set(bool ready) {
  if (std::exchange(ready_, ready) == ready) return;
  // A forked child shares the socket, and must leave it as its parent thinks it is.
  if (getpid() != owner_) return;
  if (ready) return nudge(writer_);
  char byte = 0;
  syscall(SYS_recvfrom, fd(), &byte, 1, MSG_DONTWAIT, nullptr, nullptr);
}

bool ReadyFlag::wait() const {
  char byte = 0;
  const ssize_t count = recv(fd(), &byte, 1, MSG_PEEK);
  // The queue was destroyed under us. A read of the kernel's channels would just go on waiting.
  if (count == 0) {
    for (;;) pause();
  }
  return count > 0;
}

}  // namespace softdpa::nic
