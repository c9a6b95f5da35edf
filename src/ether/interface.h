#pragma once

#include <optional>

#include "base/file.h"
#include "ether/cable.h"
#include "ether/headers.h"

namespace softdpa::ether {

/// A port's cable to a network interface of Linux: the far side of a TAP device, or a packet socket
/// on any other. Nothing here blocks, or is a cancellation point.
class Interface : Pinned {
 public:
  /// Fails, saying what is missing.
  explicit Interface(const Cable& cable);

  const Fd& fd() const { return fd_; }

  /// Returns false if the interface is down or will not take it.
  bool send(Frame frame) const;
  /// The next frame, which lasts until the next call. One that does not fit is cut to max_frame,
  /// which is too long for any port.
  std::optional<Frame> receive();

 private:
  const bool is_tap_;
  Fd fd_;
  FrameBuffer buffer_;
};

}  // namespace softdpa::ether
