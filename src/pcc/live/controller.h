#pragma once

#include <map>

#include "pcc/live/network.h"

namespace softdpa::pcc {

/// The active reaction point's end of the board: it finds the flows there, plays their traffic
/// through the network, and writes their rates back.
class Controller : Pinned {
 public:
  /// With `by_destination`, a port's queue pairs towards one address are one flow.
  Controller(const card::Card& card, BoardContents& board, Network& network, const Clock& clock,
             std::array<bool, max_ports> by_destination);

  /// Catches up with the senders. Gives how long it may sleep, unless one of them wakes it.
  Nanoseconds tick();

  /// A line for each flow.
  std::vector<std::string> describe() const;

  /// The first flow that ran in the internal slot, if any did.
  struct Bypass {
    std::string flow;
    bool negotiated = false;
  };
  const Bypass& bypass() const { return bypass_; }

 private:
  using Key = std::pair<u64, u64>;

  struct Group {
    LiveFlow flow;
    u32 members = 0;
    u32 running = 0;  ///< Of those, in this stretch.
    bool listed = false;
  };

  /// What is known of an entry of the board.
  struct Member {
    Key key;
    Group* group = nullptr;  ///< Null if the entry is vacant.
    Traffic totals;
    Nanoseconds last_active{};
  };

  void read(u32 index, Nanoseconds from, Nanoseconds now);
  void join(Member& member, const FlowEntry& entry, u64 owner);
  void leave(u32 index);
  u32 affordable_steps(Nanoseconds stretch) const;
  void write_rates();

  const card::Card& card_;
  BoardContents& board_;
  Network& network_;
  const Clock& clock_;
  const std::array<bool, max_ports> by_destination_;

  std::vector<Member> members_;
  std::map<Key, Group> groups_;
  std::vector<LiveFlow*> running_;
  std::vector<u32> leaving_;
  u32 member_count_ = 0;
  u32 last_tag_ = 0;
  Nanoseconds played_until_;
  Nanoseconds last_active_{};
  Nanoseconds step_cost_{};  ///< In the host's time, lately.
  bool dozed_ = false;
  Bypass bypass_;
};

}  // namespace softdpa::pcc
