#include "doca/link/channel.h"

namespace softdpa::doca {

Channel::Channel(const nic::ProtectionDomain& domain, const nic::HostQpConfig& config, Waker* waker)
    : nic_(*domain.nic), waker_(waker), qp_(domain, config) {
  qp_.modify(nic::QpState::init, {});
}

Channel::~Channel() {
  close();
}

bool Channel::dial(const Contact& contact) {
  id_ = std::make_unique<nic::CmId>(nic_, nic::PortSpace::ib, static_cast<CmSink*>(this));
  if (!id_->resolve({card::link_local_gid(card::mac_of(contact.address)), contact.port}))
    return false;
  std::array<u8, sizeof(u32)> name;
  store_big_endian(name.data(), contact.service);
  id_->connect({.qp = qp_.number(), .private_data = name});
  nic_.stop_polling();
  {
    std::unique_lock lock(mutex_);
    answered_.wait(lock, [&] { return has_response_ || closed_; });
  }
  if (closed_) return false;
  qp_.connect(id_->qp_attributes());
  id_->establish();
  opened_ = true;
  return true;
}

void Channel::accept(std::unique_ptr<nic::CmId> request) {
  id_ = std::move(request);
  id_->set_sink(this);
  qp_.connect(id_->qp_attributes());
  id_->accept({.qp = qp_.number()});
}

void Channel::lose_patience() {
  if (nic_.inherited()) return;
  nic::QpAttributes attributes = qp_.queue().attributes();
  attributes.not_ready_retries = 1;
  attributes.patience = std::max<Nanoseconds>(attributes.patience, std::chrono::seconds(2));
  try {
    qp_.modify(nic::QpState::ready_to_send, attributes);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has failed, so no send waits
  }
}

void Channel::close() {
  if (!nic_.inherited() && qp_.queue().state() != nic::QpState::error)
    qp_.modify(nic::QpState::error, {});
  id_.reset();
  closed_ = true;
}

void Channel::on_event(nic::CmEvent event) {
  {
    const std::lock_guard lock(mutex_);
    if (event.kind == nic::CmEvent::Kind::response) {
      has_response_ = true;
    } else {
      (event.kind == nic::CmEvent::Kind::established ? opened_ : closed_) = true;
    }
    answered_.notify_one();
  }
  if (waker_ != nullptr) waker_->wake();
}

}  // namespace softdpa::doca
