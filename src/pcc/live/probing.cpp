#include "pcc/live/probing.h"

#include <algorithm>

#include "base/unix_socket.h"

namespace softdpa::pcc {
namespace {

constexpr Nanoseconds reply_patience = std::chrono::milliseconds(50);
constexpr u32 responder_delay_ns = 1;

bool catches(const ProbeSlot& slot, const Probe& probe) {
  if (slot.format != probe.format) return false;
  if (probe.format == ProbeFormat::ifa1) return slot.marker == probe.marker;
  return probe.format == ProbeFormat::ccmad || (slot.caught_gns >> (probe.gns & 0xf) & 1) != 0;
}

/// The nanoseconds within the second of the time of day.
u64 real_time_of(u64 monotonic_ns) {
  const Nanoseconds ahead = std::chrono::system_clock::now().time_since_epoch() - HostClock().now();
  return (monotonic_ns + ahead.count()) % 1'000'000'000;
}

}  // namespace

void ProbeSender::reconnect() {
  socket_ = connect_to(role_socket(home_, Role::notification));
  owed_reply_ = false;
}

std::optional<Response> ProbeSender::answer(Probe probe, u8 format_slot) {
  const auto found = configuration_.probes.find(format_slot);
  const ProbeSlot& slot =
      found != configuration_.probes.end() ? found->second : configuration_.probes.at(0);
  probe.format = slot.format;
  probe.gns = slot.gns;
  probe.hop_limit = slot.hop_limit;
  probe.marker = slot.marker;
  const bool is_mad = slot.format == ProbeFormat::ccmad;

  std::optional<Response> response;
  if (socket_ && (!is_mad || slot.remote_handler)) {
    response = ask_program(probe);
  } else {
    response =
        stamp_response(probe.sent_ns, probe.arrival_ns, probe.arrival_ns + responder_delay_ns);
  }
  if (is_mad) {
    board_.count(NicCounter::mad_requests);
    board_.count(NicCounter::mad_responses, response.has_value());
  }
  return response;
}

std::optional<Response> ProbeSender::ask_program(const Probe& probe) {
  if (owed_reply_) {
    if (await_input({&socket_}, {}) == nullptr) return std::nullopt;
    receive_message<ProbeMessage>(socket_);
  }
  ProbeMessage request{.probe = probe, .hop = probe.hops.front()};
  request.probe.custom_header = {};
  request.probe.hops = {};
  std::ranges::copy(probe.custom_header, request.custom_header.begin());
  const bool sent = send_message(socket_, request);
  owed_reply_ = sent && await_input({&socket_}, reply_patience) == nullptr;
  if (owed_reply_) return std::nullopt;
  const std::optional<ProbeMessage> reply = receive_message<ProbeMessage>(socket_);
  if (!reply) socket_ = {};
  return reply && reply->answered ? std::optional(reply->response) : std::nullopt;
}

void answer_probe(NotificationPoint& point, const Configuration& configuration, ModelClock& clock,
                  ProbeMessage& message) {
  Probe probe = message.probe;
  probe.custom_header = message.custom_header;
  probe.hops = {&message.hop, 1};
  const auto slot = std::ranges::find_if(
      configuration.probes, [&](const auto& row) { return catches(row.second, probe); });
  if (slot == configuration.probes.end()) return;
  clock.set(Nanoseconds(probe.arrival_ns));
  if (configuration.real_time) probe.arrival_ns = real_time_of(probe.arrival_ns);
  const std::optional<Response> response = point.answer(probe, slot->first);
  message.answered = response.has_value();
  message.response = response.value_or(Response{});
}

}  // namespace softdpa::pcc
