// Ethernet for the layers above: raw queues, and the rules that steer frames to them.
//
// A raw queue is a nic::QueuePair whose configuration went through raw(), so it has the rings,
// keys, states and errors of any other. connect({}) makes it ready. One that only sends is a card's
// SQ, and one that only receives is its RQ. Its sends have a nic::EthernetSegment, and are read and
// delivered during the doorbell.
#pragma once

#include "ether/table.h"
#include "nic/nic.h"

namespace softdpa::ether {

/// Connects the cables of a function's port, the first time. Fails if that cannot be done.
nic::FramePath& open_port(nic::Nic& nic, const card::Function& function);

/// For a nic::QpConfig or a nic::HostQpConfig.
template <class Config>
Config raw(const nic::ProtectionDomain& domain, Config config) {
  config.service = roce::Service::uc;
  config.ethernet = &open_port(*domain.nic, *domain.function);
  return config;
}

/// Fails unless `number` is a raw queue pair of this function that can receive.
void check_receiver(nic::Nic& nic, const card::Function& function, u32 number);

/// The number of a program's choosing by which doca-flow knows a receive queue.
class QueueName : Pinned {
 public:
  /// Fails with already_exists if another queue of the function has it.
  QueueName(nic::Nic& nic, const card::Function& function, u16 name, u32 queue);
  ~QueueName();

 private:
  nic::Nic& nic_;
  std::pair<u16, u16> key_;
};

/// Fails with not_found.
u32 find_named_queue(nic::Nic& nic, const card::Function& function, u16 name);

/// Where frames start their way through a function's tables.
enum class Stage : u8 {
  receive,
  sniff,  ///< Sees what the function sends and what comes in at its port, and takes nothing away.
  send,
  eswitch,  ///< After `send`.
};

/// A rule, in force until it is destroyed. Safe from any thread.
class FlowRule : Pinned {
 public:
  /// In the first table of a stage.
  FlowRule(nic::Nic& nic, const card::Function& function, Stage stage, RuleSpec spec);
  /// In a table that other rules lead to.
  FlowRule(nic::Nic& nic, const card::Function& function, std::shared_ptr<Table> table,
           RuleSpec spec);
  ~FlowRule();

 private:
  nic::Nic& nic_;
  u32 port_;
  std::shared_ptr<Table> table_;
  Table::Entry entry_;
};

}  // namespace softdpa::ether
