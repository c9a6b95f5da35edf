#pragma once

#include <string>

#include "base/settings.h"

namespace softdpa::ether {

/// What the settings have plugged into a port.
struct Cable {
  enum class Kind { none, port, capture, tap, interface };

  Kind kind = Kind::none;
  u32 far_port = 0;
  std::string interface;
};

/// Fails with bad_config if the settings describe no possible cable.
Cable cable_of(const Settings& settings, u32 port);
/// The same for both ports. It also fails if not even the first packet of the capture to replay can
/// be read, naming the file and the cause.
void check_cables(const Settings& settings);

}  // namespace softdpa::ether
