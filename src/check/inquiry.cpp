#include "check/inquiry.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

#include "base/status.h"
#include "base/text.h"
#include "base/unix_socket.h"

namespace softdpa::check {
namespace {

using namespace std::chrono_literals;

constexpr size_t inquiry_packet_size = 16 * KiB;
constexpr Nanoseconds patience_with_asker = 5s;

std::string desk_path(card::Home& home, u64 slot) {
  return home.socket_path(fmt::format("{}-{}", inquiry_resource, slot));
}

bool await_socket(const Fd& socket, short events, Nanoseconds time) {
  pollfd wanted{socket.get(), events, 0};
  return poll(&wanted, 1, std::chrono::ceil<std::chrono::milliseconds>(time).count()) > 0;
}

Fd connect_to_desk(card::Home& home, pid_t process) {
  const std::string prefix = std::string(inquiry_resource) + "-";
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(home.path(), unreadable)) {
    const std::string name = entry.path().filename();
    const auto slot =
        name.starts_with(prefix) ? parse_size(name.substr(prefix.size())) : std::nullopt;
    if (!slot || home.holder(inquiry_resource, *slot) != process) continue;
    if (Fd socket = connect_to(desk_path(home, *slot))) return socket;
  }
  fail(Status::not_found, "process {} has ended, or cannot be reached", process);
}

}  // namespace

InquiryDesk::InquiryDesk(card::Home& home, Answer answer) : answer_(std::move(answer)) {
  for (u64 slot = 0; !claim_; ++slot) claim_ = home.claim(inquiry_resource, slot);
  listener_ = listen_at(desk_path(home, claim_->slot()));
}

void InquiryDesk::serve(Nanoseconds time) {
  if (!await_socket(listener_, POLLIN, time)) return;
  const Fd socket = accept_from(listener_);
  if (!socket) {  // The program may be out of descriptors, or have closed ours.
    await_socket(Fd(), 0, time);
    return;
  }
  Question question{};
  if (await_socket(socket, POLLIN, patience_with_asker) && recv(socket.get(), &question, 1, 0) == 1)
    send_packets(socket, to_json_line(answer_(question)));
}

Picture ask(card::Home& home, pid_t process, Question question, Nanoseconds patience,
            InquiryDesk* own_desk) {
  const Fd socket = connect_to_desk(home, process);
  send(socket.get(), &question, 1, MSG_NOSIGNAL);
  std::string answer;
  std::string packet(inquiry_packet_size, '\0');
  for (const Nanoseconds end = HostClock().now() + patience; !answer.ends_with('\n');) {
    if (await_socket(socket, POLLIN, 20ms)) {
      const ssize_t size = recv(socket.get(), packet.data(), packet.size(), 0);
      if (size <= 0) fail(Status::not_found, "process {} ended before it had answered", process);
      answer.append(packet, 0, size);
    } else if (HostClock().now() > end) {
      fail(Status::timed_out, "process {} does not answer; is it stopped, or in a debugger?",
           process);
    } else if (own_desk != nullptr) {
      own_desk->serve({});
    }
  }
  return picture_from_json(answer);
}

}  // namespace softdpa::check
