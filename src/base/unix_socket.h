// Packet sockets between one user's processes. Nothing here blocks, or is a cancellation point.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/file.h"

namespace softdpa {

/// Replaces whatever was at `path`.
Fd listen_at(const std::string& path);
/// These two give nothing unless the other end is a process of our own user.
Fd connect_to(const std::string& path);
Fd accept_from(const Fd& listener);

/// The process at the other end: 0 if it is in another PID namespace, or there is none.
pid_t peer_of(const Fd& socket);

}  // namespace softdpa
