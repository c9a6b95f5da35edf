// What each device library call means for the order and the visibility of its caller's accesses.
// It goes by the words of a call's name, which the libraries share.
#pragma once

#include <vector>

#include "engine/exposed_stores.h"

namespace softdpa::dpa {

struct CallEffect {
  bool writes_back = false;  ///< The caller's stores, as a fence does.
  bool rings_raw = false;    ///< It rings a doorbell, and leaves the writeback to the caller.
  bool may_order = true;     ///< Another thread may learn of it, or it of another thread.
};

CallEffect effect_of_call(std::string_view name);

/// The effects of one program's stubs.
class CallEffects {
 public:
  explicit CallEffects(const isa::DeviceElf& elf);

  CallEffect at(u64 pc) const {
    const u64 slot = (pc - first_stub_) / 2;
    return slot < effects_.size() ? effects_[slot] : CallEffect{};
  }
  const engine::Publishers& publishers() const { return publishers_; }

 private:
  u64 first_stub_ = ~u64{0};
  std::vector<CallEffect> effects_;
  engine::Publishers publishers_;
};

}  // namespace softdpa::dpa
