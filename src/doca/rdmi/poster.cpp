#include "doca/rdmi/poster.h"

#include <algorithm>
#include <utility>

namespace softdpa::doca {
namespace {

bool share_a_domain(const RdmiContext& one, const RdmiContext& other) {
  return one.domain().domain().number == other.domain().domain().number;
}

}  // namespace

void RdmiPoster::run_command(u32 op_type, std::span<const u8> command) const {
  require_idle();
  if (op_type == prm::create_cq && command.size() >= sizeof(u16) &&
      load_big_endian<u16>(command.data()) == prm::create_cq) {
    return;
  }
  environment().findings.raise(prm::rejection_finding(
      op_type, {prm::Result::bad_opcode, "a poster takes only CREATE_CQ (0x400)"}));
}

Status RdmiPoster::on_start() {
  const auto held = lock();
  std::unique_ptr<Running> running = prepare<RdmiPosterCalls>(*this);
  const auto is_kin = [&](const RdmiConnection* each) { return share_a_domain(*this, *each); };
  if (!family_->connections.empty() && std::ranges::none_of(family_->connections, is_kin)) {
    fail(Status::invalid_value,
         "no connection is in the poster's protection domain; give both set_pd calls the same");
  }
  running_ = std::move(running);
  return Status::ok;
}

void RdmiPoster::wind_down() {
  for (RdmiConnection* const connection : family_->connections) {
    if (connection->sends.poster == this) connection->sends = {};
  }
}

bool RdmiPoster::drives(const RdmiConnection& connection) const {
  if (!share_a_domain(*this, connection))
    fail(Status::invalid_value, "the connection is in another protection domain");
  const RdmiPoster* const driver = connection.sends.poster;
  if (driver != nullptr && driver != this)
    fail(Status::in_use, "another poster drives the connection, until one of the two stops");
  return driver == this;
}

VerbsQp& RdmiPoster::host_qp(RdmiConnection& connection) {
  require_running();
  connection.require_running();
  if (&connection.verbs() != &verbs_)
    fail(Status::invalid_value, "the connection is another verbs context's");
  if (dpa() != nullptr || connection.dpa() != nullptr || cq() == nullptr) {
    fail(Status::bad_state,
         "the host can post only if neither is on the DPA, and the poster has a verbs CQ");
  }
  const auto held = lock();
  if (!drives(connection)) {
    CommandedQp& qp = *connection.qp();
    connection.sends.host = std::make_unique<VerbsQp>(
        verbs_, domain(), qp.queue(), nic::QpCapacity{.sends = qp.send_depth}, *cq());
    connection.sends.poster = this;
  }
  return *connection.sends.host;
}

u64 RdmiPoster::device_qp(dpa::RdmiConnectionCalls& calls) {
  auto& connection = static_cast<RdmiConnection&>(calls);
  if (!drives(connection)) {
    connection.sends.device =
        std::make_unique<DeviceSends>(*dpa(), connection.qp(), running_->source->inlet());
    connection.sends.poster = this;
  }
  return connection.sends.device->handle();
}

Status RdmiPoster::post_entries(u64 address, u32 count, u32 key) {
  return running_->source->append(domain().domain().number, address, count, key);
}

void RdmiPoster::look(Survey& survey) {
  const auto held = lock();
  if (!running_) return;
  const u32 polls = cq() != nullptr && cq()->is_on_host() ? cq()->host().empty_polls() : 0;
  const bool host_polls = polls != seen_empty_polls_;
  if (survey.occasion == Survey::Occasion::routine) seen_empty_polls_ = polls;
  if (produced() == 0) look_for_kernel(survey, host_polls);
  if (!survey.draws()) return;
  const auto driven = std::ranges::count(family_->connections, this,
                                         [](const auto* each) { return each->sends.poster; });
  survey.show(Part::queues, fmt::format("RDMI poster, which drives {} connections", driven))
      .add("created", made_);
}

}  // namespace softdpa::doca
