// Packet sockets between one user's processes. Making and taking connections never blocks, and is
// no cancellation point.
#pragma once

#include <sys/types.h>

#include <initializer_list>
#include <string>

#include "base/clock.h"
#include "base/file.h"

namespace softdpa {

/// Replaces whatever was at `path`.
Fd listen_at(const std::string& path);
/// These two give nothing unless the other end is a process of our own user.
Fd connect_to(const std::string& path);
Fd accept_from(const Fd& listener);

/// The process at the other end: 0 if it is in another PID namespace, or there is none.
pid_t peer_of(const Fd& socket);

// These three take stream sockets too.

/// The first that can be read within `time`, or null.
const Fd* await_input(std::initializer_list<const Fd*> sources, Nanoseconds time);
/// What has arrived. Empty if the other end has gone.
std::string receive_packet(const Fd& socket);
/// Gives up if the other end has gone, or takes nothing for some seconds.
void send_packets(const Fd& socket, std::string_view bytes);

}  // namespace softdpa
