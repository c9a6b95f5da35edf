// Sends a connection's last message again until it is answered, for networks that lose some. A
// message outlives its connection, so that a peer still hears of the end.
#pragma once

#include <map>
#include <vector>

#include "base/clock.h"
#include "nic/link.h"
#include "roce/cm_message.h"

namespace softdpa::nic {

class CmRepeater {
 public:
  struct Letter {
    Path path;
    roce::CmMessage message;
  };

  /// Takes the place of its sender's earlier message. Only those that need an answer are kept.
  void note_sent(const Path& path, const roce::CmMessage& message, Nanoseconds now);
  /// These do nothing unless the connection's message went to `peer`.
  void note_answered(u32 id, const roce::Gid& peer);
  void note_received(u32 id, const roce::Gid& peer, Nanoseconds now);

  bool is_empty() const { return entries_.empty(); }
  bool awaits_disconnections() const;

  struct Due {
    std::vector<Letter> again;
    std::vector<u32> unanswered;  ///< Connections whose time is up.
  };
  Due take_due(Nanoseconds now);

 private:
  struct Entry {
    Letter letter;
    Nanoseconds interval;
    Nanoseconds next;
    Nanoseconds limit;
  };

  std::map<u32, Entry> entries_;
};

}  // namespace softdpa::nic
