#include "ether/ethernet.h"

#include "ether/switch.h"
#include "nic/qp_context.h"

namespace softdpa::ether {
namespace {

std::shared_ptr<Table> first_table(nic::Nic& nic, const card::Function& function, Stage stage) {
  const nic::Nic::Control core(nic);
  return Switch::of(*core).open(function).table(function, stage);
}

}  // namespace

nic::FramePath& open_port(nic::Nic& nic, const card::Function& function) {
  const nic::Nic::Control core(nic);
  Switch::of(*core).open(function);
  core.settle();
  return *core->frames;
}

void check_receiver(nic::Nic& nic, const card::Function& function, u32 number) {
  const nic::Nic::Control core(nic);
  const nic::QpContext* const qp = core->find(number);
  if (qp == nullptr || qp->config.ethernet == nullptr || qp->config.receives == nullptr ||
      qp->domain.function != &function) {
    fail(Status::invalid_value, "{:#x} is not an Ethernet receive queue of {}", number,
         function.name);
  }
}

QueueName::QueueName(nic::Nic& nic, const card::Function& function, u16 name, u32 queue)
    : nic_(nic), key_(function.vhca_id, name) {
  if (!Switch::of(*nic::Nic::Control(nic)).named_queues.emplace(key_, queue).second)
    fail(Status::already_exists, "{} has a receive queue with ID {} already", function.name, name);
}

QueueName::~QueueName() {
  Switch::of(*nic::Nic::Lock(nic_)).named_queues.erase(key_);
}

u32 find_named_queue(nic::Nic& nic, const card::Function& function, u16 name) {
  const nic::Nic::Control core(nic);
  const auto& queues = Switch::of(*core).named_queues;
  const auto found = queues.find({function.vhca_id, name});
  if (found == queues.end())
    fail(Status::not_found, "{} has no receive queue with ID {}", function.name, name);
  return found->second;
}

FlowRule::FlowRule(nic::Nic& nic, const card::Function& function, Stage stage, RuleSpec spec)
    : FlowRule(nic, function, first_table(nic, function, stage), std::move(spec)) {}

FlowRule::FlowRule(nic::Nic& nic, const card::Function& function, std::shared_ptr<Table> table,
                   RuleSpec spec)
    : nic_(nic), port_(function.port), table_(std::move(table)), entry_{std::move(spec)} {
  const nic::Nic::Control core(nic_);
  Switch& ports = Switch::of(*core);
  ports.open(function);
  table_->add(entry_);
  try {
    ports.rules_changed(port_);
  } catch (const Error&) {
    table_->remove(entry_);
    throw;
  }
  core.settle();
}

FlowRule::~FlowRule() {
  const nic::Nic::Lock core(nic_);
  table_->remove(entry_);
  if (!core.inherited()) Switch::of(*core).rules_changed(port_);
}

}  // namespace softdpa::ether
