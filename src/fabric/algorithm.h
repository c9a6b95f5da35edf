#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/image.h"
#include "pcc/probe.h"

namespace softdpa::fabric {

/// The programs that every host runs. With neither, flows send at line rate.
struct Algorithm {
  struct Program {
    isa::Image image;
    std::vector<u8> mail;  ///< For its mailbox, before any traffic.
  };

  std::string name;
  std::optional<Program> reaction;
  std::optional<Program> notification;
  pcc::ProbeFormat probe = pcc::ProbeFormat::ccmad;  ///< Unless the scenario says.
};

}  // namespace softdpa::fabric
