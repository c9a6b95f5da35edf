#include "check/inquiry.h"

#include <sys/socket.h>

#include <thread>

#include "base/status.h"
#include "base/text.h"
#include "base/unix_socket.h"

namespace softdpa::check {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds patience_with_asker = 5s;

std::string desk_path(card::Home& home, u64 slot) {
  return home.socket_path(fmt::format("{}-{}", inquiry_resource, slot));
}

/// The slot of each desk, and the process that has it.
std::map<u64, pid_t> desks_in(card::Home& home) {
  const std::string prefix = std::string(inquiry_resource) + "-";
  std::map<u64, pid_t> desks;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(home.path(), unreadable)) {
    const std::string name = entry.path().filename();
    const auto slot =
        name.starts_with(prefix) ? parse_size(name.substr(prefix.size())) : std::nullopt;
    if (const auto holder = slot ? home.holder(inquiry_resource, *slot) : std::nullopt)
      desks[*slot] = *holder;
  }
  return desks;
}

Fd connect_to_desk(card::Home& home, pid_t process) {
  for (const auto& [slot, holder] : desks_in(home)) {
    if (holder != process) continue;
    if (Fd socket = connect_to(desk_path(home, slot))) return socket;
  }
  fail(Status::not_found, "process {} has ended, or cannot be reached", process);
}

std::string inquire(card::Home& home, pid_t process, std::string_view question,
                    Nanoseconds patience, InquiryDesk* own_desk) {
  const Fd socket = connect_to_desk(home, process);
  send(socket.get(), question.data(), question.size(), MSG_NOSIGNAL);
  std::string answer;
  for (const Nanoseconds end = HostClock().now() + patience; !answer.ends_with('\n');) {
    if (await_input({&socket}, 20ms) != nullptr) {
      const std::string packet = receive_packet(socket);
      if (packet.empty())
        fail(Status::not_found, "process {} ended before it had answered", process);
      answer += packet;
    } else if (HostClock().now() > end) {
      fail(Status::timed_out, "process {} does not answer; is it stopped, or in a debugger?",
           process);
    } else if (own_desk != nullptr) {
      own_desk->serve({});
    }
  }
  return answer;
}

}  // namespace

InquiryDesk::InquiryDesk(card::Home& home, Answer answer, Errands errands)
    : answer_(std::move(answer)), errands_(std::move(errands)) {
  for (u64 slot = 0; !claim_; ++slot) claim_ = home.claim(inquiry_resource, slot);
  listener_ = listen_at(desk_path(home, claim_->slot()));
}

void InquiryDesk::serve(Nanoseconds time) {
  if (await_input({&listener_}, time) == nullptr) return;
  const Fd socket = accept_from(listener_);
  if (!socket) {  // The program may be out of descriptors, or have closed ours.
    std::this_thread::sleep_for(time);
    return;
  }
  if (await_input({&socket}, patience_with_asker) == nullptr) return;
  const std::string packet = receive_packet(socket);
  if (packet.empty()) return;
  const auto question = static_cast<Question>(packet[0]);
  send_packets(socket, question == Question::errand ? errands_(packet.substr(1))
                                                    : to_json_line(answer_(question)));
}

Picture ask(card::Home& home, pid_t process, Question question, Nanoseconds patience,
            InquiryDesk* own_desk) {
  return picture_from_json(
      inquire(home, process, std::string(1, static_cast<char>(question)), patience, own_desk));
}

std::string send_errand(card::Home& home, pid_t process, std::string_view text,
                        Nanoseconds patience) {
  return inquire(home, process, static_cast<char>(Question::errand) + std::string(text), patience,
                 nullptr);
}

std::vector<pid_t> processes_with_desks(card::Home& home) {
  std::vector<pid_t> processes;
  for (const auto& [slot, holder] : desks_in(home)) {
    if (holder != 0) processes.push_back(holder);
  }
  return processes;
}

}  // namespace softdpa::check
