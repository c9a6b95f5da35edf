// Which other processes have rules on a port, and so want the frames that come in there.
//
// A process that has holds a lock in SOFTDPA_HOME, which is the truth and ends with it. It also
// marks itself in a shared file and counts a change there, so that a sender needs one load to know
// that its list is still good. The frames travel over the NIC's links.
#pragma once

#include "card/shared_file.h"
#include "ether/headers.h"
#include "nic/core.h"

namespace softdpa::ether {

class Listeners : Pinned {
 public:
  explicit Listeners(nic::Core& core);

  /// Whether send() made it. Its function is then the port.
  static bool is_frame(const nic::Arrival& arrival);

  /// For this process. Only starting can fail.
  void listen(u32 port, bool wanted);

  /// The link to one that has no room for a frame of this length, or null.
  const std::shared_ptr<nic::Link>* find_full(u32 port, u32 length);
  /// After find_full(). Returns whether there was anyone to send to.
  bool send(u32 port, Frame frame);

 private:
  struct Board {
    std::atomic<u64> changes;
    /// A bit for each port, by the process's first block of QP numbers. A killed one leaves it set.
    std::array<std::atomic<u8>, nic::qp_blocks> ports;
  };
  struct PerPort {
    std::unique_ptr<card::Claim> claim;
    std::vector<std::shared_ptr<nic::Link>> links;
  };

  void refresh();

  nic::Core& core_;
  const card::SharedFile<Board> board_;
  u64 seen_changes_ = 0;
  std::vector<PerPort> ports_;
};

}  // namespace softdpa::ether
