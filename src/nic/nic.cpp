#include "nic/nic.h"

#include "base/status.h"

namespace softdpa::nic {

Nic::Nic(const Environment& environment, const card::Card& card, card::Home& home,
         const NicOptions& options)
    : core_(environment, card, home, sleeper_, options.seed),
      progress_(core_, mutex_, sleeper_, options.threaded) {}

ProtectionDomain Nic::new_domain(const card::Function& function) {
  return {this, &function, KeyTable::domain_on(function.vhca_id, Control(*this)->new_number())};
}

void Nic::stop_polling() {
  const Lock lock(*this);
  if (!inherited()) progress_.stop_polling();
}

void Nic::set_pacer(Pacer* pacer) {
  Lock(*this)->pacer = pacer;
}

void Nic::leave_network() {
  if (!core_.wire || inherited()) return;
  {
    const Lock core(*this);
    core->cm.leave_network();
    core.settle();
  }
  while (Lock(*this)->cm.is_leaving()) {
    if (!poll()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void Nic::after_fork(bool in_child) {
  if (in_child) {
    progress_.disown();
    if (core_.frames) core_.frames->disown();
    mutex_.forget_waiters();
  }
  mutex_.unlock();
}

Nic::Control::Control(Nic& nic) : Lock(nic) {
  if (inherited()) {
    fail(Status::bad_state,
         "this object was made before a fork, and belongs to the parent; open the device again");
  }
}

}  // namespace softdpa::nic
