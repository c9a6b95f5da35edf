#pragma once

#include "ether/capture_reader.h"
#include "ether/port.h"

namespace softdpa::ether {

/// Feeds the `pcap_in` file to a port.
class Replay : Pinned {
 public:
  /// Fails as check_cables() does.
  Replay(nic::Core& core, Port& port);

  /// Replays up to `limit` frames, and returns how many.
  u32 step(u32 limit);
  /// When it needs its next step: zero for at once, and never until a pipe has more.
  Nanoseconds due() const { return due_; }
  bool waits_for_pipe() const { return reader_ && !packet_ && reader_->source().is_pipe(); }
  void rules_changed();

 private:
  bool read_packet();
  bool offer(const CapturedPacket& packet);
  void pause(const CapturedPacket& packet);
  bool is_early(const CapturedPacket& packet);
  void leave_out(const CapturedPacket& packet);
  void warn(const std::string& what, std::string advice) const;
  void finish();

  nic::Core& core_;
  const Settings& settings_ = core_.environment.settings;
  Port& port_;
  std::optional<CaptureReader> reader_;  ///< Until the end.
  std::optional<CapturedPacket> packet_;
  u64 replayed_ = 0;
  Nanoseconds due_{0};
  Nanoseconds pause_{0};    ///< The last one, in a wait for a buffer or a rule.
  Nanoseconds starved_{0};  ///< The pauses for a buffer, added up: a debugger adds nothing.
  Nanoseconds rules_settled_{0};
  /// When the first frame went, and its time in the capture.
  std::optional<std::pair<Nanoseconds, long double>> origin_;
  bool warned_of_truncation_ = false;
  bool warned_of_link_ = false;
};

}  // namespace softdpa::ether
