#include "doca/rdma/connection.h"

#include "doca/memory/mmap.h"
#include "doca/rdma/endpoint_blob.h"
#include "doca/rdma/rdma.h"

namespace softdpa::doca {
namespace {

u32 bytes_of(doca_mtu_size mtu) {
  return 256U << mtu;
}

}  // namespace

RdmaAddress& RdmaConnection::peer_address() {
  if (!peer_address_) fail(Status::invalid_value, "an exported connection has no address");
  return *peer_address_;
}

void RdmaConnection::expect(Stage stage) const {
  constexpr std::string_view descriptions[] = {
      "is only exported; call doca_rdma_connect first",
      "waits for its server; call doca_pe_progress until the established callback has run",
      "is an unanswered request; call doca_rdma_connection_accept first",
      "is accepted; wait for the established callback, or call doca_rdma_bridge_established",
      "is already established",
      "was ended by its peer",
      "has ended"};
  if (stage_ != stage)
    fail(Status::bad_state, "connection {} {}", id_, descriptions[static_cast<u8>(stage_)]);
}

std::span<const u8> RdmaConnection::describe() {
  const u32 port_mtu = 1U << rdma_.device().function().log_mtu();
  self_ =
      describe_endpoint(*qp_, rdma_.gid(), std::min(bytes_of(rdma_.properties().mtu), port_mtu));
  return description_ = pack_endpoint(self_);
}

void RdmaConnection::connect(std::span<const u8> peer_description) {
  expect(Stage::exported);
  connect_queue_pair(attributes_between(self_, unpack_endpoint(peer_description)));
  stage_ = Stage::established;
}

void RdmaConnection::connect_queue_pair(nic::QpAttributes attributes) {
  attributes.access = access_for(rdma_.properties().permissions);
  attributes.not_ready_retries = rdma_.properties().not_ready_retries;
  attributes.patience = patience_with_peer;
  qp_->connect(attributes);
}

nic::CmParameters RdmaConnection::cm_parameters(std::span<const u8> private_data) const {
  return {.qp = qp_->number(), .shared_receives = true, .private_data = private_data};
}

void RdmaConnection::connect_to(const RdmaAddress& address) {
  cm_ = rdma_.bind(0, *this);
  if (!cm_->resolve(address.endpoint())) {
    fail(Status::connection_aborted, "no port has the address {}; show_gids lists them",
         address.text());
  }
  peer_address_.emplace(address);
  stage_ = Stage::connecting;
  cm_->connect(cm_parameters());
}

void RdmaConnection::take_bridged_request(std::shared_ptr<nic::CmId> request) {
  cm_ = std::move(request);
  peer_address_.emplace(cm_->peer());
  stage_ = Stage::requested;
}

void RdmaConnection::take_request(std::unique_ptr<nic::CmId> request) {
  take_bridged_request(std::move(request));
  cm_->set_sink(this);
  rdma_.post([self = shared_from_this()] {
    if (self->stage_ == Stage::ended) return;
    self->rdma_.callbacks().request(self.get(), self->rdma_.user_data);
  });
}

void RdmaConnection::accept(std::span<const u8> private_data) {
  if (stage_ == Stage::lost) fail(Status::connection_aborted, "the peer has withdrawn its request");
  expect(Stage::requested);
  connect_queue_pair(cm_->qp_attributes());
  cm_->accept(cm_parameters(private_data));
  stage_ = Stage::accepted;
}

void RdmaConnection::reject() {
  if (stage_ != Stage::lost) expect(Stage::requested);
  end();
}

void RdmaConnection::become_established() {
  stage_ = Stage::established;
  rdma_.post([self = shared_from_this()] {
    const auto callback = self->rdma_.callbacks().established;
    if (self->stage_ == Stage::ended || callback == nullptr) return;
    callback(self.get(), self->user_data, self->rdma_.user_data);
  });
}

void RdmaConnection::on_event(nic::CmEvent event) {
  rdma_.queue_event(this, std::move(event));
}

void RdmaConnection::handle(const nic::CmEvent& event) {
  using Kind = nic::CmEvent::Kind;
  if (event.kind == Kind::response) {
    connect_queue_pair(cm_->qp_attributes());
    cm_->establish();
  }
  if (event.kind == Kind::response || event.kind == Kind::established) return become_established();
  lose(stage_ == Stage::established ? rdma_.callbacks().disconnection : rdma_.callbacks().failure);
}

void RdmaConnection::lose(doca_rdma_connection_failure_cb_t callback) {
  release();
  stage_ = Stage::lost;
  rdma_.post([self = shared_from_this(), callback] {
    if (std::exchange(self->stage_, Stage::ended) == Stage::ended) return;
    callback(self.get(), self->user_data, self->rdma_.user_data);
  });
}

void RdmaConnection::end() {
  release();
  stage_ = Stage::ended;
}

void RdmaConnection::release() {
  if (qp_ == nullptr) return;
  // The queue pair goes first, so that what it has received is acknowledged before the farewell.
  std::exchange(qp_, nullptr)->modify(nic::QpState::error);
  cm_.reset();
  rdma_.close(*this);
}

}  // namespace softdpa::doca
