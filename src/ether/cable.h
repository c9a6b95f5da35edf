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

/// Fails with bad_config, naming the file and the cause, if not even its first packet can be read.
/// A pipe is left alone.
void check_capture(const std::string& path);

}  // namespace softdpa::ether
