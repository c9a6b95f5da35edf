#pragma once

#include "ether/interface.h"
#include "ether/listeners.h"
#include "ether/replay.h"

namespace softdpa::ether {

/// The card's ports and their cables, in one process.
class Switch final : public nic::FramePath {
 public:
  explicit Switch(nic::Core& core);
  /// Makes it the first time.
  static Switch& of(nic::Core& core);

  /// Connects the cables of a function's port, the first time.
  Port& open(const card::Function& function);
  /// Fails only if the port's first rule has come, and cannot be served.
  void rules_changed(u32 port);

  /// The card's RQTs, which commands name by number. Null once its owner has dropped it.
  using QueueTable = std::shared_ptr<const std::vector<u32>>;
  void add_queue_table(u32 number, const QueueTable& table);
  QueueTable queue_table(u32 number) const;

  bool send(nic::QpContext& from, nic::Work& work) override;
  void arrive(const nic::Arrival& arrival) override;
  u32 step() override;
  void look() override;
  void disown() override;

  /// By vHCA ID and name: see QueueName.
  std::map<std::pair<u16, u16>, u32> named_queues;

 private:
  struct Jack {
    Jack(nic::Core& core, u32 number)
        : port(core), cable(cable_of(core.environment.settings, number)) {}

    Port port;
    const Cable cable;
    std::optional<Interface> interface;
    bool readable = false;
  };

  std::optional<Frame> assemble(nic::QpContext& from, nic::Work& work, Port& port);
  void transmit(Jack& jack, Frame frame);
  u32 read_interface(Jack& jack);

  nic::Core& core_;
  std::vector<std::unique_ptr<Jack>> jacks_;
  Listeners listeners_;
  std::optional<Replay> replay_;
  std::map<u32, QueueTable::weak_type> queue_tables_;
  FrameBuffer outgoing_;
};

}  // namespace softdpa::ether
