#pragma once

#include "nic/link.h"

namespace softdpa::nic {

class QpContext;
struct Work;

/// The packets on a link that go to this QP number are Ethernet frames. No queue pair has it.
inline constexpr u32 frame_qp = roce::qpn_mask;

/// Takes Ethernet frames from raw queue pairs and cables to other raw queue pairs and cables: see
/// ether/. It is called under the NIC's lock.
class FramePath : Pinned {
 public:
  virtual ~FramePath() = default;

  /// Sends the frame or gives the work a fault. Or else returns false, having stalled the sender.
  virtual bool send(QpContext& from, Work& work) = 0;
  /// Takes a frame that another process has sent.
  virtual void arrive(const Arrival& arrival) = 0;
  /// Takes a batch of frames from the cables, and sets Core::frames_due. Returns how many.
  virtual u32 step() = 0;
  /// A descriptor that was given to LocalLinks::watch() may have become readable.
  virtual void look() = 0;
  /// In a forked child: closes every descriptor.
  virtual void disown() = 0;
};

}  // namespace softdpa::nic
