#pragma once

#include <vector>

#include "dpa/call_effects.h"
#include "dpa/machine.h"
#include "dpa/services.h"
#include "engine/engine.h"
#include "isa/debug_info.h"
#include "isa/image.h"

namespace softdpa::dpa {

/// An image made ready to run on a machine. It never changes, so it is safe from any thread.
class Program : Pinned {
 public:
  struct Function : isa::EntryPoints {
    std::string name;
  };

  /// If the image was built for another card or needs a newer softdpa, this raises version-skew and
  /// fails with driver, as a card would.
  Program(const isa::Image& image, const Machine& machine);

  const isa::DeviceElf& elf() const { return elf_; }
  const isa::DebugInfo& debug_info() const { return debug_info_; }
  const CallEffects& effects() const { return effects_; }
  const engine::Engine& engine() const { return engine_; }

  /// In the order of the image's.
  const Function& function(size_t index) const { return functions_.at(index); }
  /// The service whose stub is at `pc`, or null.
  Service service_at(u64 pc) const {
    const u64 slot = (pc - first_stub_) / 2;
    return slot < services_.size() ? services_[slot] : nullptr;
  }

 private:
  isa::DeviceElf elf_;
  isa::DebugInfo debug_info_;
  CallEffects effects_;
  engine::Engine engine_;
  std::vector<Function> functions_;
  u64 first_stub_ = 0;
  std::vector<Service> services_;  ///< For every other byte from there to the last stub.
};

}  // namespace softdpa::dpa
