#pragma once

#include "ether/ethernet.h"
#include "ether/steering.h"

namespace softdpa::ether {

/// The steering of one of the card's ports, as far as this process has set it up.
class Port : Pinned {
 public:
  /// What a frame can wait for, if its cable can.
  struct Patience {
    bool for_buffer = false;
    bool for_rule = false;
  };

  explicit Port(nic::Core& core) : core_(core) {}

  const std::shared_ptr<Table>& table(const card::Function& function, Stage stage);
  /// Whether any rule could take a frame that comes in.
  bool is_listening() const;

  /// Counts a frame of this length as dropped, if it cannot be one.
  bool refuses(u64 length);
  void drop(Drop reason) { count_drop(core_.environment.findings, reason); }

  /// Returns false, having done nothing, if the frame is to wait.
  bool receive(Frame frame, Patience patience);
  /// Right after that: the queue that it waits for, or null if it waits for a rule.
  const nic::QpContext* starved_queue();
  /// Takes a function's frame through the tables. Returns what goes on the wire: nothing, if it was
  /// dropped. That lasts until the next call.
  Frame send(const card::Function& function, Frame frame);

 private:
  struct Tables {
    const card::Function* function;
    std::array<std::shared_ptr<Table>, 4> stages;

    const Table& operator[](Stage stage) const { return *stages[static_cast<u8>(stage)]; }
  };

  bool is_too_long(Frame frame);

  nic::Core& core_;
  const u32 mtu_ = core_.environment.settings.mtu;
  std::vector<Tables> functions_;
  Steering sending_{core_};
  Steering receiving_{core_};
  Steering sniffing_{core_};
};

}  // namespace softdpa::ether
