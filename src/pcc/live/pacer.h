#pragma once

#include <unistd.h>

#include <unordered_map>

#include "card/stored_settings.h"
#include "nic/sinks.h"
#include "pcc/live/board.h"

namespace softdpa::pcc {

/// Holds a process's senders to their ports' speeds, and its RC flows to the rates of the active
/// reaction point. With neither, it rests, and the NIC only watches a word.
class CardPacer final : public nic::Pacer, Pinned {
 public:
  CardPacer(Log& log, const card::Card& card, card::Home& home)
      : log_(log), card_(card), home_(home) {}

  u32 burst(const Flow& flow) override;
  Nanoseconds admit(const Flow& flow, const roce::Packet& packet, Nanoseconds now) override;
  void hear(u32 qp, const roce::Packet& response) override;
  void negotiate(u32 qp) override { senders_[qp].negotiated = true; }
  void forget(u32 qp) override;

 private:
  /// A packet goes at once, and the next waits for the time that it would have taken.
  struct Sender {
    bool negotiated = false;
    bool continuing = false;  ///< It had more to send after its last packet.
    u32 last_bytes = 0;
    Nanoseconds last_start{};
    Nanoseconds ports_clear{};

    FlowEntry* entry = nullptr;
    u64 number = 0;
    Nanoseconds enrolled{};  ///< Or last tried to.

    FlowEntry* own_entry() const {
      return entry != nullptr && entry->owner.load(std::memory_order_relaxed) == number ? entry
                                                                                        : nullptr;
    }
  };

  /// False if it now rests.
  bool refresh();
  void reload();
  void check_reaction_point(Nanoseconds now);
  void enrol(Sender& sender, const Flow& flow, Nanoseconds now);
  u64 speed_of(u32 port) const;
  u32 destination_port(const Flow& flow) const;
  /// In bits a second.
  u64 rate_of(const Sender& sender, const Flow& flow) const;
  Nanoseconds pass_ports(const Flow& flow, u32 bytes, Nanoseconds earliest);
  void wake_reaction_point();

  Log& log_;
  const card::Card& card_;
  card::Home& home_;
  const pid_t process_ = getpid();
  std::optional<card::ChangeSignal> changes_;
  std::optional<Board> board_;
  const std::atomic<u32> never_changes_ = 0;
  u32 seen_changes_ = 0;

  std::array<u64, max_ports> set_speeds_{};
  bool controlled_ = false;
  Nanoseconds checked_{};
  std::unordered_map<u32, Sender> senders_;
};

}  // namespace softdpa::pcc
