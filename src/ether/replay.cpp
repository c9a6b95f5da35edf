#include "ether/replay.h"

#include <algorithm>
#include <cstdio>

#include "base/status.h"
#include "base/text.h"
#include "ether/cable.h"
#include "nic/qp_context.h"

namespace softdpa::ether {
namespace {

/// Posting a receive rings no doorbell, so a frame that waits for one has to look again.
constexpr Nanoseconds shortest_pause = std::chrono::microseconds(20);
constexpr Nanoseconds longest_pause = std::chrono::milliseconds(1);

}  // namespace

Replay::Replay(nic::Core& core, Port& port) : core_(core), port_(port) {
  check_cables(settings_);
  reader_.emplace(settings_.pcap_in, core.card.functions().front().mac());
  if (reader_->source().is_pipe()) core.links.watch(reader_->source().fd());
}

void Replay::rules_changed() {
  rules_settled_ = core_.read_clock() + std::chrono::milliseconds(settings_.replay_settle);
}

u32 Replay::step(u32 limit) {
  u32 count = 0;
  while (count < limit) {
    if (!port_.is_listening() || (!packet_ && !read_packet())) {
      due_ = roce::never;
      break;
    }
    if (packet_->kind != CapturedPacket::Kind::whole) {
      leave_out(*packet_);
    } else if (!offer(*packet_)) {
      break;
    }
    packet_.reset();
    ++replayed_;
    due_ = pause_ = starved_ = {};
    ++count;
  }
  if (count != 0) core_.environment.findings.count("frames replayed", count);
  return count;
}

bool Replay::read_packet() {
  if (!reader_) return false;
  try {
    packet_ = reader_->next();
    if (!packet_ && reader_->source().has_ended()) finish();
  } catch (const Error& error) {
    warn(error.what(), "The replay ends here.");
    finish();
  }
  return packet_.has_value();
}

bool Replay::offer(const CapturedPacket& packet) {
  if (settings_.replay_speed > 0 && is_early(packet)) return false;
  const Nanoseconds now = core_.now();
  if (!port_.receive(packet.frame, {settings_.replay_wait, now < rules_settled_})) {
    if (now >= due_ || due_ == roce::never) pause(packet);
    return false;
  }
  core_.record(packet.frame);
  if (!origin_) origin_.emplace(now, packet.seconds);
  return true;
}

void Replay::pause(const CapturedPacket& packet) {
  pause_ = std::clamp(2 * pause_, shortest_pause, longest_pause);
  due_ = core_.now() + pause_;
  const nic::QpContext* const queue = port_.starved_queue();
  const std::chrono::duration<double> limit(settings_.stall_after);
  if (queue == nullptr || starved_ >= limit) return;
  starved_ += pause_;
  if (starved_ < limit) return;
  Finding finding{Rule::receiver_not_ready,
                  fmt::format("the replay is held up at packet {}: Ethernet queue {:#x} on {} has "
                              "no receive posted, or its completion queue is full",
                              packet.number, queue->number, queue->domain.function->name)};
  finding.advice =
      "Post receives again as they are used, or set replay_wait=off to drop the frames.";
  core_.environment.findings.raise(finding.add("created", queue->made_at));
}

bool Replay::is_early(const CapturedPacket& packet) {
  if (!origin_) {
    core_.read_clock();
    return false;
  }
  const long double delay = (packet.seconds - origin_->second) * 1e9L / settings_.replay_speed;
  const Nanoseconds time = origin_->first + Nanoseconds(i64(std::clamp(delay, 0.0L, 1e18L)));
  if (time <= core_.now() || time <= core_.read_clock()) return false;
  due_ = time;
  return true;
}

void Replay::leave_out(const CapturedPacket& packet) {
  using Kind = CapturedPacket::Kind;
  const auto first_time = [](bool& warned) { return !std::exchange(warned, true); };
  port_.drop(packet.kind == Kind::too_long ? Drop::too_long : Drop::not_captured);
  if (packet.kind == Kind::truncated && first_time(warned_of_truncation_)) {
    warn(fmt::format("packet {} is truncated: {} of its {} bytes were captured", packet.number,
                     packet.stored_length, packet.length),
         "Truncated packets are dropped. Capture with no snapshot length, as with tcpdump -s 0.");
  }
  if (packet.kind == Kind::other_link && first_time(warned_of_link_)) {
    warn(fmt::format("packet {} has {}", packet.number, describe_link_type(packet.link_type)),
         "Only the packets of Ethernet and Linux cooked interfaces are replayed.");
  }
}

void Replay::warn(const std::string& what, std::string advice) const {
  core_.environment.findings.raise(
      {.rule = Rule::bad_capture,
       .message = fmt::format("{}: {}", printable(settings_.pcap_in), what),
       .advice = std::move(advice)});
}

void Replay::finish() {
  reader_.reset();
  core_.flush();
  std::fprintf(
      stderr, "%s\n",
      fmt::format("softdpa: replayed {} frames from {}", replayed_, printable(settings_.pcap_in))
          .c_str());
}

}  // namespace softdpa::ether
